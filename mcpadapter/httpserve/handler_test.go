package httpserve_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type none = struct{}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func verify(_ context.Context, token string) (string, error) {
	if user, ok := strings.CutPrefix(token, "for-"); ok {
		return user, nil
	}
	if token == "outage" {
		return "", errors.New("secret database address")
	}
	return "", fmt.Errorf("secret reason: %w", httpserve.ErrInvalidToken)
}

// newHandler serves "whoami", and "work", which reports progress and then runs work.
func newHandler(options httpserve.Options, work func(context.Context), kitOptions ...toolkit.Option) *httpserve.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	kit := toolkit.New(server, kitOptions...)
	toolkit.Add(kit, toolkit.Tool{Name: "whoami", Description: "Names the caller."}, func(ctx context.Context, _ none) (none, string, error) {
		caller := toolkit.CallerOf(ctx)
		return none{}, fmt.Sprintf("%s remote=%v", caller.User, caller.Remote), nil
	})
	toolkit.Add(kit, toolkit.Tool{Name: "work", Description: "Takes a while."}, func(ctx context.Context, _ none) (none, string, error) {
		toolkit.Progress(ctx, 1, 2, "")
		work(ctx)
		return none{}, "Worked.", ctx.Err()
	})
	server.AddResource(&mcp.Resource{URI: "test://ok", Name: "ok"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "ok"}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "panic"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) { panic("secret") })
	options.Logger = slog.New(slog.DiscardHandler)
	return must(httpserve.New(server, verify, options))
}

func start(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

func connect(t *testing.T, url, version string, next http.RoundTripper, options *mcp.ClientOptions) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer{"for-ann", next}}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "tester"}, options).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version}))
	t.Cleanup(func() { session.Close() })
	return session
}

const whoami = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami"}}`

// send returns the status line, headers and body as text.
func send(method, url, body string, headers ...string) string {
	req := must(http.NewRequest(method, url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("Authorization", "Bearer for-ann")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer res.Body.Close()
	return fmt.Sprintf("%s\n%v\n%s", res.Status, res.Header, must(io.ReadAll(res.Body)))
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("want %q and no secret in\n%s", want, got)
		}
	}
}

func text(result *mcp.CallToolResult, err error) string {
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestEveryProtocolOnAlternatingReplicas(t *testing.T) {
	progressed := make(chan none, 1)
	work := func(context.Context) { <-progressed } // ends only if progress was streamed
	replicas := []http.Handler{newHandler(httpserve.Options{}, work), newHandler(httpserve.Options{}, work)}
	var turn atomic.Int64
	url := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { replicas[turn.Add(1)%2].ServeHTTP(w, r) }))
	for _, version := range mcp.SupportedProtocolVersions() {
		session := connect(t, url+"/mcp", version, http.DefaultTransport, &mcp.ClientOptions{
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progressed <- none{} },
		})
		expect(t, session.InitializeResult().ProtocolVersion, version)
		expect(t, text(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})), "ann remote=true")
		params := &mcp.CallToolParams{Name: "work"}
		params.SetProgressToken(1)
		expect(t, text(session.CallTool(t.Context(), params)), "Worked.")
		expect(t, must(session.ListTools(t.Context(), nil)).CacheScope, "private")
		expect(t, must(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "test://ok"})).CacheScope, "private")
		_, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "panic"})
		expect(t, fmt.Sprint(err), "internal error")
	}
}

func TestHangingUpCancelsTheCall(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	ended := make(chan error)
	url := start(t, newHandler(httpserve.Options{}, func(ctx context.Context) {
		hangUp()
		<-ctx.Done()
		ended <- ctx.Err()
	}))
	expect(t, text(connect(t, url+"/mcp", "", http.DefaultTransport, nil).CallTool(ctx, &mcp.CallToolParams{Name: "work"})), "canceled")
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestTokensAndLimits(t *testing.T) {
	handler := newHandler(httpserve.Options{MaxBody: 1000}, nil, toolkit.WithRate(0.001))
	handler.Handle("GET /private", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", httpserve.User(r.Context())) }))
	handler.HandlePublic("GET /public", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "open") }))
	root := start(t, handler)
	url := root + "/mcp"
	expect(t, send("POST", url, whoami, "Authorization: "), "401", `Bearer resource_metadata="`+root+`/.well-known/oauth-protected-resource/mcp"`)
	expect(t, send("POST", url+"?access_token=for-ann", whoami, "Authorization: Basic for-ann"), "401")
	expect(t, send("POST", url, whoami, "Authorization: Bearer wrong"), "401", `error="invalid_token"`)
	expect(t, send("POST", url, whoami, "Authorization: Bearer for-"), "401")
	expect(t, send("POST", url, whoami+strings.Repeat(" ", 1000)), "413")
	expect(t, send("GET", url, ""), "405")

	expect(t, send("POST", url, whoami), "ann remote")
	expect(t, send("POST", url, whoami), "rate_limited")
	expect(t, send("POST", url, whoami, "Authorization: bearer for-bob"), "bob remote")

	expect(t, send("GET", root+"/private", ""), "hello ann")
	expect(t, send("GET", root+"/private", "", "Authorization: "), "401")
	expect(t, send("GET", root+"/public", "", "Authorization: "), "open")
	expect(t, send("GET", root+"/.well-known/oauth-protected-resource/mcp", "", "Authorization: "), `"resource":"`+url+`"`)
}

func TestAnOutageIsNotAnInvalidToken(t *testing.T) {
	handler := newHandler(httpserve.Options{MaxBody: 1000}, func(context.Context) { t.Error("a tool ran with no verified token") })
	handler.Handle("/private", http.NotFoundHandler())
	root := start(t, handler)
	const outage = "Authorization: Bearer outage"
	expect(t, send("POST", root+"/mcp", strings.Replace(whoami, "whoami", "work", 1), outage),
		"200", `"id":1`, `"isError":true`, `"structuredContent":{"status":"unavailable"`)
	expect(t, send("POST", root+"/mcp", `{"jsonrpc":"2.0","id":"a","method":"tools/list"}`, outage),
		"503", "Retry-After", `"id":"a"`, `"data":{"status":"unavailable"`)
	for _, body := range []string{"", "{", "[" + whoami + "]", strings.Replace(whoami, `"id":1,`, "", 1), whoami + strings.Repeat(" ", 1000)} {
		expect(t, send("POST", root+"/mcp", body, outage), "503", "Retry-After")
	}
	expect(t, send("POST", root+"/private", whoami, outage), "503")
}

func TestHostsAndOrigins(t *testing.T) {
	direct := start(t, newHandler(httpserve.Options{}, nil))
	expect(t, send("POST", direct+"/mcp", whoami, "Origin: "+direct), "200")
	expect(t, send("POST", direct+"/mcp", whoami, "Host: [::1]:80"), "200")
	expect(t, send("POST", direct+"/mcp", whoami, "Origin: https://other.test"), "403")
	expect(t, send("POST", direct+"/mcp", whoami, "Origin: null"), "403")
	expect(t, send("POST", direct+"/mcp", whoami, "Host: other.test", "Origin: http://other.test"), "403")
	expect(t, send("POST", direct+"/mcp", whoami, "Host: localhost.other.test"), "403")
	expect(t, send("GET", direct+"/healthz", "", "Host: pod.test", "Authorization: "), "200")

	mux := http.NewServeMux()
	mux.Handle("/", newHandler(httpserve.Options{
		Path: "/audit/mcp", PublicURL: "https://audit.test", AllowedHosts: []string{"inner.test:81"},
		AllowedOrigins: []string{"https://Chat.test/"}, AuthorizationServers: []string{"https://id.test"}, Scopes: []string{"audit"},
	}, nil))
	root := start(t, mux)
	url := root + "/audit/mcp"
	expect(t, send("POST", url, whoami, "Host: AUDIT.test:443"), "200")
	expect(t, send("POST", url, whoami, "Host: inner.test:81", "Origin: https://audit.test"), "200")
	expect(t, send("POST", url, whoami, "Host: inner.test:82"), "403")
	expect(t, send("POST", url, whoami, "Origin: https://chat.test"), "200", "Access-Control-Allow-Origin:[https://chat.test]")
	expect(t, send("OPTIONS", url, "", "Origin: https://chat.test", "Authorization: ", "Access-Control-Request-Headers: authorization"), "204", "Headers:[authorization]")
	expect(t, send("OPTIONS", url, "", "Origin: https://other.test", "Authorization: "), "401")
	expect(t, send("POST", url, whoami, "Authorization: "), `"https://audit.test/.well-known/oauth-protected-resource/audit/mcp", scope="audit"`)
	expect(t, send("GET", root+"/.well-known/oauth-protected-resource/audit/mcp", ""), `"resource":"https://audit.test/audit/mcp","authorization_servers":["https://id.test"]`)
}

func TestBadOptions(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	for want, options := range map[string]httpserve.Options{
		"path":           {Path: "mcp {"},
		"public URL":     {PublicURL: "audit.test"},
		"allowed host":   {AllowedHosts: []string{"https://audit.test"}},
		"allowed origin": {AllowedOrigins: []string{"*"}},
	} {
		_, err := httpserve.New(server, verify, options)
		expect(t, fmt.Sprint(err), want)
	}
	_, err := httpserve.New(server, nil, httpserve.Options{})
	expect(t, fmt.Sprint(err), "verifier")
}

func TestReadiness(t *testing.T) {
	var down atomic.Bool
	handler := newHandler(httpserve.Options{Ready: func(context.Context) error {
		if down.Load() {
			return errors.New("secret")
		}
		return nil
	}}, nil)
	url := start(t, handler)
	down.Store(true)
	expect(t, send("GET", url+"/readyz", ""), "503")
	expect(t, send("GET", url+"/healthz", ""), "200")
	down.Store(false)
	expect(t, send("GET", url+"/readyz", ""), "200")
	handler.Drain()
	expect(t, send("GET", url+"/readyz", ""), "503")
	expect(t, send("POST", url+"/mcp", whoami), "ann")
}

func TestOneUserCannotHoldEverythingOpen(t *testing.T) {
	handler := newHandler(httpserve.Options{}, nil)
	entered, release := make(chan none), make(chan none)
	handler.Handle("/hold", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { entered <- none{}; <-release }))
	var holders sync.WaitGroup
	for range 256 {
		req := httptest.NewRequest("GET", "/hold", nil)
		req.Header.Set("Authorization", "Bearer for-ann")
		holders.Go(func() { handler.ServeHTTP(httptest.NewRecorder(), req) })
		<-entered
	}
	url := start(t, handler) + "/mcp"
	expect(t, send("POST", url, whoami), "429")
	expect(t, send("POST", url, whoami, "Authorization: Bearer for-bob"), "bob remote")
	close(release)
	holders.Wait()
	expect(t, send("POST", url, whoami), "ann remote")
}
