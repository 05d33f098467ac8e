package serve

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tieout/tieout/store/postgres/postgrestest"
)

// replica starts tieout serve as a process, whose stop is SIGKILL.
func (s site) replica(t testing.TB) *server {
	command := exec.Command(must(os.Executable()), s.args("serve", "--addr", "127.0.0.1:0", "--rate", "0", "--state", t.TempDir())...)
	srv := &server{}
	command.Env, command.Stderr = append(os.Environ(), asCommand+"=1"), &srv.stderr
	must(command.StdinPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	srv.await(t, func() int {
		_ = command.Process.Kill()
		_ = command.Wait()
		return command.ProcessState.ExitCode()
	})
	return srv
}

// alternate is a load balancer that takes the replicas in turn, dead or alive.
func alternate(t *testing.T, replicas *[2]atomic.Pointer[server]) string {
	var turn atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(must(url.Parse(replicas[turn.Add(1)%2].Load().root))) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(balancer.Close)
	return balancer.URL
}

func TestKillingEitherReplicaLosesNoAcknowledgedRead(t *testing.T) {
	site := newSite(t, "--ledger", postgrestest.Start(t).URL)
	var replicas [2]atomic.Pointer[server]
	for i := range replicas {
		replicas[i].Store(site.replica(t))
	}
	balancer := alternate(t, &replicas)

	var mutex sync.Mutex
	sent, acknowledged := map[string]int{}, map[string]int{}
	var served atomic.Int64
	var done atomic.Bool
	var clients sync.WaitGroup
	defer clients.Wait()
	defer done.Store(true)
	for i := range 6 {
		user := fmt.Sprint("U70", 1+i%3)
		client := connect(t, balancer, site.token(t, user), []string{"2026-07-28", "2025-06-18"}[i%2])
		clients.Go(func() {
			for n := 0; n < 20_000 && !done.Load(); n++ {
				reply, read := client.evidence(changeID(n), user), user+" "+changeID(n)
				mutex.Lock()
				if sent[read]++; strings.Contains(reply, success) {
					acknowledged[read]++
					served.Add(1)
				}
				mutex.Unlock()
			}
		})
	}
	keepCalling := func() {
		goal := served.Load() + 60
		eventually(t, "more calls are served", func() bool { return served.Load() >= goal })
	}
	for i := range replicas {
		keepCalling()
		replicas[i].Load().stop()
		keepCalling()
		replicas[i].Store(site.replica(t))
	}
	keepCalling()
	done.Store(true)
	clients.Wait()

	logged := map[string]int{}
	for _, line := range site.entries(t, "read") {
		logged[line.Actor+" "+line.Subject]++
	}
	for read := range sent { // a read may be logged and its reply then lost, but never the reverse
		if logged[read] < acknowledged[read] || logged[read] > sent[read] {
			t.Errorf("%s: sent %d times, acknowledged %d, logged %d", read, sent[read], acknowledged[read], logged[read])
		}
	}

	token := site.token(t, "U701")
	for i := range replicas {
		expect(t, replicas[i].Load().send("/mcp", token, getSamples), success)
	}
	tieout(t, site.args("token", "--revoke", token)...)
	for i := range replicas {
		expect(t, replicas[i].Load().send("/mcp", token, getSamples), "401 ")
	}
}

func TestNoEvidenceLeavesWhileTheDatabaseIsDown(t *testing.T) {
	database, issuer := postgrestest.Start(t), newIssuer(t)
	site := newSite(t, "--ledger", database.URL)
	server, token := site.serve(t, "--oidc-issuer", issuer.url, "--oidc-audience", "tieout", "--public-metrics"), site.token(t, "U701")
	agents := []agent{
		connect(t, server.root, token, "2026-07-28"),
		connect(t, server.root, token, "2025-06-18"),
		connect(t, server.root, issuer.sign(nil), ""), // its token needs no database, but its read does
	}
	works := func() {
		t.Helper()
		expect(t, server.send("/readyz", "", ""), "200 OK")
		for _, agent := range agents {
			expect(t, agent.evidence("CHG-2608-023", "U701"), success, "EVD-2608-023")
		}
	}
	works()

	database.Stop()
	for _, agent := range agents {
		reply := agent.evidence("CHG-2608-023", "U701")
		if expect(t, reply, `{"status":"unavailable"`); strings.Contains(reply, "2608") {
			t.Errorf("evidence left: %s", reply)
		}
	}
	expect(t, server.send("/mcp", token, listTools), "503 ", "Retry-After", `"status":"unavailable"`)
	expect(t, server.send("/readyz", "", ""), "503 ")
	expect(t, server.send("/healthz", "", ""), "200 OK")
	expect(t, server.send("/metrics", "", ""), `tieout_token_checks_total{result="unavailable"} 3`)
	late := site.serve(t)
	expect(t, late.send("/readyz", "", ""), "503 ")

	database.Restart()
	works()
	expect(t, late.send("/mcp", token, getSamples), success)
	if reads := site.entries(t, "read"); len(reads) != 2*len(agents) {
		t.Errorf("%d reads are logged, want %d", len(reads), 2*len(agents))
	}
}
