package postgres_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
	"github.com/tieout/tieout/store/postgres"
	"github.com/tieout/tieout/store/postgres/postgrestest"
	"github.com/tieout/tieout/store/storetest"
)

func openSource(t testing.TB, url, dir string) *postgres.Source {
	t.Helper()
	source, err := postgres.NewSource(url, dir, folder.Options{State: t.TempDir()})
	must(t, err)
	t.Cleanup(source.Close)
	return source
}

// importer keeps a schema equal to a folder of CSV files, in columns of text.
type importer struct {
	conn *pgx.Conn
	// asViews puts the rows in tables of other names, behind views.
	asViews bool
	headers map[string]string
}

// load edits a table in place unless its columns differ, so that only its rows show the edit.
func (i *importer) load(t *testing.T, dir string) {
	t.Helper()
	exec := func(format string, args ...any) {
		_, err := i.conn.Exec(t.Context(), fmt.Sprintf(format, args...))
		must(t, err)
	}
	for _, name := range []string{"vendor_changes", "approvals", "vendors", "vendors_opening", "evidence", "payments", "users"} {
		text, _ := os.ReadFile(filepath.Join(dir, name+".csv"))
		header, _, _ := strings.Cut(strings.ReplaceAll(string(text), "\r", ""), "\n")
		table := name
		if i.asViews {
			table = "erp_" + name
		}
		if header != i.headers[name] {
			exec("DROP TABLE IF EXISTS %s CASCADE", table)
			if header != "" {
				exec("CREATE TABLE %s (%s text)", table, strings.ReplaceAll(header, ",", " text,"))
			}
			if header != "" && i.asViews {
				exec("CREATE VIEW %s AS TABLE %s", name, table)
			}
		}
		if i.headers[name] = header; header != "" {
			exec("DELETE FROM %s", table)
			_, err := i.conn.PgConn().CopyFrom(t.Context(), bytes.NewReader(text), "COPY "+table+" FROM STDIN (FORMAT csv, HEADER)")
			must(t, err)
		}
	}
}

func test(t testing.TB, source controls.Source) *controls.Population {
	t.Helper()
	population, err := controls.Test(t.Context(), source, controls.Options{})
	must(t, err)
	return population
}

func TestSource(t *testing.T) {
	server := postgrestest.Start(t)
	for name, check := range map[string]func(*testing.T, *postgrestest.Server){
		"conforms":                      conforms,
		"gives the shared answers":      givesSharedAnswers,
		"reads column types":            readsColumnTypes,
		"takes midnight for the day":    takesMidnightForTheDay,
		"keys ignore row order":         keysIgnoreRowOrder,
		"sees edits of any kind":        seesEditsOfAnyKind,
		"loads one state":               loadsOneState,
		"errors name the cause":         errorsNameTheCause,
		"bounds and removes its copies": boundsCopies,
	} {
		t.Run(name, func(t *testing.T) { check(t, server) })
	}
}

func conforms(t *testing.T, server *postgrestest.Server) {
	for name, asViews := range map[string]bool{"tables": false, "views": true} {
		t.Run(name, func(t *testing.T) {
			storetest.Source(t, func(t *testing.T, data controls.Data) (controls.Source, func(controls.Data)) {
				url, dir := server.NewSchema(t), t.TempDir()
				tables := importer{connect(t, url), asViews, map[string]string{}}
				replace := func(data controls.Data) {
					storetest.WriteFolder(t, dir, data)
					tables.load(t, dir)
				}
				replace(data)
				return openSource(t, url, dir), replace
			})
		})
	}
}

func givesSharedAnswers(t *testing.T, server *postgrestest.Server) {
	const cases = "../../../shared/cases"
	text, err := os.ReadFile(cases + "/expected.csv")
	if err != nil && os.Getenv("TIEOUT_TEST_ALL") != "1" {
		t.Skip("the shared cases are absent")
	}
	must(t, err)
	expected, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	must(t, err)
	want, got := map[string]bool{}, map[string]bool{}
	for _, row := range expected[1:] {
		want[strings.Join(row[:6], " ")] = true
	}

	url := server.NewSchema(t)
	(&importer{conn: connect(t, url), headers: map[string]string{}}).load(t, cases+"/exports")
	population := test(t, openSource(t, url, cases+"/exports"))
	view := population.View(controls.English)
	defer view.Close()
	for i := range population.Summary().Total {
		r, err := view.Row(i)
		must(t, err)
		got[fmt.Sprintf("%s %s %s %s %s %s", r.ChangeID, r.Status, r.Rules["R-01"], r.Rules["R-02"], r.Rules["R-03"], r.Rules["R-04"])] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
