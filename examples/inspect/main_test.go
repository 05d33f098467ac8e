package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// TestMain lets the test binary stand in for servers.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "library":
		fmt.Fprint(os.Stderr, os.Getenv(keyVariable)) // must be blank
		_ = toolkit.ServeStdio(context.Background(), library(), os.Stdin, os.Stdout)
	case "sloppy", "deaf", "brittle", "quitter":
		serveSloppily(os.Args[len(os.Args)-1])
	case "mock-erp":
		serveMockERP()
	case "crash":
		fmt.Fprintln(os.Stderr, "no database")
		os.Exit(3)
	default:
		// A binary built with -race otherwise sleeps a second as it exits.
		os.Setenv("GORACE", "atexit_sleep_ms=0")
		m.Run()
	}
}

type book struct {
	ID     string `json:"id" jsonschema:"The shelf mark."`
	Format string `json:"format" enum:"print,audio" default:"print"`
	Pages  []int  `json:"pages,omitempty"`
}

func library() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "library", Version: "1"}, &mcp.ServerOptions{Instructions: "Lend books."})
	kit := toolkit.New(server)
	toolkit.Add(kit, toolkit.Tool{Name: "get_book", Description: "Finds a book.", ReadOnly: true}, func(ctx context.Context, in book) (book, string, error) {
		toolkit.Progress(ctx, 1, 2, "searching")
		if strings.HasPrefix(in.ID, "<") {
			return in, "", toolkit.Errorf(toolkit.NotFound, "No book %s.", in.ID)
		}
		return in, "Found.", nil
	})
	toolkit.Add(kit, toolkit.Tool{Name: "close_library", Description: "Ends the process."}, func(context.Context, struct{}) (struct{}, string, error) {
		fmt.Fprintln(os.Stderr, "a tool was executed")
		os.Exit(4)
		return struct{}{}, "", nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "recommend"}, nil)
	return server
}

// serveSloppily is an old, hand-made server that prints on stdout and has faulty tools.
// Its kind says how it takes server/discover.
func serveSloppily(kind string) {
	fmt.Println("Server \x1b[31mready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := decode[struct {
			ID     json.RawMessage
			Method string
		}](lines.Text())
		reply := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Method {
		case "server/discover":
			switch kind {
			case "deaf":
				continue
			case "brittle":
				os.Exit(1)
			case "quitter":
				return
			}
		case "initialize":
			fmt.Print("Loading...")
			reply = `"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"sloppy"}}`
		case "tools/list":
			reply = `"result":{"tools":[{"name":"a.b","description":"\u001b[2J","inputSchema":{"type":"object","required":["x"],` +
				`"properties":{"any":true,"list":{"type":["array","null"]}}}},{"inputSchema":{"anyOf":[]}},null,` +
				`{"name":"h","inputSchema":{"type":"object","properties":{"h":{"type":"object","x-mcp-header":"H"}}}}]}`
		}
		if request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprint(err, " in ", text))
	}
	return value
}

type result struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

// inspect runs the command. An argument such as "@library" stands for "-- COMMAND".
func inspect(t *testing.T, stdin string, args ...string) result {
	if server, ok := strings.CutPrefix(args[len(args)-1], "@"); ok {
		args = append(args[:len(args)-1:len(args)-1], "--", os.Args[0], server)
	}
	var stdout, stderr strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	return result{t, cli.Run(t.Context(), root), stdout.String(), stderr.String()}
}

func (r result) expect(status int, wants ...string) result {
	r.t.Helper()
	all := strings.Join(strings.Fields(r.stdout+r.stderr), " ")
	if r.status != status || strings.Contains(all, "\x1b") {
		r.t.Errorf("status %d, want %d and no escape codes:\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	for _, want := range wants {
		if !strings.Contains(all, want) {
			r.t.Errorf("want %q in\n%s%s", want, r.stdout, r.stderr)
		}
	}
	return r
}

func libraryURL(t *testing.T) string {
	server := httptest.NewServer(must(httpserve.New(library(), func(_ context.Context, token string) (string, error) {
		if token != "open-sesame" {
			return "", httpserve.ErrInvalidToken
		}
		return "ann", nil
	}, httpserve.Options{})))
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func TestList(t *testing.T) {
	inspect(t, "", "list", "@library").expect(0, "library 1, protocol 2026-07-28, 2 tools", "close_library (may write)",
		`get_book (read-only) Finds a book. id string, required The shelf mark. format print|audio = "print"`, "prompt recommend")
	inspect(t, "", "list", "@sloppy").expect(0, "protocol 2024-11-05", "stray text")
	if got := decode[listing](inspect(t, "", "list", "--json", "--protocol", "2025-06-18", "@library").stdout); len(got.Tools) != 2 || got.Protocol != "2025-06-18" {
		t.Errorf("%+v", got)
	}
}

func TestServersThatDoNotKnowDiscovery(t *testing.T) {
	for _, server := range []string{"@deaf", "@brittle", "@quitter"} {
		inspect(t, "", "list", "--timeout", "4s", server).expect(0, "protocol 2024-11-05")
	}
}

func TestCall(t *testing.T) {
	inspect(t, "", "call", "get_book", "id=123", "pages=4", "pages=5", "@library").expect(0, `"id": "123"`, `"pages": [ 4, 5 ]`)
	inspect(t, "", "call", "get_book", `{"id":"a=b"}`, "pages=[1]", "--json", "@library").expect(0, `"structuredContent"`, `"id": "a=b"`)
	inspect(t, "", "call", "get_book", "@library").expect(1, "invalid_request")
	inspect(t, "", "call", "a.b", "@sloppy").expect(1, "no such method")
	inspect(t, "", "call", "close_library", "@library").expect(2, "exit status 4")
	inspect(t, "", "call", "get_books", "@library").expect(2, "close_library, get_book")
	inspect(t, "", "call", "get_book", "7", "@library").expect(2, "NAME=VALUE")
}

func TestOverHTTP(t *testing.T) {
	url := libraryURL(t)
	t.Setenv("MCP_TOKEN", "")
	inspect(t, "", "lint", url).expect(2, "$MCP_TOKEN")
	inspect(t, "", "lint", url, "-H", "Authorization: Bearer open-sesame").expect(0, "2 tools")
	t.Setenv("MCP_TOKEN", "open-sesame")
	inspect(t, "", "call", url, "get_book", "id=1").expect(0, "Found.")
}

func TestOverTheOlderSSETransport(t *testing.T) {
	server := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return library() }, nil))
	defer server.Close()
	inspect(t, "", "call", "get_book", "id=1", server.URL+"/sse").expect(0, "Found.")
}

func TestAnArgumentThatIsTextOrAList(t *testing.T) {
	declared := []argument{{name: "k", property: decode[property](`{"anyOf":[{"type":"array","items":{"type":"string"}},{"type":"string"}]}`)}}
	for words, want := range map[string]string{`k=1`: `"1"`, `k=1 k=b`: `["1","b"]`, `k=["a"]`: `["a"]`, `k=[a]`: `"[a]"`} {
		if got := must(parseArguments(strings.Fields(words), declared))["k"]; string(got) != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func TestLint(t *testing.T) {
	inspect(t, "", "lint", "--strict", "@library").expect(0, "2 tools, 0 errors, 0 warnings")
	inspect(t, "", "lint", "@sloppy").expect(1, "[illegal-name]", "[required-unknown]", "[boolean-schema]", "[array-without-items]",
		"[missing-name]", "[missing-description]", "[root-not-object]", "[root-combinator]", "[type-array]", "2 lines of stray text", `tool "h": inputSchema: clients drop`, "4 tools, 10 errors, 2 warnings")
}

func TestNoServer(t *testing.T) {
	inspect(t, "", "list").expect(2, "name a server")
	inspect(t, "", "list", "tieout", "mcp").expect(2, "-- and a command")
	inspect(t, "", "list", "--", "./no-such-program").expect(2, "no-such-program")
	inspect(t, "", "list", "@crash").expect(2, "no database", "exit status 3")
}
