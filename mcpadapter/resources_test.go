package mcpadapter_test

import (
	"bytes"
	"context"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/mcptest"
	"github.com/tieout/tieout/store/memory"
)

func TestResources(t *testing.T) {
	erp := mcptest.Demo(t)
	read := func(uri string) (*mcp.ReadResourceResult, error) {
		return erp.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	}
	for uri, want := range map[string]string{
		"tieout://rules": "R-03 Independent approver", "tieout://data-dictionary": "payment_id, vendor_id",
		"tieout://cases/CHG-2608-023?requester_user_id=U701": `"payment_ids":["PAY-2608-023"]`,
	} {
		if result, err := read(uri); err != nil || !strings.Contains(result.Contents[0].Text, want) || result.CacheScope != "private" {
			t.Errorf("%s gave %+v, %v", uri, result, err)
		}
	}
	for _, uri := range []string{"tieout://cases/CHG-2608-023?requester_user_id=U601", "tieout://cases/CHG-2608-023"} {
		if _, err := read(uri); err == nil || !strings.Contains(err.Error(), "permission_denied") {
			t.Errorf("%s gave %v", uri, err)
		}
	}
	var access []string
	err := erp.Service.Log(t.Context(), 0, func(line evidence.LogLine) error {
		if line.Action == "case" {
			access = append(access, line.Kind+" "+line.Actor)
		}
		return nil
	})
	if diff := cmp.Diff([]string{"read U701", "refusal U601", "refusal "}, access); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for _, edit := range []func(*controls.Data){func(*controls.Data) {}, func(d *controls.Data) { d.Changes = nil }} {
		erp.Source.Edit(edit)
		chart, err := read("tieout://population/chart.png")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := png.Decode(bytes.NewReader(chart.Contents[0].Blob)); err != nil {
			t.Error(err)
		}
	}
}

func TestPromptAndCompletion(t *testing.T) {
	session := mcptest.Demo(t, mcpadapter.WithUser("U701")).Session
	prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "test_vendor_changes"})
	if err != nil || !strings.Contains(prompt.Messages[0].Content.(*mcp.TextContent).Text, `"U701" as requester_user_id`) {
		t.Errorf("got %+v, %v", prompt, err)
	}
	templates, err := session.ListResourceTemplates(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, ref := range []*mcp.CompleteReference{{Type: "ref/prompt", Name: "test_vendor_changes"}, {Type: "ref/resource", URI: templates.ResourceTemplates[0].URITemplate}} {
		result, err := session.Complete(t.Context(), &mcp.CompleteParams{Ref: ref, Argument: mcp.CompleteParamsArgument{Name: "change_id", Value: "CHG-2608-03"}})
		if err != nil || !cmp.Equal(result.Completion.Values, []string{"CHG-2608-030"}) {
			t.Errorf("got %+v, %v", result, err)
		}
	}
}

func TestHTTPWithNoTokenGetsNothing(t *testing.T) {
	server, err := mcpadapter.NewServer(mcptest.Demo(t).Service, allToolsets(), mcpadapter.WithUser("U701"))
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer web.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: web.URL}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for tool, arguments := range map[string]args{
		"get_control_population": nil, "select_day2_samples": nil, "create_control_population": nil, "get_case_evidence": caseOf("CHG-2608-023", "U701"),
		"plan_sample": {"tolerable": 0.05}, "draw_sample": {"size": 1, "seed": "s"}, "evaluate_sample": {"size": 9, "deviations": 0},
	} {
		mcptest.Call(t, session, tool, arguments).Want(`{"status": "permission_denied"}`)
	}
}

// stalled is a source whose change log never finishes loading.
type stalled struct {
	controls.Data
	cancelled chan struct{}
}

type stalledLog struct {
	controls.Table[controls.Change]
	cancelled chan struct{}
}

func (s stalled) Open(ctx context.Context) (*controls.Export, error) {
	export, err := s.Data.Open(ctx)
	export.Changes = stalledLog{export.Changes, s.cancelled}
	return export, err
}

func (l stalledLog) Scan(ctx context.Context, _ int, _ func([]controls.Change) error, progress func(done, total int64)) error {
	progress(1, 2)
	<-ctx.Done()
	close(l.cancelled)
	return ctx.Err()
}

func TestALongLoadReportsProgressAndCanBeCancelled(t *testing.T) {
	source := stalled{controlstest.Clean(), make(chan struct{})}
	service, _ := evidence.New(evidence.Config{Source: source, Ledger: memory.NewLedger(), Now: time.Now})
	server, _ := mcpadapter.NewServer(service)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { cancel() },
	}).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	call := &mcp.CallToolParams{Name: "get_control_population"}
	call.SetProgressToken("load")
	if _, err := session.CallTool(ctx, call); err == nil {
		t.Error("a cancelled call was answered")
	}
	<-source.cancelled
}
