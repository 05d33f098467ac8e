package install_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/toolkit"
	"github.com/tieout/tieout/mcpadapter/toolkit/install"
)

// TestMain lets the test binary stand in for a server.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
		toolkit.Add(toolkit.New(server), toolkit.Tool{Name: "noop", Description: "Does nothing."},
			func(context.Context, struct{}) (struct{}, string, error) { return struct{}{}, "", nil })
		_ = toolkit.ServeStdio(context.Background(), server, os.Stdin, os.Stdout)
	case "crash":
		fmt.Fprintln(os.Stderr, "no such folder")
		os.Exit(2)
	default:
		m.Run()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func server(arg string) install.Server {
	return install.Server{Name: "notes", Command: os.Args[0], Args: []string{arg}}
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEveryHost(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	for host, want := range map[install.Host][2]string{
		install.ClaudeCode:    {"/.mcp.json", `"mcpServers"`},
		install.Cursor:        {"/.cursor/mcp.json", `"mcpServers"`},
		install.VSCode:        {"/.vscode/mcp.json", `"servers"`},
		install.ClaudeDesktop: {"/Claude/claude_desktop_config.json", `"mcpServers"`},
	} {
		result := must(install.Install(t.Context(), host, server("serve"), install.Options{Project: home}))
		if !strings.HasPrefix(result.File, home) || !strings.HasSuffix(filepath.ToSlash(result.File), want[0]) ||
			!strings.Contains(read(result.File), want[1]) || !slices.Equal(result.Tools, []string{"noop"}) || result.Backup != "" {
			t.Errorf("%s: %+v", host, result)
		}
	}
}

func TestBackupLinkAndRepeat(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link needs a privilege")
	}
	const old = `{"mcpServers":{"notes":{"command":"old","env":{"KEY":"secret"}}}}`
	options, target := install.Options{Project: t.TempDir(), SkipCheck: true}, filepath.Join(t.TempDir(), "dotfile")
	write(t, target, old)
	if err := os.Symlink(target, filepath.Join(options.Project, ".mcp.json")); err != nil {
		t.Fatal(err)
	}
	result := must(install.Install(t.Context(), install.ClaudeCode, server("serve"), options))
	if now := read(target); read(result.Backup) != old || !strings.Contains(now, `"KEY":"secret"`) || !strings.Contains(now, `["serve"]`) ||
		must(os.Stat(target)).Mode().Perm() != 0o600 || strings.Contains(string(result.Entry), "secret") {
		t.Errorf("%+v left %s", result, now)
	}
	if again := must(install.Install(t.Context(), install.ClaudeCode, server("serve"), options)); again.Changed || again.Backup != "" {
		t.Errorf("a repeat gave %+v", again)
	}
}

func TestNothingIsWrittenUnlessAllIsWell(t *testing.T) {
	for want, test := range map[string]struct {
		config, arg string
		dryRun      bool
	}{
		"no such folder":    {config: "{}", arg: "crash"},
		"line 1":            {config: `{"mcpServers":`, arg: "serve"},
		"must be an object": {config: `{"mcpServers":[]}`, arg: "serve"},
		"<nil>":             {config: "{}", arg: "crash", dryRun: true},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "config.json")
		write(t, path, test.config)
		_, err := install.Install(t.Context(), install.Cursor, server(test.arg), install.Options{File: path, DryRun: test.dryRun})
		if !strings.Contains(fmt.Sprint(err), want) || read(path) != test.config || len(must(os.ReadDir(dir))) != 1 {
			t.Errorf("got %v, want %s and no change", err, want)
		}
	}
}

func ExampleInstall() {
	server := install.Server{Name: "notes", Command: "notes", Args: []string{"--dir", "/srv/notes"}}
	result, err := install.Install(context.Background(), install.Cursor, server, install.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("added to", result.File)
}
