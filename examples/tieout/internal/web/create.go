package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const createTimeout = 2 * time.Minute

var errConnection = errors.New("the connection to the MCP server failed")

// mcpCommand starts the stdio server on the page's own data.
type mcpCommand struct {
	executable func() (string, error)
	args       []string
}

func mcpArguments(dir, user string, folder *app.Folder) []string {
	args := append([]string{"mcp", dir}, folder.Arguments()...)
	if user != "" {
		args = append(args, "--as="+user)
	}
	return args
}

type createRequest struct {
	// IdempotencyKey stays the same when the page tries again, so that a reply
	// that was lost does not make two cases.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// createReply joins the answers of the two tools.
type createReply struct {
	Row     controls.Row     `json:"row"`
	Summary controls.Summary `json:"summary"`
}

// createCase does what an agent's host would: it goes through a real server,
// in a process of its own, where the service could have been called directly.
func (s *server) createCase(ctx context.Context, caller evidence.Caller, request createRequest) (createReply, error) {
	if err := s.service.Read(ctx, caller, func(run *evidence.Run) error {
		if !run.Settings.Training {
			return fmt.Errorf("%w: made-up changes go only into a training folder", evidence.ErrDenied)
		}
		return nil
	}); err != nil {
		return createReply{}, err
	}
	executable, err := s.mcp.executable()
	if err != nil {
		return createReply{}, fmt.Errorf("%w: %w", errConnection, err)
	}
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, executable, s.mcp.args...)
	command.Stderr = &stderr
	reply, err := createThrough(ctx, &mcp.CommandTransport{Command: command}, request)
	// The buffer is safe to read only once the process has been waited for.
	if errors.Is(err, errConnection) && command.ProcessState != nil {
		if lines := strings.Split(strings.TrimSpace(stderr.String()), "\n"); lines[0] != "" {
			err = fmt.Errorf("%w; it said: %.500s", err, lines[len(lines)-1])
		}
	}
	return reply, err
}

func createThrough(ctx context.Context, transport mcp.Transport, request createRequest) (reply createReply, err error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tieout-web", Version: cli.Version()}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return reply, fmt.Errorf("%w: %w", errConnection, err)
	}
	defer session.Close()
	if err := callTool(ctx, session, "create_control_population", request, &reply); err != nil {
		return reply, err
	}
	err = callTool(ctx, session, "get_control_population", map[string]int{"limit": 1}, &reply)
	return reply, err
}

func callTool[A any](ctx context.Context, session *mcp.ClientSession, name string, arguments A, reply *createReply) error {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return fmt.Errorf("%w: %s: %w", errConnection, name, err)
	}
	answer := struct {
		*createReply
		Message string `json:"message"`
	}{createReply: reply}
	encoded, err := json.Marshal(result.StructuredContent)
	if err == nil {
		err = json.Unmarshal(encoded, &answer)
	}
	if err == nil && result.IsError {
		return fmt.Errorf("%s: %s", name, answer.Message)
	}
	return err
}
