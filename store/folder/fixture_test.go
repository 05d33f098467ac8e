package folder_test

import (
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"

	"github.com/tieout/tieout/controls"
)

// grid is a file's rows, the header first.
type grid [][]string

func filesIn(t testing.TB, dir string) files {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	contents := files{}
	for _, entry := range entries {
		if !entry.IsDir() {
			contents[entry.Name()] = contentOf(t, dir, entry.Name())
		}
	}
	return contents
}

// clean is a folder with a case of most kinds, in the documented spelling.
func clean(t testing.TB) files { return filesIn(t, filepath.Join("testdata", "clean")) }

func (f files) with(others files) files {
	joined := maps.Clone(f)
	maps.Copy(joined, others)
	return joined
}

// respelled rewrites every CSV file.
func (f files) respelled(t testing.TB, spell func(grid) string) files {
	t.Helper()
	out := maps.Clone(f)
	for name, text := range f {
		if filepath.Ext(name) == ".csv" {
			rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
			must(t, err)
			out[name] = spell(rows)
		}
	}
	return out
}

func (g grid) joined(separator rune) string {
	var out strings.Builder
	writer := csv.NewWriter(&out)
	writer.Comma = separator
	_ = writer.WriteAll(g) // a builder cannot fail
	return out.String()
}

func (g grid) csv() string { return g.joined(',') }

func (g grid) rows(edit func(i int, row []string) []string) (out grid) {
	for i, row := range g {
		out = append(out, edit(i, slices.Clone(row)))
	}
	return out
}

// cells edits the cells below the header that are not blank.
func (g grid) cells(edit func(column, text string) string) grid {
	return g.rows(func(i int, row []string) []string {
		for at, text := range row {
			if i > 0 && text != "" {
				row[at] = edit(g[0][at], text)
			}
		}
		return row
	})
}

func (g grid) headers(edit func(string) string) grid {
	return g.rows(func(i int, row []string) []string {
		for at := 0; i == 0 && at < len(row); at++ {
			row[at] = edit(row[at])
		}
		return row
	})
}

// times rewrites dates and times in two layouts. 오후 in a layout stands for either half of the day.
func (g grid) times(date, clock string) grid {
	return g.cells(func(_, text string) string {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return day.Format(date)
		}
		moment, err := time.Parse(time.DateTime, text)
		if err != nil {
			return text
		} else if !strings.Contains(clock, "오후") {
			return moment.Format(date + clock)
		}
		return strings.NewReplacer("AM", "오전", "PM", "오후").Replace(moment.Format(date + strings.Replace(clock, "오후", "PM", 1)))
	})
}

// wrapped writes each cell between two texts, quoting those that need it first.
func (g grid) wrapped(before, after string) string {
	var out strings.Builder
	for _, row := range g {
		for at, text := range row {
			if at > 0 {
				out.WriteByte(',')
			}
			out.WriteString(before + strings.TrimSuffix(grid{{text}}.csv(), "\n") + after)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func encoded(t testing.TB, in encoding.Encoding, text string) string {
	t.Helper()
	out, err := in.NewEncoder().String(text)
	must(t, err)
	return out
}

// verdicts gives a line for each change: its id, status, four results and signals.
func verdicts(t testing.TB, source controls.Source) []string {
	t.Helper()
	population, err := controls.Test(t.Context(), source, controls.Options{})
	must(t, err)
	return verdictsOf(t, population)
}

func verdictsOf(t testing.TB, population *controls.Population) (lines []string) {
	t.Helper()
	view := population.View(controls.English)
	defer view.Close()
	for position := range population.Summary().Total {
		row, err := view.Row(position)
		must(t, err)
		parts := []string{row.ChangeID, string(row.Status)}
		for _, rule := range slices.Sorted(maps.Keys(row.Rules)) {
			parts = append(parts, string(row.Rules[rule]))
		}
		lines = append(lines, strings.Join(append(parts, row.Signals...), " "))
	}
	return lines
}

// readsAs checks that a folder gives the records and the verdicts of another.
func readsAs(t *testing.T, want, got files) {
	t.Helper()
	wanted, _ := sourceOf(t, want)
	source, _ := sourceOf(t, got)
	same(t, loaded(t, wanted), loaded(t, source), anywhere)
	same(t, verdicts(t, wanted), verdicts(t, source))
}

// refusal is the message with which testing a folder stops.
func refusal(t testing.TB, contents files) string {
	t.Helper()
	source, dir := sourceOf(t, contents)
	_, err := controls.Test(t.Context(), source, controls.Options{})
	if err == nil {
		t.Fatal("the folder was read without an error")
	}
	return strings.NewReplacer(dir+string(filepath.Separator), "DIR/", dir, "DIR").Replace(err.Error())
}
