package serve

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheTokenDecidesTheRequester(t *testing.T) {
	for _, version := range []string{"2026-07-28", "2025-11-25", "2025-03-26"} {
		t.Run(version, func(t *testing.T) {
			site := newSite(t) // a training folder, which over stdio takes a requester at their word
			server := site.serve(t)
			auditor, seller := connect(t, server.root, site.token(t, "U701"), version), connect(t, server.root, site.token(t, "U601"), version)
			expect(t, auditor.InitializeResult().ProtocolVersion, version)
			expect(t, auditor.call("get_control_population", "{}"), `"total":30,"valid":29,"normal":21,"review":8,"error":1`)
			expect(t, auditor.evidence("CHG-2608-023", "U701"), `"evidence_ids":["EVD-2608-023"]`)
			expect(t, auditor.evidence("CHG-2608-023", "U702"), "permission_denied")
			expect(t, seller.evidence("CHG-2608-023", "U701"), "permission_denied")
			expect(t, seller.evidence("CHG-2608-023", "U601"), "permission_denied")

			var logged []string
			for _, line := range append(site.entries(t, "read"), site.entries(t, "refusal")...) {
				logged = append(logged, fmt.Sprint(line.Kind, " ", line.Actor, " ", line.Via, " ", line.SelfDeclared))
			}
			want := []string{"read U701 mcp-http false", "refusal U701 mcp-http false", "refusal U601 mcp-http false", "refusal U601 mcp-http false"}
			if diff := cmp.Diff(want, logged); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAllDataNeedsAuditRead(t *testing.T) {
	site := newSite(t)
	server := site.serve(t, "--toolsets", "core,sampling,papers")
	arguments := map[string]string{
		"get_control_population":    `{}`,
		"select_day2_samples":       `{}`,
		"create_control_population": `{}`,
		"get_case_evidence":         `{"change_id":"CHG-2608-023","requester_user_id":"USER"}`,
		"plan_sample":               `{"tolerable":0.05}`,
		"draw_sample":               `{"size":5,"seed":"x"}`,
		"evaluate_sample":           `{"size":59,"deviations":0}`,
		"submit_working_paper":      `{"change_id":"CHG-2608-023","procedure":"p","facts":"R-02","assessment":"a","citations":["vendor_changes.csv:24"]}`,
	}
	for _, user := range []string{"U601", "not-listed"} {
		outsider := connect(t, server.root, site.token(t, user), "")
		tools := must(outsider.ListTools(t.Context(), nil)).Tools
		if len(tools) != len(arguments) {
			t.Errorf("%d tools are offered, and %d tested", len(tools), len(arguments))
		}
		for _, tool := range tools {
			expect(t, tool.Name+outsider.call(tool.Name, strings.ReplaceAll(arguments[tool.Name], "USER", user)), "permission_denied")
		}
		uris := []string{"tieout://cases/CHG-2608-023", "tieout://cases/no-such-change"}
		for _, resource := range must(outsider.ListResources(t.Context(), nil)).Resources {
			uris = append(uris, resource.URI)
		}
		for _, uri := range uris {
			_, err := outsider.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
			expect(t, fmt.Sprint(uri, err), "permission_denied")
		}
		_, err := outsider.Complete(t.Context(), &mcp.CompleteParams{
			Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "test_vendor_changes"}, Argument: mcp.CompleteParamsArgument{Name: "change_id", Value: "CHG"}})
		expect(t, fmt.Sprint(err), "permission_denied")
	}
}

func TestLosingThePermissionEndsAccess(t *testing.T) {
	site := newSite(t)
	auditor := connect(t, site.serve(t).root, site.token(t, "U703"), "")
	expect(t, auditor.evidence("CHG-2608-023", "U703"), success)
	users := filepath.Join(site[0], "users.csv")
	if err := os.WriteFile(users, []byte(strings.Replace(string(must(os.ReadFile(users))), "외부감사인,active", "외부감사인,inactive", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, auditor.evidence("CHG-2608-023", "U703"), "permission_denied")
}

func TestOneUsersFloodDoesNotStarveAnother(t *testing.T) {
	site := newSite(t)
	server := site.serve(t, "--rate", "10")
	var limited atomic.Int64
	var done atomic.Bool
	var flood sync.WaitGroup
	for range 8 { // a new token does not bring a new allowance
		flooder := connect(t, server.root, site.token(t, "U702"), "")
		flood.Go(func() {
			for i := 0; i < 2000 && !done.Load(); i++ {
				if strings.Contains(flooder.evidence(changeID(i), "U702"), "rate_limited") {
					limited.Add(1)
				}
			}
		})
	}
	defer flood.Wait()
	defer done.Store(true)
	other := connect(t, server.root, site.token(t, "U701"), "")
	eventually(t, "the flood is limited", func() bool { return limited.Load() > 20 })
	for i := range 10 {
		expect(t, other.evidence(changeID(i), "U701"), success)
	}
}

func TestShutdownFinishesACallInFlight(t *testing.T) {
	site := newSite(t)
	server, token := site.serve(t, "--drain", "100ms"), site.token(t, "U701")
	body, sending := io.Pipe()
	defer sending.Close()
	request := must(http.NewRequest(http.MethodPost, server.root+"/mcp", body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Expect", "100-continue")
	reply := make(chan string, 1)
	go func() {
		response, err := bearer{token, http.DefaultTransport}.RoundTrip(request)
		if err != nil {
			reply <- err.Error()
			return
		}
		defer response.Body.Close()
		reply <- string(must(io.ReadAll(response.Body)))
	}()
	must(io.WriteString(sending, getSamples[:10])) // returns once the server has asked for the body

	status := make(chan int, 1)
	go func() { status <- server.stop() }()
	eventually(t, "readiness fails", func() bool { return !strings.HasPrefix(server.send("/readyz", "", ""), "200") })
	eventually(t, "it stops listening", func() bool { return !strings.HasPrefix(server.send("/healthz", "", ""), "200") })
	must(io.WriteString(sending, getSamples[10:]))
	sending.Close()
	expect(t, <-reply, success)
	if got := <-status; got != 0 {
		t.Errorf("status %d\n%s", got, &server.stderr)
	}
}

func TestABrokenExportIsUnavailableUntilMended(t *testing.T) {
	site := newSite(t)
	token, changes := site.token(t, "U701"), filepath.Join(site[0], "vendor_changes.csv")
	if err := os.Rename(changes, filepath.Join(site[0], "..", "moved")); err != nil {
		t.Fatal(err)
	}
	server := site.serve(t)
	expect(t, server.send("/healthz", "", ""), "200 OK")
	expect(t, server.send("/readyz", "", ""), "503 ")
	expect(t, server.send("/mcp", token, getSamples), `"status":"unavailable"`, "vendor_changes")
	if err := os.Rename(filepath.Join(site[0], "..", "moved"), changes); err != nil {
		t.Fatal(err)
	}
	expect(t, server.send("/readyz", "", ""), "200 OK")
	expect(t, server.send("/mcp", token, getSamples), success)
}

func TestMetricsAndTrace(t *testing.T) {
	site := newSite(t)
	server, token := site.serve(t, "--trace"), site.token(t, "U701")
	auditor := connect(t, server.root, token, "")
	auditor.evidence("CHG-2608-023", "U701")
	auditor.evidence("110-2233-445566", "U701")
	auditor.call("made_up_tool", "{}")
	expect(t, server.send("/metrics", "", ""), "401 ")
	expect(t, server.send("/metrics", token+"A", ""), "401 ")

	metrics := server.send("/metrics", site.token(t, "prometheus"), "")
	expect(t, metrics, `tieout_calls_total{status="success",tool="get_case_evidence"} 1`, `tieout_calls_total{status="not_found",tool="get_case_evidence"} 1`,
		`tieout_call_duration_seconds_count{tool="get_case_evidence"} 2`, `tieout_token_checks_total{result="invalid"} 1`, "go_goroutines")
	for _, text := range []string{"U701", "CHG-", "made_up_tool"} {
		if strings.Contains(metrics, text) {
			t.Errorf("a request's %q is in the metrics", text)
		}
	}
	trace := server.stderr.String()
	expect(t, trace, `"tool":"get_case_evidence","caller":"U701","client":"tester","status":"success"`, "token refused")
	if strings.Contains(trace, token) || strings.Contains(trace, "110-2233") {
		t.Errorf("a token or an account is in the trace:\n%s", trace)
	}
	expect(t, site.serve(t, "--public-metrics").send("/metrics", "", ""), "200 OK", "tieout_token_checks_total")
}

func TestServeRefusesBadFlags(t *testing.T) {
	site := newSite(t)
	for want, flags := range map[string][]string{
		"--allow-plain-http":  {"--addr", ":0"},
		"both a certificate":  {"--tls-cert", "cert.pem"},
		"--rate -1":           {"--rate", "-1"},
		"no toolset":          {"--toolsets", "all"},
		"URL in --oidc-issue": {"--oidc-audience", "tieout"},
		"give an https URL":   {"--oidc-issuer", "login.test", "--oidc-audience", "tieout"},
		"needs --oidc-audien": {"--oidc-issuer", "https://login.test"},
	} {
		expect(t, refused(t, site.args("serve", append([]string{"--addr", "127.0.0.1:0"}, flags...)...)...), want)
	}
}
