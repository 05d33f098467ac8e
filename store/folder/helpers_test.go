package folder_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

// files maps names to contents.
type files map[string]string

const (
	logName   = "vendor_changes.csv"
	logHeader = "change_id,vendor_id,requested_by,changed_by,changed_at,old_account,new_account,reason,origin\n"
	logRow    = "C1,V1,U1,U2,2026-08-03 14:05:00,110-111-1111,220-222-2222,moved,\n"
	logRow2   = "C2,V2,U1,U2,2026-08-23 09:00:00,330-333-3333,440-444-4444,이전,\n"
	seoul     = "timezone = \"Asia/Seoul\"\n"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir string, contents files) {
	t.Helper()
	for name, text := range contents {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func contentOf(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func sourceAt(t testing.TB, dir string) *folder.Source {
	t.Helper()
	source, err := folder.New(dir, folder.Options{})
	must(t, err)
	return source
}

func sourceOf(t testing.TB, contents files) (*folder.Source, string) {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, contents)
	return sourceAt(t, dir), dir
}

func open(t testing.TB, source *folder.Source) *controls.Export {
	t.Helper()
	export, err := source.Open(t.Context())
	must(t, err)
	return export
}

// scan returns a table's records, having checked that At, a second scan and the
// row counts all agree with the first scan.
func scan[R any](t testing.TB, table controls.Table[R]) ([]R, error) {
	t.Helper()
	if table == nil {
		return nil, nil
	}
	var records []R
	var first, second []string
	collect := func(into *[]string) func([]R) error {
		return func(batch []R) error {
			for _, record := range batch {
				*into = append(*into, asJSON(t, record))
			}
			return nil
		}
	}
	if err := table.Scan(t.Context(), 0, collect(&first), nil); err != nil {
		return nil, err
	}
	if err := table.Scan(t.Context(), 0, collect(&second), nil); err != nil {
		return nil, err
	}
	same(t, first, second)
	reader, err := table.Open()
	must(t, err)
	defer reader.Close()
	for position := range first {
		record, err := reader.At(position)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	for position, record := range records {
		if got := asJSON(t, record); got != first[position] {
			t.Fatalf("At(%d) = %s, but the scan gave %s", position, got, first[position])
		}
	}
	if info := table.Info(); info.Read != info.Used+info.Skipped+info.Unreadable || len(info.SHA256) != 64 {
		t.Fatalf("the rows are not accounted for: %+v", info)
	}
	return records, nil
}

func asJSON[T any](t testing.TB, value T) string {
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}

// load reads every table.
func load(t testing.TB, source *folder.Source) (data controls.Data, err error) {
	t.Helper()
	export, err := source.Open(t.Context())
	if err != nil {
		return data, err
	}
	data.Settings = export.Settings
	for _, step := range []func(){
		func() { data.Changes, err = scan(t, export.Changes) },
		func() { data.Approvals, err = scan(t, export.Approvals) },
		func() { data.Vendors, err = scan(t, export.Vendors) },
		func() { data.Opening, err = scan(t, export.Opening) },
		func() { data.Evidence, err = scan(t, export.Evidence) },
		func() { data.Payments, err = scan(t, export.Payments) },
		func() { data.Users, err = scan(t, export.Users) },
	} {
		if step(); err != nil {
			break
		}
	}
	return data, err
}

func loaded(t testing.TB, source *folder.Source) controls.Data {
	t.Helper()
	data, err := load(t, source)
	must(t, err)
	return data
}

// read loads a folder, which gets an empty change log if it has none.
func read(t testing.TB, contents files) controls.Data {
	t.Helper()
	source, _ := sourceOf(t, withLog(contents))
	return loaded(t, source)
}

func withLog(contents files) files {
	for name := range contents {
		if strings.Contains(strings.ToLower(name), "change") || strings.Contains(name, "변경") {
			return contents
		}
	}
	contents[logName] = logHeader
	return contents
}

func same[T any](t testing.TB, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var anywhere = cmpopts.IgnoreTypes(controls.SourceID{})

func mentions(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error %v does not mention %q", err, part)
		}
	}
}

func when(t testing.TB, text string) controls.Time {
	t.Helper()
	parsed, err := controls.ParseTime(text, nil)
	must(t, err)
	return parsed
}
