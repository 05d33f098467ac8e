package serve

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tieout/tieout/store/postgres/postgrestest"
)

const loadClients = 64

// BenchmarkLoad has 64 users, each with a token and a connection, open cases as
// fast as a server with default settings answers. They share its process, so
// their CPU and heap count too.
//
//	go test ./examples/tieout/internal/serve -run '^$' -bench Load -benchtime 20000x
func BenchmarkLoad(b *testing.B) {
	b.Run("bbolt", func(b *testing.B) { load(b, newSite(b)) })
	b.Run("postgres", func(b *testing.B) { load(b, newSite(b, "--ledger", postgrestest.Start(b).URL)) })
}

func load(b *testing.B, site site) {
	clients, server := newLoadClients(b, site), site.serve(b)
	warmUp := make([]time.Duration, 10*loadClients)
	latencies := make([]time.Duration, b.N)
	failures := drive(b, clients, server, warmUp)
	heapBefore := liveHeap()

	b.ResetTimer()
	failures += drive(b, clients, server, latencies)
	b.StopTimer()

	heapAfter := liveHeap()
	slices.Sort(latencies)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
	b.ReportMetric(1000*latencies[b.N/2].Seconds(), "p50-ms")
	b.ReportMetric(1000*latencies[b.N*99/100].Seconds(), "p99-ms")
	b.ReportMetric(float64(failures), "errors")
	b.ReportMetric(heapBefore, "heap-before-MB")
	b.ReportMetric(heapAfter, "heap-after-MB")
	if heapAfter > heapBefore+4 {
		b.Errorf("the heap grew from %.1f MB to %.1f MB", heapBefore, heapAfter)
	}
	if logged, calls := len(site.entries(b, "read")), len(warmUp)+b.N; logged != calls || failures > 0 {
		b.Errorf("%d calls, %d of them failed, and the ledger holds %d reads", calls, failures, logged)
	}
}

// drive makes one call for each element of latencies, and fills it in.
func drive(b *testing.B, clients []*loadClient, server *server, latencies []time.Duration) int64 {
	var next, failures atomic.Int64
	var running sync.WaitGroup
	for _, client := range clients {
		running.Go(func() {
			for i := int(next.Add(1) - 1); i < len(latencies); i = int(next.Add(1) - 1) {
				start := time.Now()
				if err := client.read(server, changeID(i)); err != nil && failures.Add(1) == 1 {
					b.Log(err)
				}
				latencies[i] = time.Since(start)
			}
		})
	}
	running.Wait()
	return failures.Load()
}

func liveHeap() (megabytes float64) {
	runtime.GC()
	runtime.GC() // the first only ages what sync.Pool holds
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// loadClient speaks protocol 2026-07-28 by hand, as the SDK's client costs as much as the server.
type loadClient struct {
	user      string
	transport http.RoundTripper
	reply     bytes.Buffer
}

func newLoadClients(b *testing.B, site site) (clients []*loadClient) {
	path := filepath.Join(site[0], "users.csv")
	users := must(os.ReadFile(path))
	for i := range loadClients {
		user, connection := fmt.Sprint("L", i), &http.Transport{}
		b.Cleanup(connection.CloseIdleConnections)
		users = fmt.Appendf(users, "%s,,,active,audit:read,,,\n", user)
		clients = append(clients, &loadClient{user: user, transport: bearer{site.token(b, user), connection}})
	}
	if err := os.WriteFile(path, users, 0o600); err != nil {
		b.Fatal(err)
	}
	return clients
}

func (c *loadClient) read(server *server, changeID string) error {
	request := must(http.NewRequest(http.MethodPost, server.root+"/mcp", strings.NewReader(fmt.Sprintf(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_case_evidence","arguments":{"change_id":%q,"requester_user_id":%q},`+
			`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`, changeID, c.user))))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"get_case_evidence"}}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.reply.Reset()
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return err
	}
	if !bytes.Contains(c.reply.Bytes(), []byte(success)) || !bytes.Contains(c.reply.Bytes(), []byte(changeID)) {
		return fmt.Errorf("%s: %s", response.Status, &c.reply)
	}
	return nil
}
