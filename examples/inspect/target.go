package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/trace"
	"github.com/tieout/tieout/examples/internal/cli"
)

// maxTools ends the listing of a server whose pages never do.
const maxTools = 10_000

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

func isWeb(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

// onlyTarget is parseTarget for a command that takes nothing else.
func onlyTarget(cmd *cobra.Command, args []string) (target, error) {
	server, rest, err := parseTarget(cmd, args)
	if len(rest) > 0 {
		err = fmt.Errorf("unexpected argument %q: give one server, as a URL or after --", rest[0])
	}
	return server, err
}

// dialer holds the flags of the commands that act as a client.
type dialer struct {
	headers  []string
	protocol string
	timeout  time.Duration
	json     bool
}

func (d *dialer) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&d.headers, "header", "H", nil, "`'Name: value'` to send to a URL (repeatable); $MCP_TOKEN is sent as a bearer token")
	flags.StringVar(&d.protocol, "protocol", "", "protocol `version` to ask for (default: the newest that the server knows)")
	flags.DurationVar(&d.timeout, "timeout", 2*time.Minute, "how long to wait for the server")
	flags.BoolVar(&d.json, "json", false, "print one JSON object")
}

// connection is a session with a server, and the server's tools.
type connection struct {
	*mcp.ClientSession
	tools []*mcp.Tool
	stray *atomic.Int64 // lines on the server's stdout that were not protocol
}

// with connects to server, lists its tools and runs use, all within the timeout.
func (d *dialer) with(cmd *cobra.Command, server target, use func(context.Context, connection) error) error {
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), d.timeout, fmt.Errorf("the server did not answer within %s; see --timeout", d.timeout))
	defer cancel()
	stderr := plain.Shared(cmd.ErrOrStderr())
	conn := connection{stray: new(atomic.Int64)}
	transport, finish, err := d.transport(ctx, server, stderr, conn.stray)
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "inspect", Version: cli.Version()}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		Logger:       slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError})), // names the tools that the SDK drops
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			fmt.Fprintf(stderr, "progress %g/%g %s\n", req.Params.Progress, req.Params.Total, plain.Line(req.Params.Message, 200))
		},
	})
	conn.ClientSession, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: d.protocol})
	if err != nil {
		return fmt.Errorf("cannot connect: %w", cmp.Or(context.Cause(ctx), finish(), err))
	}
	if conn.tools, err = allTools(ctx, conn.ClientSession); err == nil {
		err = use(ctx, conn)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	_ = conn.Close() // the work is done, however the session ends
	if ending := finish(); err != nil && ending != nil {
		return errors.Join(err, ending)
	}
	return err
}

func allTools(ctx context.Context, session *mcp.ClientSession) ([]*mcp.Tool, error) {
	tools := []*mcp.Tool{}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			if can := session.InitializeResult().Capabilities; can != nil && can.Tools == nil {
				return tools, nil
			}
			return nil, err
		}
		if tools = append(tools, tool); len(tools) > maxTools {
			return nil, fmt.Errorf("the server lists more than %d tools; its nextCursor may never end", maxTools)
		}
	}
	return tools, nil
}

// transport returns the way to server, and a function that ends it and says
// what went wrong on the server's side, if anything.
func (d *dialer) transport(ctx context.Context, server target, stderr io.Writer, stray *atomic.Int64) (mcp.Transport, func() error, error) {
	if server.url != nil {
		sender := &headerSender{origin: server.url, header: http.Header{}}
		for _, header := range d.headers {
			name, value, ok := strings.Cut(header, ":")
			if !ok {
				return nil, nil, errors.New("write --header as 'Name: value'")
			}
			sender.header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
		if token := strings.TrimSpace(os.Getenv("MCP_TOKEN")); token != "" && sender.header.Get("Authorization") == "" {
			sender.header.Set("Authorization", "Bearer "+token)
		}
		client := &http.Client{Transport: sender}
		if strings.HasSuffix(strings.TrimRight(server.url.Path, "/"), "/sse") { // where servers put the transport of 2024
			return &mcp.SSEClientTransport{Endpoint: server.url.String(), HTTPClient: client}, sender.advice, nil
		}
		return &mcp.StreamableClientTransport{Endpoint: server.url.String(), HTTPClient: client, DisableStandaloneSSE: true}, sender.advice, nil
	}

	// The relay takes stray text out of the stream, where it would end the session.
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	ended := make(chan error, 1)
	ctx, interrupt := context.WithCancel(ctx)
	go func() {
		defer interrupt()
		err := trace.Relay(ctx, server.command, requests, replies, stderr, func(r trace.Record) {
			if r.Kind == trace.KindStray {
				stray.Add(1)
			}
		})
		ended <- errors.Join(err, replies.Close(), requests.Close())
	}()
	return &mcp.IOTransport{Reader: fromServer, Writer: toServer}, func() error {
		// Some servers do not leave when their input ends.
		defer time.AfterFunc(2*time.Second, interrupt).Stop()
		return errors.Join(toServer.Close(), fromServer.Close(), <-ended)
	}, nil
}

// headerSender adds headers to requests for one origin, so a redirect cannot take them elsewhere.
type headerSender struct {
	origin  *url.URL
	header  http.Header
	refused atomic.Bool
}

func (s *headerSender) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != s.origin.Host || r.URL.Scheme != s.origin.Scheme {
		return nil, fmt.Errorf("the server redirects to %s; give that URL if you trust it", r.URL.Redacted())
	}
	r = r.Clone(r.Context())
	for name, values := range s.header {
		r.Header[name] = values
	}
	res, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && res.StatusCode == http.StatusUnauthorized {
		s.refused.Store(true)
	}
	return res, err
}

func (s *headerSender) advice() error {
	if s.refused.Load() {
		return errors.New("the server wants a valid bearer token: put one in $MCP_TOKEN")
	}
	return nil
}
