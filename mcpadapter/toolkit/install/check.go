package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Check starts server as a host would, away from the current folder, and
// returns the names of its tools. It calls none of them. An error ends with
// what the server wrote to stderr.
func Check(ctx context.Context, server Server) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stderr tail
	command := exec.CommandContext(ctx, server.Command, server.Args...)
	command.Dir, command.Stderr, command.WaitDelay = os.TempDir(), &stderr, time.Second
	tools, err := listTools(ctx, command)
	if err != nil {
		return nil, fmt.Errorf("the server does not start: %w%s", err, stderr.indented())
	}
	return tools, nil
}

func listTools(ctx context.Context, command *exec.Cmd) ([]string, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "install-check", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		names = append(names, tool.Name)
	}
	return names, nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-2000):]
	return len(p), nil
}

func (t *tail) indented() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimRight(strings.ReplaceAll("\n"+string(t.text), "\n", "\n  "), " \r\n")
}
