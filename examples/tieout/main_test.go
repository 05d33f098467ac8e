package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/mcptest"
)

// TestMain lets the test binary stand in for the built command.
func TestMain(m *testing.M) {
	if os.Getenv("TIEOUT_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

func command(t testing.TB, args ...string) *exec.Cmd {
	executable, err := os.Executable()
	must(t, err)
	cache := t.TempDir()
	c := exec.Command(executable, args...)
	c.Env = append(os.Environ(), "TIEOUT_TEST_MAIN=1", "XDG_CACHE_HOME="+cache, "HOME="+cache, "LocalAppData="+cache, "GORACE=atexit_sleep_ms=0")
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tieout runs the command, and fails the test unless it exits with status.
func tieout(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	c := command(t, args...)
	c.Stdout, c.Stderr = &out, &errs
	if err := c.Run(); c.ProcessState.ExitCode() != status {
		t.Fatalf("tieout %q: want status %d, got %v\n%s%s", args, status, err, &out, &errs)
	}
	return out.String(), errs.String()
}

func decode[T any](t *testing.T, status int, args ...string) (value T) {
	t.Helper()
	stdout, _ := tieout(t, status, append(args, "--json")...)
	must(t, json.Unmarshal([]byte(stdout), &value))
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func newDemo(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "8월 demo")
	tieout(t, 0, "demo", dir)
	return dir
}

func rewrite(t *testing.T, path string, edit func(string) string) (restore func()) {
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(edit(string(text))), 0o600))
	return func() { must(t, os.WriteFile(path, text, 0o600)) }
}

func connect(t *testing.T, args ...string) *mcp.ClientSession {
	transport := &mcp.CommandTransport{Command: command(t, append([]string{"mcp"}, args...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

type runResult struct {
	RunID    string `json:"test_run_id"`
	Summary  controls.Summary
	Unlogged []controls.Unlogged `json:"unlogged_changes"`
	Sources  []controls.TableInfo
	Rows     []controls.Row
}

func TestRunWithNoFolderTestsTheDemo(t *testing.T) {
	stdout, stderr := tieout(t, 0, "run")
	contains(t, stderr, "demo folder")
	contains(t, stdout, "Total 30, valid 29: normal 21, review 8, error 1", "CHG-2608-023  vendor_changes.csv:24", "184,800,000 KRW", "vendor_id is blank")
	stdout, _ = tieout(t, 0, "run", "--lang", "ko")
	contains(t, stdout, "정상 21건")
}

func TestRunAsJSON(t *testing.T) {
	dir := newDemo(t)
	first := decode[runResult](t, 1, "run", "--fail-on", "review", dir)
	if first.Summary != (controls.Summary{Total: 30, Valid: 29, Normal: 21, Review: 8, Error: 1}) || len(first.Rows) != 30 || len(first.Sources) != 7 || first.Unlogged == nil {
		t.Errorf("got %+v", first)
	}
	if again := decode[runResult](t, 0, "run", newDemo(t)); again.RunID != first.RunID {
		t.Errorf("the same inputs gave %s and %s", first.RunID, again.RunID)
	}
	rewrite(t, filepath.Join(dir, "vendors.csv"), func(text string) string { return text + "V9999,\x1b[2J유령,active,004,111-222-333444,\n" })
	if edited := decode[runResult](t, 0, "run", dir); edited.RunID == first.RunID || len(edited.Unlogged) != 1 || edited.Unlogged[0].Account != "****3444" {
		t.Errorf("got %+v", edited)
	}
	if stdout, _ := tieout(t, 0, "run", dir); strings.Contains(stdout, "\x1b") || strings.Index(stdout, "V9999") > strings.Index(stdout, "Summary") {
		t.Errorf("got %q", stdout)
	}
}

func TestBadUsage(t *testing.T) {
	dir := newDemo(t)
	for want, args := range map[string][]string{
		"not empty": {"demo", dir}, "absent": {"run", filepath.Join(dir, "absent")}, "vendor_changes": {"run", t.TempDir()},
		"review or error": {"run", dir, "--fail-on", "x"}, "--help": {"run", "--jsn"}, "toolset": {"mcp", dir, "--toolsets", "x"},
		"blank": {"run", dir, "--ledger", ""}, "--rate": {"mcp", dir, "--rate", "-1"}, "unknown command": {"rum"}, "cursor": {"install", "emacs", dir},
		"argument is blank": {"run", ""}, "--head is blank": {"verify", dir, "--head", ""}, "CHANGE_ID comes after DIR": {"review", dir, "--as", "U701"},
	} {
		stdout, stderr := tieout(t, 2, args...)
		if contains(t, stderr, want); stdout != "" {
			t.Errorf("%q printed %q", args, stdout)
		}
	}
}

func TestEveryCommandHasHelpAndIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	must(t, err)
	help, _ := tieout(t, 0, "--help")
	names := regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(help, -1)
	if len(names) < 14 {
		t.Errorf("the help lists too few commands:\n%s", help)
	}
	for _, name := range names {
		stdout, _ := tieout(t, 0, name[1], "--help")
		if contains(t, stdout, "Usage:"); name[1] != "help" && !bytes.Contains(manual, []byte("`"+name[1]+" ")) {
			t.Errorf("docs/command.md lacks %s", name[1])
		}
	}
}

func TestProcessesShareOneFolder(t *testing.T) {
	dir := newDemo(t)
	const servers, each = 3, 5
	var group sync.WaitGroup
	for range servers {
		session := connect(t, dir)
		group.Go(func() {
			for range each {
				mcptest.Call(t, session, "create_control_population", nil).Want(`{"status": "success"}`)
				mcptest.Call(t, session, "get_case_evidence", mcptest.Args{"change_id": "CHG-2608-023", "requester_user_id": "U701"}).Want(`{"status": "success"}`)
			}
		})
	}
	for range 3 {
		if during := decode[runResult](t, 0, "run", dir); during.Summary.Error != 1 {
			t.Errorf("during the appends: %+v", during.Summary)
		}
	}
	group.Wait()
	after := decode[runResult](t, 0, "run", dir)
	for i, row := range after.Rows {
		if want := fmt.Sprintf("CHG-2608-%03d", i+1); row.ChangeID != want {
			t.Fatalf("row %d is %s, want %s", i, row.ChangeID, want)
		}
	}
	reads := 0
	for _, line := range decode[struct{ Entries []evidence.LogLine }](t, 0, "log", dir).Entries {
		if line.Kind == "read" && line.SelfDeclared {
			reads++
		}
	}
	if len(after.Rows) != 30+servers*each || reads != servers*each {
		t.Errorf("%d rows and %d logged reads", len(after.Rows), reads)
	}
	tieout(t, 0, "verify", dir)
}

func TestTheServerRecoversWhenAFileIsMended(t *testing.T) {
	dir := newDemo(t)
	session := connect(t, dir, "--as", "U701")
	open := func() mcptest.Reply {
		return mcptest.Call(t, session, "get_case_evidence", mcptest.Args{"change_id": "CHG-2608-001", "requester_user_id": "U701"})
	}
	open().Want(`{"row": {"status": "normal"}}`)
	for _, c := range []struct {
		file, want string
		edit       func(string) string
	}{
		{"approvals.csv", "decided_at", func(text string) string { return strings.Replace(text, "decided_at", "x", 1) }},
		{"vendor_changes.csv", "vendor_changes.csv:32", func(text string) string { return text + "CHG-9,\"V1\n" }},
		{"tieout.toml", "practice", func(text string) string { return text + "practice = true\n" }},
		{".tieout/ledger.db", "ledger.db", func(text string) string { return text[:9000] }},
	} {
		restore := rewrite(t, filepath.Join(dir, c.file), c.edit)
		reply := open()
		reply.Want(`{"status": "unavailable"}`)
		contains(t, reply.Message, c.want)
		restore()
		open().Want(`{"row": {"status": "normal"}}`)
	}
	rewrite(t, filepath.Join(dir, "approvals.csv"), func(text string) string { return strings.Replace(text, "approved", "rejected", 1) })
	open().Want(`{"row": {"status": "review"}}`)
}

func TestTheLogShowsRefusalsAndFullAccountNumbers(t *testing.T) {
	dir := newDemo(t)
	rewrite(t, filepath.Join(dir, "tieout.toml"), func(text string) string { return strings.Replace(text, "training = true", "", 1) })
	session := connect(t, dir, "--as", "U601")
	mcptest.Call(t, session, "get_case_evidence", mcptest.Args{"change_id": "CHG-2608-001", "requester_user_id": "U601", "cursor": "stale"}).Want(`{"status": "permission_denied"}`)
	mcptest.Call(t, session, "create_control_population", nil).Want(`{"status": "permission_denied"}`)
	tieout(t, 0, "export", dir, "--as", "U701", "--full-accounts", "--out", filepath.Join(t.TempDir(), "paper.json"))
	stdout, _ := tieout(t, 0, "log", dir)
	contains(t, stdout, "U601     case CHG-2608-001", "U601     create", "paper.json; by command; full account numbers")
}

func TestVerify(t *testing.T) {
	dir := newDemo(t)
	tieout(t, 0, "run", dir)
	head := decode[evidence.Head](t, 0, "verify", dir)
	stdout, _ := tieout(t, 0, "verify", "--head", head.Hash, dir)
	contains(t, stdout, head.Hash)
	tieout(t, 1, "verify", dir, "--head", strings.Repeat("0", 64))
	rewrite(t, filepath.Join(dir, ".tieout", "ledger.db"), func(text string) string { return strings.ReplaceAll(text, `"review":8`, `"review":0`) })
	contains(t, decode[struct{ Problem string }](t, 1, "verify", dir).Problem, "entry 1 was altered")
}

func TestInstall(t *testing.T) {
	dir, project := newDemo(t), t.TempDir()
	tieout(t, 0, "install", "cursor", dir, "--project", project, "--as", "U701", "--toolsets", "core,papers")
	text, err := os.ReadFile(filepath.Join(project, ".cursor", "mcp.json"))
	must(t, err)
	var config struct {
		MCPServers map[string]struct{ Args []string }
	}
	must(t, json.Unmarshal(text, &config))
	if diff := cmp.Diff([]string{"mcp", dir, "--as", "U701", "--toolsets", "core,papers"}, config.MCPServers["mock-erp"].Args); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(filepath.Join(dir, ".tieout", "ledger.db")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("installing touched the ledger: %v", err)
	}
}
