package toolkit_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type searchInput struct {
	Query string   `json:"query" min:"1" max:"30"`
	Order string   `json:"order" enum:"new,old" default:"new"`
	Tags  []string `json:"tags,omitempty" enum:"a,b" max:"2"`
	ID    int64    `json:"id,omitempty"`
	Small int8     `json:"small,omitempty"`
	toolkit.Paging
}

func addEcho(kit *toolkit.Kit) {
	toolkit.Add(kit, named("echo"), func(_ context.Context, in searchInput) (searchInput, string, error) { return in, "Echo.", nil })
}

func TestArguments(t *testing.T) {
	kit := newKit()
	addEcho(kit)
	session := connect(t, kit, nil)
	for arguments, want := range map[string]string{
		`{"query":"<우유>"}`:                             `"query":"<우유>","order":"new","limit":50}`,
		`{"query":"q","order":null,"limit":5.0}`:       `"order":"new","limit":5}`,
		`{"query":"q","id":9007199254740993}`:          `"id":9007199254740993,`,
		`{"query":"q","order":"bad","order":null}`:     `"order":"new"`,
		`{"query":"q","order":"old","tags":["a","b"]}`: `"order":"old","tags":["a","b"]`,
	} {
		if got := call(t, session, "echo", arguments); got.Status != toolkit.Success || !strings.Contains(got.text, want) {
			t.Errorf("%s gave %s, want %s", arguments, got.text, want)
		}
	}
	for arguments, want := range map[string]string{
		`null`:                         `missing properties: ["query"]`,
		`{"query":null}`:               `query (required), order`,
		`[1]`:                          `JSON object`,
		`{"query":""}`:                 `query must not be empty`,
		`{"query":7}`:                  `query must be of type string`,
		`{"query":"q","Query":"x"}`:    `"Query"`,
		`{"query":"q","order":"mid"}`:  `order must be one of ["new","old"]`,
		`{"query":"q","tags":["c"]}`:   `tags[] must be one of`,
		`{"query":"q","limit":0}`:      `limit must be at least 1.`,
		`{"query":"q","limit":1.5}`:    `limit must be of type integer`,
		`{"query":"q","small":300}`:    `small: number 300 is out of range`,
		`{"query":"q","limit":1e30}`:   `out of range`,
		`{"query":"q","limit":1e9999}`: `Invalid arguments`,
		`{"query":"` + strings.Repeat("가", 30_000) + `"}`: `query must have at most 30 characters`,
		`{"query":"` + strings.Repeat("x", 1<<20) + `"}`:  `the limit is 1048576`,
	} {
		if got := call(t, session, "echo", arguments); got.Status != toolkit.InvalidRequest || !strings.Contains(got.Message, want) {
			t.Errorf("%.60s gave %.300s, want %s", arguments, got.text, want)
		}
	}
}

func TestFailures(t *testing.T) {
	type out struct {
		Text string `json:"text"`
	}
	for name, test := range map[string]struct {
		act    func() (out, error)
		status toolkit.Status
		logged string
	}{
		"refusal": {act: func() (out, error) {
			return out{"secret"}, fmt.Errorf("secret: %w", toolkit.Errorf(toolkit.PermissionDenied, "No."))
		}, status: toolkit.PermissionDenied},
		"long_message": {act: func() (out, error) {
			return out{}, toolkit.Errorf(toolkit.NotFound, "%s", strings.Repeat("\x01", 99_000))
		}, status: toolkit.NotFound},
		"plain_error":  {func() (out, error) { return out{}, errors.New("open /secret") }, toolkit.Unavailable, "open /secret"},
		"false_status": {func() (out, error) { return out{}, toolkit.Errorf(toolkit.Success, "secret") }, toolkit.Unavailable, "secret"},
		"panic":        {func() (out, error) { panic("secret") }, toolkit.Unavailable, "panic: secret"},
		"goexit":       {func() (out, error) { runtime.Goexit(); return out{}, nil }, toolkit.Unavailable, "goroutine"},
		"too_large":    {act: func() (out, error) { return out{strings.Repeat("secret", 5000)}, nil }, status: toolkit.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			var log logBuffer
			kit := newKit(log.option())
			toolkit.Add(kit, named(name), func(context.Context, none) (out, string, error) {
				o, err := test.act()
				return o, "", err
			})
			got := call(t, connect(t, kit, nil), name, `{}`)
			if got.Status != test.status || strings.Contains(got.text, "secret") || !strings.Contains(log.String(), test.logged) {
				t.Errorf("got %.200s with log %s", got.text, log.String())
			}
		})
	}
}

func TestDeadlineHoldsAgainstAStuckHandler(t *testing.T) {
	kit := newKit(toolkit.WithTimeout(10 * time.Millisecond))
	toolkit.Add(kit, named("stuck"), func(context.Context, none) (none, string, error) {
		<-t.Context().Done()
		return none{}, "", nil
	})
	if got := call(t, connect(t, kit, nil), "stuck", `{}`); got.Status != toolkit.Unavailable || !strings.Contains(got.Message, "time") {
		t.Error(got.text)
	}
}

func TestProgressCallerAndCancellation(t *testing.T) {
	kit := newKit()
	cancelled := make(chan toolkit.Caller, 1)
	toolkit.Add(kit, named("load"), func(ctx context.Context, _ none) (none, string, error) {
		for i := range 100_000 {
			toolkit.Progress(ctx, float64(i+1), 100_000, "loading")
		}
		<-ctx.Done()
		cancelled <- toolkit.CallerOf(ctx)
		return none{}, "", ctx.Err()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	session := connect(t, kit, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			if reports++; req.Params.Progress == req.Params.Total {
				cancel()
			}
		},
	})
	params := &mcp.CallToolParams{Name: "load"}
	params.SetProgressToken("p")
	if _, err := session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if caller := <-cancelled; caller != (toolkit.Caller{Client: "tester"}) || reports < 2 || reports > 1000 {
		t.Errorf("caller %+v, %d reports", caller, reports)
	}
}

func TestTraceMasksArguments(t *testing.T) {
	for want, options := range map[string][]toolkit.Option{
		`arguments.query=*** arguments.order=old arguments.id=***`: nil,
		`arguments.query=…7890 arguments.order=old arguments.id=…7890`: {toolkit.WithMask(func(_, value string) string {
			return strings.ReplaceAll(value, "123456", "…")
		})},
	} {
		var log logBuffer
		calls := make(chan toolkit.Call, 2)
		kit := newKit(append(options, log.option(), toolkit.WithObserver(func(c toolkit.Call) { calls <- c }))...)
		addEcho(kit)
		session := connect(t, kit, nil)
		got := call(t, session, "echo", `{"query":"1234567890","order":"old","id":1234567890}`)
		call(t, session, "echo", `{"order":"1234567890","1234567890":1}`)
		if text := log.String(); !strings.Contains(text, want) || strings.Contains(text, "1234567890") || !strings.Contains(text, "status=invalid_request") {
			t.Errorf("want %s in\n%s", want, text)
		}
		if c := <-calls; c.Tool != "echo" || c.Status != toolkit.Success || c.Size != len(got.text) {
			t.Errorf("observed %+v", c)
		}
	}
}

func TestAnnotations(t *testing.T) {
	kit := newKit()
	reader := named("read")
	reader.ReadOnly = true
	for _, tool := range []toolkit.Tool{named("unmarked"), reader} {
		toolkit.Add(kit, tool, func(context.Context, none) (none, string, error) { return none{}, "", nil })
	}
	session := connect(t, kit, nil)
	for name, want := range map[string]*mcp.ToolAnnotations{
		"unmarked": {DestructiveHint: new(true), OpenWorldHint: new(false)},
		"read":     {ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	} {
		if diff := cmp.Diff(want, definition(t, session, name).Annotations); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestGuardSharesTheRateLimit(t *testing.T) {
	kit := newKit(toolkit.WithRate(0.001))
	addEcho(kit)
	kit.Server().AddResource(&mcp.Resource{URI: "test://a", Name: "a"},
		toolkit.Guard(kit, "a", func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) { panic("secret") }))
	session := connect(t, kit, nil)
	for _, want := range []string{"unavailable: ", "rate_limited: "} {
		_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "test://a"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got := call(t, session, "echo", `{"query":"q"}`); got.Status != toolkit.RateLimited {
		t.Error(got.text)
	}
}
