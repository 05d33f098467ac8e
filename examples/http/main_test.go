package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

func TestServesMCPBesideItsOwnPage(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(demo.Write(dir))
	service, err := store.Open(dir)
	check(err)
	token, _, err := service.IssueToken(t.Context(), "U701", time.Hour)
	check(err)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	started, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- serve(ctx, dir, httpserve.Listen{Addr: "127.0.0.1:0", Started: func(url string) { started <- url }})
	}()
	var root string
	select {
	case url := <-started:
		root = strings.TrimSuffix(url, "/mcp")
	case err := <-ended:
		t.Fatal(err)
	}
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_control_population"}}`
	for _, c := range []struct{ method, path, token, want string }{
		{"GET", "/", "", "Your own page"},
		{"GET", "/readyz", "", "200 OK"},
		{"POST", "/mcp", token, `"total":30`},
		{"POST", "/mcp", token + "A", "401 Unauthorized"},
	} {
		request, err := http.NewRequest(c.method, root+c.path, strings.NewReader(call))
		check(err)
		request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		check(err)
		body, err := io.ReadAll(response.Body)
		check(err)
		check(response.Body.Close())
		if got := response.Status + string(body); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: want %q in %s", c.method, c.path, c.want, got)
		}
	}
	stop()
	check(<-ended)
}
