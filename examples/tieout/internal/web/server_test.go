package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

// ask calls the handler in process, as the page would unless edit says otherwise.
func (s site) ask(method, target, body string, edit func(*http.Request)) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, s.origin+target, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	if edit != nil {
		edit(request)
	}
	reply := httptest.NewRecorder()
	s.handler().ServeHTTP(reply, request)
	return reply
}

func getJSON[T any](t *testing.T, s site, target string) (result T) {
	t.Helper()
	reply := s.ask("GET", target, "", nil)
	if err := json.Unmarshal(reply.Body.Bytes(), &result); err != nil || reply.Code != http.StatusOK {
		t.Fatalf("%s: status %d, %v: %s", target, reply.Code, err, reply.Body)
	}
	return result
}

func TestGuards(t *testing.T) {
	s := newSite(t, auditor, unapproved())
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	const evidencePath = "/api/case?id=CHG-1"
	for name, c := range map[string]struct {
		target string
		edit   func(*http.Request)
		want   int
	}{
		"the printed address":    {"/?token=" + s.token, nil, 200},
		"the page with no token": {"/", nil, 401},
		"evidence":               {evidencePath, header("Origin", s.origin), 200},
		"no token":               {evidencePath, header("Authorization", ""), 401},
		"an old token":           {evidencePath, header("Authorization", "Bearer earlier"), 401},
		"a tunnel":               {evidencePath, host("localhost:9000"), 200},
		"another name":           {evidencePath, host("localhost.example.com"), 403},
		"another address":        {evidencePath, host("192.0.2.1"), 403},
		"another site":           {evidencePath, header("Origin", "https://example.com"), 403},
		"another port":           {evidencePath, header("Origin", "http://127.0.0.1:1"), 403},
		"a sandboxed frame":      {evidencePath, header("Origin", "null"), 403},
		"another user":           {evidencePath + "&as=" + partner, nil, 403},
		"an unknown filter":      {"/api/cases?status=fine", nil, 400},
		"an absurd page":         {evidencePath + "&payments=99999999999999999999", nil, 200},
		"an unknown file":        {"/assets/absent.js", nil, 404},
	} {
		reply := s.ask("GET", c.target, "", c.edit)
		if reply.Code != c.want || c.want != 200 && strings.Contains(reply.Body.String(), "Gaon") {
			t.Errorf("%s: got %d, want %d: %s", name, reply.Code, c.want, reply.Body)
		}
		if got := reply.Header(); got.Get("Cache-Control") != "no-store" || !strings.HasPrefix(got.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: headers %v", name, got)
		}
	}
	for body, want := range map[string]int{"{": 400, `{"comment":"` + strings.Repeat("x", maxBodyBytes) + `"}`: 400, "{}": 403} {
		if reply := s.ask("POST", "/api/create", body, nil); reply.Code != want {
			t.Errorf("creating on real data with %.20q: got %d, want %d", body, reply.Code, want)
		}
	}
}

func TestWhoMaySeeWhat(t *testing.T) {
	for _, c := range []struct {
		user, target     string
		training, remote bool
		want             int
	}{
		{"", "/api/cases", false, false, 200},
		{"", "/api/case?id=CHG-1&as=" + auditor, false, false, 403},
		{"", "/api/case?id=CHG-1&as=" + auditor, true, false, 200},
		{"", "/api/export?format=json", false, false, 403},
		{reader, "/api/export?format=json", false, false, 200},
		{reader, "/api/export?format=pdf", false, false, 400},
		{reader, "/api/export?format=json&full=true", false, false, 403},
		{reader, "/api/case?id=CHG-1&full=true", false, false, 403},
		{controlstest.Keyer, "/api/case?id=absent", false, false, 403},
		{controlstest.Keyer, "/api/cases", false, true, 403},
	} {
		data := unapproved()
		data.Settings.Training = c.training
		s := newSite(t, c.user, data)
		s.remote = c.remote
		if reply := s.ask("GET", c.target, "", nil); reply.Code != c.want || strings.Contains(reply.Body.String(), controlstest.NewAccount) {
			t.Errorf("%+v: got %d: %s", c, reply.Code, reply.Body)
		}
	}
}

func TestNeighboursStepOverRepeatedAndBlankIDs(t *testing.T) {
	data := crowd(4)
	data.Changes = append(data.Changes, data.Changes[1], controls.Change{}, controls.Change{})
	s := newSite(t, auditor, data)
	for query, want := range map[string]neighbours{
		"id=(blank)":               {"", "CHG-001", 1, 7},
		"id=CHG-001":               {"(blank)", "CHG-002", 3, 7},
		"id=CHG-002":               {"CHG-001", "CHG-003", 4, 7},
		"id=CHG-004":               {"CHG-003", "", 7, 7},
		"id=CHG-002&status=normal": {"CHG-001", "CHG-003", 0, 2},
	} {
		if got := getJSON[neighbours](t, s, "/api/neighbours?"+query); got != want {
			t.Errorf("%s: got %+v, want %+v", query, got, want)
		}
	}
}

func TestLaunch(t *testing.T) {
	dir := demoFolder(t)
	first, _ := launch(t, dir)
	second, notes := launch(t, dir, "--addr", ":0", "--as", "U701")
	form := regexp.MustCompile(`^http://127\.0\.0\.1:\d+/\?token=(\w{26})$`)
	if a, b := form.FindStringSubmatch(first), form.FindStringSubmatch(second); a == nil || b == nil || a[1] == b[1] || !strings.Contains(notes, "Acting as U701") {
		t.Errorf("printed %s, then %s%s", first, notes, second)
	}
	// Each of these is refused before anything listens.
	for says, args := range map[string][]string{
		"--allow-plain-http": {dir, "--addr", "192.0.2.1:0", "--as", "U701"},
		"add --as":           {dir, "--addr", "192.0.2.1:0", "--allow-plain-http"},
		"a host and port":    {dir, "--addr", "8080"},
		"absent":             {filepath.Join(dir, "absent")},
	} {
		var out bytes.Buffer
		if status := (&app.App{Out: &out, Err: &out}).Run(t.Context(), append([]string{"web"}, args...), Commands); status != 2 || !strings.Contains(out.String(), says) {
			t.Errorf("%q: status %d: %s", args, status, &out)
		}
	}
}

func TestCreateThroughAChildProcess(t *testing.T) {
	dir := demoFolder(t)
	s := &server{service: openService(t, dir), mcp: mcpCommand{os.Executable, mcpArguments(dir, "", &app.Folder{})}}
	for range 2 {
		reply := check(s.createCase(t.Context(), evidence.Caller{}, createRequest{"one key"}))(t)
		if want := (controls.Summary{Total: 31, Valid: 30, Normal: 21, Review: 9, Error: 1}); reply.Row.ChangeID != "CHG-2608-031" || reply.Summary != want {
			t.Errorf("got %+v", reply)
		}
	}
	s.mcp.args = append(s.mcp.args, "--no-such-flag")
	if _, err := s.createCase(t.Context(), evidence.Caller{}, createRequest{}); !errors.Is(err, errConnection) || !strings.Contains(err.Error(), "no-such-flag") {
		t.Errorf("a server that exits: got %v", err)
	}
}

func TestEveryPhraseIsInBothLanguages(t *testing.T) {
	values := func(phrase string) (names []string) {
		for _, match := range regexp.MustCompile(`\{(\w+)`).FindAllStringSubmatch(phrase, -1) {
			names = append(names, match[1])
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	defined := map[string]bool{}
	words := string(check(assets.ReadFile("assets/words.js"))(t))
	for _, entry := range regexp.MustCompile(`(?m)^  "(.+?)": \["(.+)", "(.+)"\],\r?$`).FindAllStringSubmatch(words, -1) {
		if defined[entry[1]] || !slices.Equal(values(entry[2]), values(entry[3])) {
			t.Errorf("%s is repeated, or its two phrases take different values", entry[1])
		}
		defined[entry[1]] = true
	}
	for _, name := range check(fs.Glob(assets, "assets/*.js"))(t) {
		for _, use := range regexp.MustCompile(`\bt\("([^"]+)"`).FindAllSubmatch(check(assets.ReadFile(name))(t), -1) {
			if !defined[string(use[1])] {
				t.Errorf("%s uses %s, which words.js lacks", name, use[1])
			}
		}
	}
}
