package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tieout/tieout/examples/inspect/internal/stats"
	"github.com/tieout/tieout/examples/inspect/internal/trace"
	"github.com/tieout/tieout/examples/internal/cli"
)

const initialize = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18"}}` + "\n"

func request(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func TestTraceAndReport(t *testing.T) {
	file, page := write(t, `{"kind":"requ`), write(t, "an older page")
	session := initialize + request(1, "get_book", `{"id":"우유"}`) + request(`"1"`, "get_book", `{"id":"<script>x</script>"}`) + request(2, "nope", `{}`)
	inspect(t, session, "trace", "--out", file, "@library").expect(0, `"id":1,"result"`, `"id":"1","result"`, `"id":2,"error"`)
	inspect(t, initialize+request(1, "close_library", `{}`), "trace", "--out", file, "@library").expect(2, "exit status 4")
	noisy := inspect(t, initialize, "trace", "--out", file, "@sloppy").expect(0, "stray text")
	if !strings.HasPrefix(noisy.stdout, `{"jsonrpc":"2.0","id":"hello"`) {
		t.Errorf("the host got %q", noisy.stdout)
	}

	inspect(t, "", "report", file, "--html", page).expect(0, "4 calls, 25% successful", "get_book 2 1 50%", "1 get_book not_found No book",
		"nope protocol_error", "close_library no_reply", "2 lines of stray text", "Loading...", "1 line of the trace could not be read")
	if recorded := read(file); !strings.Contains(recorded, `"arguments":{"id":"우유"},"result":{"content"`) {
		t.Error(recorded)
	}
	if html := read(page); !strings.Contains(html, "우유") || !strings.Contains(html, "&lt;script&gt;") || strings.Contains(html, "<script") ||
		strings.Contains(html, "ZgotmplZ") || strings.Contains(html, "older") {
		t.Error(html)
	}
	for _, path := range []string{file, page} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	inspect(t, "", "report", file, "--html", file).expect(2, "the trace itself")
}

func TestTraceOfAURL(t *testing.T) {
	file := write(t, "")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	announcements, stderr := io.Pipe()
	root, status := newRoot(), make(chan int)
	root.SetArgs([]string{"trace", "--out", file, "--listen", "127.0.0.1:0", libraryURL(t)})
	root.SetErr(stderr)
	go func() { status <- cli.Run(ctx, root) }()
	lines := bufio.NewScanner(announcements)
	lines.Scan()
	lines.Scan()
	proxy := strings.TrimPrefix(lines.Text(), "inspect: point the host at ")

	t.Setenv("MCP_TOKEN", "wrong")
	inspect(t, "", "list", proxy).expect(2, "$MCP_TOKEN")
	t.Setenv("MCP_TOKEN", "open-sesame")
	inspect(t, "", "call", "get_book", "id=1", proxy).expect(0, "Found.")
	inspect(t, "", "call", "get_book", "--protocol", "2025-06-18", proxy).expect(1)
	stop()
	if got := <-status; got != 0 || strings.Contains(read(file), "sesame") {
		t.Errorf("status %d with\n%s", got, read(file))
	}
	inspect(t, "", "report", file).expect(0, "get_book 2 1 50%", "invalid_request", "http_error 401")
}

func TestReportPercentilesIgnoreOrder(t *testing.T) {
	lines := `{"kind":"request","method":"tools/call","tool":"t","status":"cancelled","duration_ms":9999}` + "\n"
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(200) {
		lines += fmt.Sprintf(`{"kind":"request","time":"2026-08-10T09:00:%02dZ","method":"tools/call","tool":"t","status":"tool_error","message":"m%d","duration_ms":%d}`+"\r\n", n%60, n, n+1)
	}
	got := decode[trace.Summary](inspect(t, "", "report", "--json", "--html", write(t, ""), write(t, lines)).expect(0).stdout)
	failures := 0
	for _, fault := range got.Errors {
		failures += fault.Count
	}
	if *got.All.Latency != (stats.Latency{P50: 100, P95: 190, P99: 198, Max: 200}) || failures != 201 || len(got.Errors) > 10 {
		t.Errorf("%+v, with %d failures of %d kinds", got.All.Latency, failures, len(got.Errors))
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	notes := write(t, "my notes")
	inspect(t, "", "trace", "--out", notes, "@library").expect(2, "other than a trace")
	inspect(t, "", "report", notes).expect(2, "not a file that")
	inspect(t, "", "report", notes+".missing").expect(2, "inspect trace")
	inspect(t, "", "report", "--html", write(t, ""), write(t, "")).expect(0, "No calls")
	if read(notes) != "my notes" {
		t.Error("the file was changed")
	}
}
