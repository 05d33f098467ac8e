package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/examples/tieout/internal/audit"
)

// asCommand makes the test binary the tieout command, for tests that need a process.
const asCommand = "TIEOUT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		go func() { // stdin closes if the test dies
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
		os.Exit(run(ctx, os.Stdout, os.Stderr, os.Args[1:]...))
	}
	os.Exit(m.Run())
}

func run(ctx context.Context, stdout, stderr io.Writer, args ...string) int {
	return (&app.App{Out: stdout, Err: stderr}).Run(ctx, args, audit.Commands, Commands)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%.1500s", want, got)
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// tieout runs a command that must succeed, and returns its stdout.
func tieout(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), &stdout, &stderr, args...); status != 0 {
		t.Fatalf("tieout %v: status %d\n%s", args, status, &stderr)
	}
	return stdout.String()
}

// refused runs a command that must end as bad usage, and returns its stderr.
func refused(t testing.TB, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr output
	if status := run(ctx, &stdout, &stderr, args...); status != 2 || stdout.String() != "" {
		t.Errorf("tieout %v: status %d, and on stdout %q", args, status, &stdout)
	}
	return stderr.String()
}

// site is a demo folder, and the flags that say where its ledger is.
type site []string

func newSite(t testing.TB, flags ...string) site {
	dir := filepath.Join(t.TempDir(), "demo")
	tieout(t, "demo", dir)
	return append(site{dir}, flags...)
}

func (s site) args(command string, more ...string) []string {
	return append(append([]string{command}, s...), more...)
}

func (s site) token(t testing.TB, user string) string {
	return strings.TrimSuffix(tieout(t, s.args("token", user)...), "\n")
}

// entries verifies the chain, and returns its entries of one kind.
func (s site) entries(t testing.TB, kind string) (lines []evidence.LogLine) {
	expect(t, tieout(t, s.args("verify")...), "intact")
	var log struct{ Entries []evidence.LogLine }
	if err := json.Unmarshal([]byte(tieout(t, s.args("log", "--json")...)), &log); err != nil {
		t.Fatal(err)
	}
	for _, line := range log.Entries {
		if line.Kind == kind {
			lines = append(lines, line)
		}
	}
	return lines
}

// output is a stream that one goroutine reads while others write.
type output struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

// server is a running tieout serve.
type server struct {
	root   string
	stderr output
	// stop asks it to shut down, and returns its exit status.
	stop func() int
}

func (s site) serve(t testing.TB, flags ...string) *server {
	ctx, cancel := context.WithCancel(context.Background())
	srv, status := &server{}, make(chan int, 1)
	go func() {
		status <- run(ctx, io.Discard, &srv.stderr, s.args("serve", append(flags, "--addr", "127.0.0.1:0")...)...)
	}()
	srv.await(t, func() int { cancel(); return <-status })
	return srv
}

func (s *server) await(t testing.TB, stop func() int) {
	t.Helper()
	s.stop = sync.OnceValue(stop)
	t.Cleanup(func() { s.stop() })
	announcement := regexp.MustCompile(`Serving MCP at (\S+)/mcp\n`)
	eventually(t, "the server listens", func() bool {
		said := s.stderr.String()
		if strings.HasPrefix(said, "tieout:") {
			t.Fatal(said)
		}
		match := announcement.FindStringSubmatch(said)
		if match != nil {
			s.root = match[1]
		}
		return match != nil
	})
}

// send makes a GET, or with a body a POST, and returns the status, headers and body as text.
func (s *server) send(path, token, body string) string {
	request := must(http.NewRequest(http.MethodGet, s.root+path, strings.NewReader(body)))
	if body != "" {
		request.Method = http.MethodPost
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Close = true
	response, err := bearer{token, http.DefaultTransport}.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprintf("%s\n%v\n%s", response.Status, response.Header, must(io.ReadAll(response.Body)))
}

const (
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	getSamples = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"select_day2_samples"}}`
	success    = `"status":"success"`
)

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

// agent is the SDK's client.
type agent struct{ *mcp.ClientSession }

// connect uses the newest protocol if version is blank.
func connect(t testing.TB, root, token, version string) agent {
	t.Helper()
	connections := &http.Transport{}
	transport := &mcp.StreamableClientTransport{Endpoint: root + "/mcp", HTTPClient: &http.Client{Transport: bearer{token, connections}}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		connections.CloseIdleConnections()
	})
	return agent{session}
}

// call returns the tool's reply, or the error's text.
func (a agent) call(tool, arguments string) string {
	result, err := a.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (a agent) evidence(changeID, requester string) string {
	return a.call("get_case_evidence", fmt.Sprintf(`{"change_id":%q,"requester_user_id":%q}`, changeID, requester))
}

func changeID(i int) string { return fmt.Sprintf("CHG-2608-%03d", 1+i%29) }
