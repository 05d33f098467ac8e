// Package companiontest runs a companion's command on pipes, with a real MCP
// client at the other end.
package companiontest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/internal/companion"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// Args are a tool's arguments.
type Args = map[string]any

// A Client is connected to a running companion until the test ends.
type Client struct {
	*mcp.ClientSession
	// Tools are the names of the server's tools, in order.
	Tools []string
	t     testing.TB
}

// Start runs the server with command-line arguments. The test fails if the
// schema lint finds anything in its tools.
func Start(t testing.TB, server companion.Server, args ...string) Client {
	t.Helper()
	stdin, requests := io.Pipe()
	replies, stdout := io.Pipe()
	command := companion.Command(server)
	command.SetArgs(append(args, "--rate", "0"))
	command.SetIn(stdin)
	command.SetOut(stdout)
	command.SetErr(t.Output())
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cli.Run(ctx, command)
		stdin.Close()
		stdout.Close()
	}()
	t.Cleanup(func() { stop(); <-ended })
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, &mcp.IOTransport{Reader: replies, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range toolkit.Lint(listed.Tools...) {
		t.Error(finding)
	}
	client := Client{ClientSession: session, t: t}
	for _, tool := range listed.Tools {
		client.Tools = append(client.Tools, tool.Name)
	}
	return client
}

// Refuses checks that the server does not start, and says why in the given words.
func Refuses(t testing.TB, server companion.Server, want string, args ...string) {
	t.Helper()
	var stderr strings.Builder
	command := companion.Command(server)
	command.SetArgs(append([]string{}, args...))
	command.SetIn(strings.NewReader(""))
	command.SetErr(&stderr)
	if status := cli.Run(t.Context(), command); status != 2 || !strings.Contains(stderr.String(), want) {
		t.Errorf("%q: got status %d and %q, want 2 and %q", args, status, stderr.String(), want)
	}
}

// An Envelope is what every reply has.
type Envelope struct {
	Status     toolkit.Status
	Message    string
	NextCursor string `json:"next_cursor"`
}

func (c Client) call(tool string, args Args, status toolkit.Status, into ...any) (envelope Envelope) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	for _, target := range append(into, &envelope) {
		if err := json.Unmarshal([]byte(text), target); err != nil {
			c.t.Fatal(err)
		}
	}
	if envelope.Status != status || len(text) >= toolkit.MaxReply {
		c.t.Fatalf("%s %.200v: want %s, got %d bytes: %.500s", tool, args, status, len(text), text)
	}
	return envelope
}

// Fails checks that a call fails with a status and the given words.
func (c Client) Fails(tool string, args Args, status toolkit.Status, want string) {
	c.t.Helper()
	if got := c.call(tool, args, status).Message; !strings.Contains(got, want) {
		c.t.Errorf("%s %v: got %q, want %q", tool, args, got, want)
	}
}

// Call returns the reply to a call that must succeed.
func Call[T any](c Client, tool string, args Args) (reply T, envelope Envelope) {
	c.t.Helper()
	envelope = c.call(tool, args, toolkit.Success, &reply)
	return reply, envelope
}

// Pages returns every page of a call that must succeed.
func Pages[T any](c Client, tool string, args Args) (pages []T) {
	c.t.Helper()
	for next := (Args{}); ; {
		maps.Copy(next, args)
		page, envelope := Call[T](c, tool, next)
		if pages = append(pages, page); envelope.NextCursor == "" {
			return pages
		}
		next["cursor"] = envelope.NextCursor
	}
}

// Write writes files, given by name, under dir and returns dir.
func Write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Age dates the files under dir an hour back, as files in real use are. Newer
// ones are read again on every call.
func Age(t testing.TB, dir string) string {
	t.Helper()
	then := time.Now().Add(-time.Hour)
	err := filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, then, then)
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
