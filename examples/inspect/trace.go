package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/trace"
)

// tracePath defaults to the user's cache, because a host starts servers in a folder of its own choice.
func tracePath(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "tieout", "inspect-trace.jsonl"), err
}

func traceCommand() *cobra.Command {
	var out, listen string
	cmd := &cobra.Command{
		Use:   "trace (URL | -- COMMAND...)",
		Short: "Stand between a host and a server and record every call",
		Long: `Passes messages on unchanged and appends each request, with its arguments,
result, status and duration, to a file that only you can read.

With a command, put "inspect trace --" before it in the host's configuration.
Stray text on the server's stdout is recorded, shown on stderr and kept from the host.

With a URL, point the host at the address that trace prints. The host's own
headers, such as its token, are passed on and not recorded.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			if server.usesSSE() {
				return errors.New("trace cannot follow the older SSE transport: give the server's Streamable HTTP URL, or its command")
			}
			path, err := tracePath(out)
			if err != nil {
				return err
			}
			stderr := plain.Shared(cmd.ErrOrStderr())
			file, err := trace.Append(path, stderr)
			if err != nil {
				return err
			}
			fmt.Fprintln(stderr, "inspect: recording to", path)
			if server.url != nil {
				err = trace.Proxy(cmd.Context(), server.url, listen, stderr, file.Write)
			} else {
				err = trace.Relay(cmd.Context(), server.command, cmd.InOrStdin(), cmd.OutOrStdout(), stderr, file.Write)
			}
			return errors.Join(err, file.Close())
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "`file` to append to (default: one in your cache folder, which report reads)")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8090", "loopback `address` for the host, when the server is a URL")
	return cmd
}

func reportCommand() *cobra.Command {
	var page string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "report [FILE]",
		Short: "Sum up a trace, in the terminal or as an HTML dashboard",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := tracePath(append(args, "")[0])
			if err != nil {
				return err
			}
			summary, err := summarize(path)
			if err != nil {
				return err
			}
			if page != "" {
				if err := writeDashboard(page, path, summary); err != nil {
					return err
				}
				fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", page)
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), summary)
			}
			return summary.WriteText(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "also write a self-contained dashboard to this `file`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func summarize(path string) (*trace.Summary, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no trace at %s; record one with `inspect trace`", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	summary, err := trace.Summarize(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return summary, nil
}

// writeDashboard keeps the page as private as the trace, whose results it shows.
func writeDashboard(path, source string, summary *trace.Summary) error {
	target, _ := os.Stat(path)
	if recorded, err := os.Stat(source); err == nil && os.SameFile(target, recorded) {
		return errors.New("--html names the trace itself; give another file")
	}
	var page bytes.Buffer
	if err := summary.WriteHTML(&page, filepath.Base(source)); err != nil {
		return err
	}
	file, err := trace.OpenPrivate(path, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = page.WriteTo(file)
	return errors.Join(err, file.Close())
}
