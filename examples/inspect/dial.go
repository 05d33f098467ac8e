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
	"os/exec"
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

const lastWithInitialize = "2025-11-25"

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
	tools   []*mcp.Tool
	dropped *droppedTools
	stray   *atomic.Int64 // lines on the server's stdout that were not protocol
	finish  func() error  // see transport
}

// with connects to server, lists its tools and runs use, all within the timeout.
func (d *dialer) with(cmd *cobra.Command, server target, use func(context.Context, connection) error) error {
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), d.timeout, fmt.Errorf("the server did not answer within %s; see --timeout", d.timeout))
	defer cancel()
	stderr := plain.Shared(cmd.ErrOrStderr())
	conn, err := d.connect(ctx, server, d.protocol, stderr)
	// Some older servers exit when their first request is not initialize.
	if _, exited := errors.AsType[*exec.ExitError](err); d.protocol == "" && server.command != nil && (exited || errors.Is(err, mcp.ErrConnectionClosed)) {
		fmt.Fprintln(stderr, "inspect: the server ended; starting it once more, with protocol", lastWithInitialize)
		conn, err = d.connect(ctx, server, lastWithInitialize, stderr)
	}
	if err != nil {
		return err
	}
	if conn.tools, err = allTools(ctx, conn.ClientSession); err == nil {
		for _, finding := range conn.dropped.findings {
			fmt.Fprintf(stderr, "inspect: the tool %q is invalid and left out; see inspect lint\n", finding.Tool)
		}
		err = use(ctx, conn)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	_ = conn.Close() // the work is done, however the session ends
	if ending := conn.finish(); err != nil && ending != nil {
		return errors.Join(err, ending)
	}
	return err
}

func (d *dialer) connect(ctx context.Context, server target, protocol string, stderr io.Writer) (connection, error) {
	conn := connection{stray: new(atomic.Int64), dropped: new(droppedTools)}
	transport, finish, err := d.transport(ctx, server, stderr, conn.stray)
	if err != nil {
		return conn, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "inspect", Version: cli.Version()}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		Logger:       slog.New(conn.dropped),
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			fmt.Fprintf(stderr, "progress %g/%g %s\n", req.Params.Progress, req.Params.Total, plain.Line(req.Params.Message, 200))
		},
	})
	if protocol == "" {
		client.AddSendingMiddleware(limitDiscovery(min(10*time.Second, d.timeout/4)))
	}
	if conn.ClientSession, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol}); err != nil {
		return conn, fmt.Errorf("cannot connect: %w", cmp.Or(context.Cause(ctx), finish(), err))
	}
	conn.finish = finish
	return conn, nil
}

// limitDiscovery lets the client go on to initialize when an older server ignores server/discover.
func limitDiscovery(limit time.Duration) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != "server/discover" {
				return next(ctx, method, request)
			}
			ctx, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			return next(ctx, method, request)
		}
	}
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
		if server.usesSSE() {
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
