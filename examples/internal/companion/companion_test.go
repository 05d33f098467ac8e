package companion_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/internal/companion"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func command(args ...string) *cobra.Command {
	var dir string
	cmd := companion.Command(companion.Server{
		Name: "notes",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&dir, "dir", ".", "")
			flags.StringArray("tag", nil, "")
		},
		Absolute: map[string]func(string) (string, error){"dir": filepath.Abs},
		Register: func(_ context.Context, kit *toolkit.Kit) error {
			toolkit.Add(kit, toolkit.Tool{Name: "where", Description: "Names the folder."}, func(ctx context.Context, _ struct{}) (struct{}, string, error) {
				return struct{}{}, toolkit.CallerOf(ctx).User + " in " + dir, nil
			})
			return nil
		},
	})
	cmd.SetArgs(args)
	return cmd
}

func run(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	cmd := command(args...)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(&errs)
	return cli.Run(t.Context(), cmd), out.String(), errs.String()
}

const where = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"where"}}` + "\n"

func TestStdio(t *testing.T) {
	input := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}` + "\n" + where + strings.Replace(where, "1", "2", 1)
	status, out, trace := run(t, input, "--dir", "d", "--trace", "--rate", "0.001")
	if status != 0 || !strings.Contains(out, " in d") || !strings.Contains(out, "rate_limited") || !strings.Contains(trace, `"tool":"where"`) {
		t.Errorf("status %d\n%s\n%s", status, out, trace)
	}
}

func TestHTTP(t *testing.T) {
	tokens := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(tokens, []byte("ann 0123456789abcdef"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	announcements, stderr := io.Pipe()
	cmd, status := command("--http", "--tokens", tokens, "--addr", "127.0.0.1:0"), make(chan int)
	cmd.SetErr(stderr)
	go func() { status <- cli.Run(ctx, cmd) }()
	line, _ := bufio.NewReader(announcements).ReadString('\n')
	req, err := http.NewRequest("POST", strings.TrimSpace(strings.TrimPrefix(line, "Serving MCP at")), strings.NewReader(where))
	if err != nil {
		t.Fatal(line, err)
	}
	req.Header = http.Header{"Authorization": {"Bearer 0123456789abcdef"}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	stop()
	if got := <-status; got != 0 || !strings.Contains(string(body), "ann in .") {
		t.Errorf("status %d after %s", got, body)
	}
}

func TestInstallPassesFlagsOn(t *testing.T) {
	_, out, errs := run(t, "", "install", "vscode", "--print", "--tag", "a,b", "--tag", "c", "--trace")
	var config struct {
		Servers map[string]struct {
			Command string
			Args    []string
		}
	}
	if err := json.Unmarshal([]byte(out), &config); err != nil {
		t.Fatal(err, errs)
	}
	here, _ := os.Getwd()
	if entry := config.Servers["notes"]; !filepath.IsAbs(entry.Command) || !slices.Equal(entry.Args, []string{"--dir", here, "--tag", "a,b", "--tag", "c", "--trace=true"}) {
		t.Error(out)
	}
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--http": "--tokens FILE", "--addr 127.0.0.1:0": "--addr needs --http", "--rate -1": "0 for no limit",
		"--nope": "notes --help", "install": "name a host", "install emacs": "claude-code",
	} {
		if status, out, errs := run(t, "", strings.Fields(args)...); status != 2 || out != "" || !strings.Contains(errs, want) {
			t.Errorf("%s: status %d, %q, want %q", args, status, errs, want)
		}
	}
}
