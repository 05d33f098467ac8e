package main

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// target is a server: either a URL or a command.
type target struct {
	url     *url.URL
	command []string
}

// parseTarget takes the server out of args and returns the other arguments.
func parseTarget(cmd *cobra.Command, args []string) (target, []string, error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
		return target{command: args[dash:]}, args[:dash], nil
	}
	for i, arg := range args {
		if u, err := url.Parse(arg); err == nil && isWeb(u) {
			return target{url: u}, slices.Concat(args[:i], args[i+1:]), nil
		}
	}
	return target{}, nil, errors.New("name a server: a URL such as http://127.0.0.1:8080/mcp, or -- and a command")
}

// usesSSE reports whether the URL is where servers put the HTTP transport of 2024.
func (t target) usesSSE() bool {
	return t.url != nil && strings.HasSuffix(strings.TrimRight(t.url.Path, "/"), "/sse")
}

func isWeb(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

// onlyTarget is parseTarget for a command that takes nothing else.
func onlyTarget(cmd *cobra.Command, args []string) (target, error) {
	server, rest, err := parseTarget(cmd, args)
	if len(rest) > 0 {
		err = fmt.Errorf("unexpected argument %q: give one server, as a URL or after --", rest[0])
	}
	return server, err
}
