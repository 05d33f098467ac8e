package web

import (
	"bufio"
	"context"
	"io"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/examples/tieout/internal/audit"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

// TestMain is also "tieout mcp", as the page starts its own executable.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "mcp" {
		a := &app.App{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
		os.Exit(a.Run(context.Background(), os.Args[1:], audit.Commands))
	}
	status := m.Run()
	stopBrowser()
	os.Exit(status)
}

const (
	auditor = controlstest.Auditor
	partner = "partner"
	reader  = "reader"
)

// site is the page over data in memory.
type site struct {
	*server
	source *controlstest.Source
	origin string
	stop   func()
}

func (s site) address() string { return s.origin + "/?token=" + s.token }

func openService(t *testing.T, dir string, options ...store.Option) *evidence.Service {
	t.Helper()
	service, err := store.Open(dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Close() })
	return service
}

func newSite(t *testing.T, user string, data controls.Data) site {
	data.Settings.Reviewers, data.Settings.Readers = []string{partner}, []string{reader}
	source := controlstest.NewSource(data)
	s := serveSite(t, &server{service: openService(t, t.TempDir(), store.WithSource(source)), user: user})
	s.source = source
	return s
}

func serveSite(t *testing.T, s *server) site {
	s.token, s.folder, s.host = "launch-token", "2026-08", loopback
	listening := httptest.NewServer(s.handler())
	t.Cleanup(listening.Close)
	return site{server: s, origin: listening.URL, stop: listening.Close}
}

// unapproved is one change that needs review.
func unapproved() controls.Data {
	data := controlstest.Clean()
	data.Approvals = []controls.Approval{}
	return data
}

func demoFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir() + "/demo"
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// launch runs "tieout web" until the test ends. It returns the printed address
// and what went to stderr before it.
func launch(t *testing.T, args ...string) (address, notes string) {
	t.Helper()
	stdout, out := io.Pipe()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		status <- (&app.App{Out: out, Err: &stderr}).Run(t.Context(), append([]string{"web"}, args...), Commands)
		out.Close()
	}()
	t.Cleanup(func() {
		if got := <-status; got != 0 {
			t.Errorf("tieout web ended with status %d: %s", got, stderr.String())
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.FailNow()
	}
	return strings.TrimSpace(address), stderr.String()
}

func check[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
