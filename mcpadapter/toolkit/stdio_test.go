package toolkit_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const (
	handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`
	modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

func callLine(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
}

func serveText(t *testing.T, input string) string {
	t.Helper()
	kit := newKit(toolkit.WithRate(0))
	addEcho(kit)
	toolkit.Add(kit, named("slow"), func(ctx context.Context, _ none) (none, string, error) {
		time.Sleep(20 * time.Millisecond)
		return none{}, "Slow.", ctx.Err()
	})
	toolkit.Add(kit, named("wait"), func(ctx context.Context, _ none) (none, string, error) {
		<-ctx.Done()
		return none{}, "", ctx.Err()
	})
	var out logBuffer
	if err := toolkit.ServeStdio(t.Context(), kit.Server(), strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		decode[map[string]any]([]byte(line))
	}
	return out.String()
}

func TestStdioSurvivesBadLines(t *testing.T) {
	for line, want := range map[string]string{
		"hello":                                `"id":null,"error":{"code":-32700`,
		`{"jsonrpc":"2.0","id":1`:              `"id":null,"error":{"code":-32700`,
		"\xff\x00":                             `"id":null,"error":{"code":-32700`,
		`[]`:                                   `"id":null,"error":{"code":-32600`,
		`7`:                                    `"id":null,"error":{"code":-32600`,
		`null`:                                 `"id":null,"error":{"code":-32600`,
		`{"id":"x","method":"ping"}`:           `"id":"x","error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":{},"method":1}`: `"id":null,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":3,"method":"nope"}`:                                          `"id":3,"error":{"code":-32601`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/call"}`:                                    `"id":4,"error"`,
		`{"jsonrpc":"2.0","id":8,"result":{}}`:                                              ``,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}`:                   ``,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":12345}}`: ``,
		callLine(5, "echo", `"`+strings.Repeat("x", 5<<20)+`"`):                             `"id":5,"error":{"code":-32600`,
		callLine(6, "echo", strings.Repeat("[", 2000)+strings.Repeat("]", 2000)):            `"id":6,"error":{"code":-32600`,
	} {
		got := serveText(t, "\ufeff"+handshake+line+"\r\n\n"+strings.TrimSpace(callLine(`"last"`, "echo", `{"query":"q"}`)))
		if !strings.Contains(got, want) || !strings.Contains(got, `"id":"last","result"`) {
			t.Errorf("after %.80q got\n%.900s\nwant %s and the last reply", line, got, want)
		}
	}
}

func TestStdioDeliversRepliesAfterInputEnds(t *testing.T) {
	input := handshake
	for id := range 600 {
		input += callLine(id+1, "slow", `{}`)
	}
	if got := strings.Count(serveText(t, input), `"message":"Slow."`); got != 600 {
		t.Errorf("%d replies of 600", got)
	}
}

func TestStdioEndsDespiteCancelledCallsAndSubscriptions(t *testing.T) {
	got := serveText(t, handshake+callLine(1, "wait", `{}`)+`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	if strings.Contains(got, `"id":1`) {
		t.Errorf("a cancelled call was answered: %s", got)
	}
	got = serveText(t, `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},`+modern+"}}\n"+
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"slow",`+modern+"}}")
	if !strings.Contains(got, "Slow.") {
		t.Error(got)
	}
}

func TestStdioStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped := make(chan struct{})
	kit := newKit()
	toolkit.Add(kit, named("wait"), func(ctx context.Context, _ none) (none, string, error) {
		cancel()
		<-ctx.Done()
		close(stopped)
		return none{}, "", nil
	})
	open, keep := io.Pipe()
	defer keep.Close()
	in := io.MultiReader(strings.NewReader(handshake+callLine(1, "wait", `{}`)), open)
	if err := toolkit.ServeStdio(ctx, kit.Server(), in, io.Discard); err != nil {
		t.Error(err)
	}
	<-stopped
}

// BenchmarkStdioCall is a round trip over real pipes, with replies the size of a case file and of a full page.
func BenchmarkStdioCall(b *testing.B) {
	type row struct {
		ID      string   `json:"id"`
		Name    string   `json:"name"`
		Detail  string   `json:"detail"`
		Sources []string `json:"source_ids"`
	}
	type out struct {
		Rows []row `json:"rows"`
	}
	for name, rows := range map[string]int{"empty": 0, "3KB": 18, "23KB": 140} {
		b.Run(name, func(b *testing.B) {
			result := out{make([]row, rows)}
			for i := range result.Rows {
				result.Rows[i] = row{"CHG-2608-023", "한빛정밀 주식회사", "No approval was recorded before the change.", []string{"vendor_changes.csv:24"}}
			}
			kit := newKit(toolkit.WithRate(0), toolkit.WithTrace(nil))
			toolkit.Add(kit, named("get"), func(context.Context, searchInput) (out, string, error) { return result, "", nil })
			serverIn, requests, _ := os.Pipe()
			replies, serverOut, _ := os.Pipe()
			defer requests.Close()
			go toolkit.ServeStdio(b.Context(), kit.Server(), serverIn, serverOut) //nolint:errcheck // ends with the benchmark
			reader, line := bufio.NewReaderSize(replies, 1<<20), callLine(1, "get", `{"query":"CHG-2608-023"}`)
			must(requests.WriteString(handshake))
			must(reader.ReadSlice('\n'))
			b.ReportAllocs()
			for b.Loop() {
				must(requests.WriteString(line))
				must(reader.ReadSlice('\n'))
			}
		})
	}
}
