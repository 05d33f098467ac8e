package sample

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/store/demo"
)

func run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = (&app.App{Out: &out, Err: &errs}).Run(t.Context(), append([]string{"sample"}, args...), Commands)
	return out.String(), errs.String(), status
}

func runJSON[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	stdout, stderr, status := run(t, append(args, "--json")...)
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || status != 0 {
		t.Fatalf("%q: status %d, %v\n%s%s", args, status, err, stdout, stderr)
	}
	return result
}

func demoFolder(t *testing.T) string {
	dir := t.TempDir()
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

type figures struct {
	Size       int     `json:"sample_size"`
	Deviations int     `json:"deviations"`
	UpperLimit float64 `json:"upper_limit"`
}

func TestPlanAndEvaluate(t *testing.T) {
	for line, want := range map[string]figures{
		"plan --distribution binomial --confidence 0.95 --tolerable 0.05 --expected 0.01": {Size: 93},
		"plan --tolerable 5%":                                       {Size: 59},
		"plan --distribution Poisson --tolerable 0.05":              {Size: 60},
		"plan --tolerable 0.05 --population 20":                     {Size: 19},
		"evaluate --distribution binomial --size 59 --deviations 0": {Size: 59, UpperLimit: 1 - math.Pow(0.05, 1.0/59)},
		"evaluate --distribution poisson --size 60 --deviations 0":  {Size: 60, UpperLimit: -math.Log(0.05) / 60},
		"evaluate --size 20 --deviations 3 --population 20":         {20, 3, 0.15},
		"evaluate --confidence 90% --size 1 --deviations 0":         {Size: 1, UpperLimit: 0.9},
	} {
		got := runJSON[figures](t, strings.Fields(line)...)
		if got.Size != want.Size || got.Deviations != want.Deviations || math.Abs(got.UpperLimit-want.UpperLimit) > 1e-9 {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

func TestBadUsageNamesTheFix(t *testing.T) {
	dir := demoFolder(t)
	for line, says := range map[string]string{
		"":                                      "plan, draw, list or evaluate",
		"guess":                                 "unknown command",
		"plan":                                  "--tolerable is missing",
		"plan --tolerable 5":                    "0.05 or 5%",
		"plan --tolerable 0.05 --expected 0.05": "must be below the tolerable rate",
		"plan --tolerable 0.05 --distribution hypergeometric": "needs the population size",
		"evaluate --size 10": "--deviations is missing",
		"evaluate --size 12 --deviations 8 --method targeted": "cannot be projected",
		"evaluate DIR --draw select_day2_samples":             "cannot be projected",
		"evaluate DIR --size 5 --deviations 0":                "add --draw",
		"evaluate DIR --draw x --deviations 0":                "--deviating",
		"evaluate DIR --draw x --confidence 0":                "above 0",
		"draw DIR --size 5":                                   "--seed is missing",
		"draw DIR --size 30 --seed s":                         "at most 29",
		"list DIR --draw nothing":                             "no draw",
	} {
		args := strings.Fields(line)
		if len(args) > 1 && args[1] == "DIR" {
			args[1] = dir
		}
		if stdout, stderr, status := run(t, args...); status != 2 || stdout != "" || !strings.Contains(stderr, says) {
			t.Errorf("%q: status %d, stdout %q, stderr %q; want 2 and %q", line, status, stdout, stderr, says)
		}
	}
}

func TestDrawListEvaluate(t *testing.T) {
	dir := demoFolder(t)
	if stdout, _, _ := run(t, "list", dir); !strings.Contains(stdout, "No sample has been drawn") {
		t.Errorf("before any draw: %q", stdout)
	}
	draw := runJSON[wholeDraw](t, "draw", "--size", "29", dir, "--seed", "a\x1b[2Jb", "--as", "U701")
	if len(draw.Rows) != 29 || draw.DrawnBy != "U701" || len(draw.Excluded) != 1 || draw.Excluded[0].ChangeID != "CHG-2608-030" {
		t.Errorf("got %+v", draw)
	}
	if diff := cmp.Diff(draw, runJSON[wholeDraw](t, "list", dir, "--draw", draw.ID)); diff != "" {
		t.Errorf("the stored draw (-drawn +listed):\n%s", diff)
	}
	if stdout, stderr, _ := run(t, "draw", dir, "--size", "4", "--seed", "s", "--method", "monetary-unit"); !strings.Contains(stdout, "HITS") || !strings.Contains(stdout, "input error") {
		t.Errorf("a monetary-unit draw printed:\n%s%s", stdout, stderr)
	}
	if listed := runJSON[map[string][]evidence.Draw](t, "list", dir)["draws"]; len(listed) != 2 || listed[0].ID != draw.ID {
		t.Errorf("listed %+v", listed)
	}
	if stdout, _, _ := run(t, "list", dir); !strings.Contains(stdout, draw.ID) || strings.Contains(stdout, "\x1b") {
		t.Errorf("the list printed %q", stdout)
	}
	for flag, deviations := range map[string]int{"--confidence=0.95": 8, "--deviating=": 0, "--deviating=CHG-2608-023, CHG-2608-001,": 2} {
		want := figures{29, deviations, float64(deviations) / 29}
		if got := runJSON[figures](t, "evaluate", dir, "--draw", draw.ID, flag); got != want {
			t.Errorf("%s: got %+v, want %+v", flag, got, want)
		}
	}
}

func TestTheManualsShellRecipeGivesTheSameDraw(t *testing.T) {
	for _, tool := range []string{"sh", "sha256sum"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("TIEOUT_TEST_ALL") != "1" {
			t.Skip("the recipe needs " + tool)
		}
	}
	manual, err := os.ReadFile(filepath.FromSlash("../../../../docs/sampling.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "## Re-perform a random draw")
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		script += block[1]
	}
	dir := demoFolder(t)
	draw := runJSON[wholeDraw](t, "draw", dir, "--size", "5", "--seed", "August close")
	want := draw.PopulationHash + "\n"
	for _, row := range draw.Rows {
		want += row.ChangeID + "\n"
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Dir = dir
	if got, err := shell.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("the recipe printed (%v):\n%s\nwant:\n%s", err, got, want)
	}
}
