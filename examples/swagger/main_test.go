package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const library = `
openapi: 3.1.0
info: {title: Library, version: 2026-08-10}
servers: [{url: "https://library.example/v1"}]
security: [{key: []}]
x-errors: &errors
  404: {description: No such book}
paths:
  x-note: {get: {}}
  /loans: {$ref: "#/components/pathItems/Loans"}
  /elsewhere: {$ref: "other.yaml#/paths/x"}
  /books/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
      - {name: lang, in: query, description: shared}
    get:
      tags: [Books, Public]
      operationId: getBookByID
      summary: first
      summary: 도서를 조회합니다
      security: []
      parameters: [{name: lang, in: query, example: 01234}]
      responses:
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}}
        <<: *errors
    DELETE: {tags: Books, deprecated: true, description: "Removes\na book.\n\nIt cannot be undone."}
  /books/new: {get: null}
components:
  pathItems:
    Loans: {post: {tags: [Loans], operationId: createLoan}}
  parameters:
    Id: {name: id, in: path}
  schemas:
    Book: {properties: {author: {$ref: "#/components/schemas/Page%C2%ABAuthor%C2%BB"}, gone: {$ref: "#/components/schemas/Gone"}}}
    Page«Author»: {items: [{$ref: "#/components/schemas/Book"}], maximum: .inf}
`

func serve(t testing.TB, text string) ct.Client {
	return ct.Start(t, server(), "--spec", "api="+filepath.Join(ct.Age(t, ct.Write(t, t.TempDir(), map[string]string{"spec": text})), "spec"))
}

func listed(c ct.Client, args ct.Args) (lines []string) {
	for _, page := range ct.Pages[apisOutput](c, "list_apis", args) {
		for _, api := range page.APIs {
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(api.Group, api.Method, api.Path, api.Summary)))
		}
	}
	return lines
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFourSteps(t *testing.T) {
	c := serve(t, library)
	equal(t, c.Tools, []string{"get_api", "get_components", "list_apis", "list_services"})
	services, _ := ct.Call[servicesOutput](c, "list_services", nil)
	equal(t, services.Services, []serviceRow{{Name: "api", Available: true, Title: "Library", Version: "2026-08-10", APICount: 4}})

	get, remove := "Books GET /books/{id} 도서를 조회합니다", "Books DELETE /books/{id} Removes a book."
	equal(t, listed(c, ct.Args{"service": "API", "limit": 3}), []string{get, remove, "Loans POST /loans", "default GET /books/new"})
	equal(t, listed(c, ct.Args{"service": "api", "group": "public"}), []string{strings.Replace(get, "Books", "Public", 1)})
	for query, want := range map[string][]string{"조회": {get}, "create loans": {"Loans POST /loans"}, "BookBy": {get}, "undone": {remove}, "zebra": nil} {
		equal(t, listed(c, ct.Args{"service": "api", "query": query}), want)
	}
	apis, reply := ct.Call[apisOutput](c, "list_apis", ct.Args{"service": "api"})
	equal(t, apis.Groups, []groupRow{{"Books", 2}, {"Loans", 1}, {"Public", 1}, {"default", 1}})
	equal(t, strings.Contains(reply.Message, "/elsewhere"), true)

	api, _ := ct.Call[apiOutput](c, "get_api", ct.Args{"service": "api", "method": "get", "path": "books/7"})
	equal(t, string(api.Operation), `{"tags":["Books","Public"],"operationId":"getBookByID","summary":"도서를 조회합니다","security":[],`+
		`"parameters":[{"$ref":"#/components/parameters/Id"},{"name":"lang","in":"query","example":"01234"}],`+
		`"responses":{"200":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Book"}}}},"404":{"description":"No such book"}},`+
		`"servers":[{"url":"https://library.example/v1"}]}`)
	api, _ = ct.Call[apiOutput](c, "get_api", ct.Args{"service": "api", "method": "GET", "path": "/books/new/?lang=ko"})
	equal(t, api.Path, "/books/new")
	api, _ = ct.Call[apiOutput](c, "get_api", ct.Args{"service": "api", "method": "POST", "path": "https://library.example/v1/loans?days=7"})
	equal(t, api.Path, "/loans")

	components, _ := ct.Call[componentsOutput](c, "get_components", ct.Args{"service": "api", "refs": []string{"Book"}, "follow": true})
	if rows := components.Components; len(rows) != 3 || !json.Valid(rows[1].Value) || !strings.Contains(rows[2].Error, "does not define") {
		t.Errorf("got %+v", rows)
	}

	prompt, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "learn_api", Arguments: map[string]string{"task": "borrow a book"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range append(c.Tools, "borrow a book") {
		equal(t, strings.Contains(prompt.Messages[0].Content.(*mcp.TextContent).Text, want), true)
	}
}

func TestMistakesNameTheFix(t *testing.T) {
	c := serve(t, library)
	c.Fails("list_apis", ct.Args{"service": "pets"}, toolkit.NotFound, "The services are: api")
	c.Fails("list_apis", ct.Args{"service": "api", "group": "Pets"}, toolkit.NotFound, "without group")
	c.Fails("get_api", ct.Args{"service": "api", "method": "PUT", "path": "/loans"}, toolkit.NotFound, "POST /loans")
	c.Fails("get_api", ct.Args{"service": "api", "method": "POST", "path": "/v1/loan"}, toolkit.NotFound, "POST /loans")
	c.Fails("get_components", ct.Args{"service": "api", "refs": []string{"Gone"}}, toolkit.NotFound, "does not define")
	c.Fails("get_components", ct.Args{"service": "api", "refs": []string{"other.yaml#/x"}}, toolkit.NotFound, "never fetched")

	ct.Refuses(t, server(), "no service is configured")
	ct.Refuses(t, server(), "NAME=FILE_OR_URL", "--spec", "api.yaml")
	ct.Refuses(t, server(), "configured twice", "--spec", "a=x", "--spec", "A=y")
	ct.Refuses(t, server(), "http://", "--spec", "a=file:///x")
	for text, want := range map[string]string{
		"[services.a]\nspec = 'x'\nheader = 1":  "line 3",
		"[services.a]\nspec = '${NEVER_SET_1}'": "set that environment variable",
		"[services.a]":                          "give the file or URL",
	} {
		ct.Refuses(t, server(), want, "--catalog", filepath.Join(ct.Write(t, t.TempDir(), map[string]string{"c": text}), "c"))
	}
}

func TestSloppyDocuments(t *testing.T) {
	for name, text := range map[string]string{
		"mark, tabs, escapes": "\uFEFF{\n\t\"swagger\": 2.0, \"x\": \"\\ud83d\\ude00\", \"paths\": {\"\\/a\": {\"get\": {}}}}",
		"comments, commas":    "// note\n{\"paths\": {\"/a\": {\"get\": {},},}, /* note */} // end",
		"flow YAML":           "{paths: {/a: {get: {}}}}",
		"indented":            "\n  openapi: 3\n  paths:\n    /a:\n      get:\n",
		"version 1.2":         "%YAML 1.2\n---\npaths: {/a: {get: {}}}",
		"empty first":         "---\n# licence\n---\npaths: {/a: {get: {}}}",
		"list of paths":       "paths: [{/a: {get: {}}}]",
		"paths by $ref":       "paths: {$ref: '#/x-all'}\nx-all: {/a: {get: {}}}",
		"Azure":               "swagger: '2.0'\nx-ms-paths: {/a: {get: {}}}",
		"wrong kinds":         "info: []\ncomponents: 3\npaths: {/b: [], /c: {$ref: '#/paths/~1c'}, /a: {parameters: x, get: {tags: [{}], summary: [], parameters: 1}}}",
	} {
		t.Run(name, func(t *testing.T) {
			c := serve(t, text)
			equal(t, listed(c, ct.Args{"service": "api"}), []string{"default GET /a"})
			ct.Call[apiOutput](c, "get_api", ct.Args{"service": "api", "method": "GET", "path": "/a"})
			ct.Call[componentsOutput](c, "get_components", ct.Args{"service": "api"})
		})
	}
	aliases := "a0: &a0 [x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"": "empty", "<!doctype html>": "web page", "a: 1": "not an OpenAPI", "{\n\"paths\": [}": "line 2",
		"paths: &p {a: *p}": "contains itself", aliases: "larger than 64 MB", `{"a":` + strings.Repeat("[", 5000): "levels deep",
	} {
		serve(t, text).Fails("list_apis", ct.Args{"service": "api"}, toolkit.Unavailable, want)
	}
}

func TestMendedDocumentsKeepTheirText(t *testing.T) {
	for text, want := range map[string]string{
		`{"x": "\d+ \\d \u00e9 \"\user",}`:   `\d+ \d é "\user`,
		"{\"x\": \"a\n\tb\"}":                "a\n\tb",
		`x: "\ud83d\ude00"`:                  "😀",
		"x: it\u0092s\x0bso\u2028on":         "it s so on",
		"y: 1\r\n\t\r\nx: |\r\n  \ta\r\n  b": "a\nb",
	} {
		tree, err := parseTree([]byte(text))
		if got := tree.get("x").String(); got != want {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func withPath(path string) string { return fmt.Sprintf(`{"paths": {%q: {"get": {}}}}`, path) }

func TestFilesAreFollowed(t *testing.T) {
	dir := ct.Age(t, ct.Write(t, t.TempDir(), map[string]string{"spec": withPath("/a"), "c.toml": "[services.api]\nspec = 'spec'"}))
	c := ct.Start(t, server(), "--catalog", filepath.Join(dir, "c.toml"))
	equal(t, listed(c, ct.Args{"service": "api"}), []string{"default GET /a"})
	for _, step := range [][2]string{{withPath("/b"), "/b"}, {withPath("/c"), "/c"}, {"{broken", "/c"}, {withPath("/d"), "/d"}} {
		ct.Write(t, dir, map[string]string{"spec": step[0]})
		apis, reply := ct.Call[apisOutput](c, "list_apis", ct.Args{"service": "api"})
		equal(t, apis.APIs[0].Path, step[1])
		equal(t, strings.Contains(reply.Message, "last good copy"), step[0] == "{broken")
	}
}

func TestURLs(t *testing.T) {
	var version, downloads, strays atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	t.Cleanup(other.Close)
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		etag := fmt.Sprintf(`"%d"`, version.Load())
		switch {
		case r.URL.Path == "/hangs":
			<-r.Context().Done()
		case r.URL.Path == "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/doc", http.StatusFound)
		case r.Header.Get("X-Key") != "$ecret-1":
			w.WriteHeader(http.StatusUnauthorized)
		case version.Load() < 0:
			w.WriteHeader(http.StatusBadGateway)
		case r.Header.Get("If-None-Match") == etag:
			w.WriteHeader(http.StatusNotModified)
		default:
			downloads.Add(1)
			w.Header().Set("ETag", etag)
			fmt.Fprintf(w, `{"paths": {"/v%d": {"get": {}}, "/x": {"$ref": %q}}}`, version.Load(), other.URL)
		}
	}))
	t.Cleanup(origin.Close)
	t.Setenv("KEY", "ecret-1")
	dir := ct.Write(t, t.TempDir(), map[string]string{"c": fmt.Sprintf("[services.api]\nspec = '%s/moved'\nheaders = {X-Key = '$${KEY}'}", origin.URL)})
	c := ct.Start(t, server(), "--refresh", "0", "--catalog", filepath.Join(dir, "c"),
		"--spec", "away="+origin.URL+"/away?key=hidden", "--spec", "hangs="+origin.URL+"/hangs", "--spec", "locked="+origin.URL+"/doc", "--spec", "lost="+filepath.Join(dir, "hidden"))

	for _, v := range []int32{0, 0, 1, -1} {
		want := max(v, version.Swap(v))
		equal(t, listed(c, ct.Args{"service": "api"}), []string{fmt.Sprint("default GET /v", want)})
	}
	equal(t, downloads.Load(), 2)
	c.Fails("list_apis", ct.Args{"service": "away"}, toolkit.Unavailable, "redirects to another server")
	c.Fails("list_apis", ct.Args{"service": "locked"}, toolkit.Unavailable, "HTTP 401")
	c.Fails("get_components", ct.Args{"service": "api", "refs": []string{other.URL}}, toolkit.NotFound, "never fetched")
	services, _ := ct.Call[servicesOutput](c, "list_services", nil)
	for _, s := range services.Services {
		if s.Available != (s.Name == "api") || s.Error == "" || strings.Contains(s.Error, "hidden") {
			t.Errorf("got %+v", s)
		}
	}
	equal(t, strays.Load(), 0)
}
