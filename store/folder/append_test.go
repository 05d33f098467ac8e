package folder_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/korean"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

func add(ctx context.Context, source *folder.Source, change controls.Change) error {
	return source.Append(ctx, func(context.Context) (controls.Change, error) { return change, nil })
}

// addNext appends a change whose id follows from the number of rows, and returns that id.
func addNext(ctx context.Context, source *folder.Source, reason string) (id string, err error) {
	err = source.Append(ctx, func(ctx context.Context) (controls.Change, error) {
		export, err := source.Open(ctx)
		if err != nil {
			return controls.Change{}, err
		}
		count := 0
		err = export.Changes.Scan(ctx, 0, func(batch []controls.Change) error { count += len(batch); return nil }, nil)
		at, _ := controls.ParseTime("2026-08-03 10:00:00", nil)
		id = fmt.Sprintf("C%d", count+1)
		return controls.Change{ID: id, VendorID: "V1", ChangedAt: at, NewAccount: "220-222-2222", Reason: reason, Origin: "end"}, err
	})
	return id, err
}

func TestAppendToEverySpelling(t *testing.T) {
	for _, s := range csvSpellings(t) {
		t.Run(s.name, func(t *testing.T) {
			contents := s.of(t, clean(t))
			source, dir := sourceOf(t, contents)
			want := loaded(t, source).Changes
			population, err := controls.Test(t.Context(), source, controls.Options{})
			must(t, err)
			for i, at := range []string{"2026-08-02 15:04:05", "2026-09-01", "2026-09-01 00:07"} {
				change := controls.Change{
					ID: fmt.Sprint("N", i), VendorID: "V1", RequestedBy: "U1", RequestedAt: when(t, "2026-08-01 09:00:00"), ChangedBy: "U2", ChangedAt: when(t, at),
					OldAccount: "110-111-9999", NewAccount: "0012345", NewBank: "004", Reason: "=SUM(1;2), \"이전\"\t|\nsecond line", Origin: "synthetic",
				}
				must(t, add(t.Context(), source, change))
				want = append(want, change)
				population, err = controls.Test(t.Context(), source, controls.Options{Previous: population})
				must(t, err)
			}
			if !strings.HasPrefix(contentOf(t, dir, logName), contents[logName]) {
				t.Error("an existing byte changed")
			}
			fresh := sourceAt(t, dir)
			same(t, want, loaded(t, fresh).Changes, anywhere)
			same(t, loaded(t, fresh), loaded(t, source))
			same(t, open(t, fresh).Changes.Info(), open(t, source).Changes.Info())
			same(t, verdicts(t, fresh), verdictsOf(t, population))
		})
	}
}

func TestAppendWritesAsTheFileDoes(t *testing.T) {
	change := controls.Change{ID: "N", VendorID: "=V1", ChangedAt: when(t, "2026-08-03 14:05:00"), NewAccount: "012"}
	for log, want := range map[string]string{
		"new_account;x;변경일시;vendor_id;change_id\r\n1;;2026. 8. 23. 오전 9:00:00;V;C": "\r\n012;;2026. 8. 3. 오후 2:05:00;'=V1;N\r\n",
		logAt("8/23/2026 9:00:00 am"): "N,'=V1,8/3/2026 2:05:00 pm,012\n",
		logAt("23.08.2026 09:00:00"):  "N,'=V1,03.08.2026 14:05:00,012\n",
		logAt():                       "N,'=V1,2026-08-03 14:05:00,012\n",
		logAt("08/08/2026 09:00:00"):  "N,'=V1,2026-08-03 14:05:00,012\n", // the file does not show its order
	} {
		source, dir := sourceOf(t, files{logName: log})
		must(t, add(t.Context(), source, change))
		same(t, log+want, contentOf(t, dir, logName))
	}
}

func TestAppendLeavesNoColumnAmbiguous(t *testing.T) {
	source, _ := sourceOf(t, files{logName: "change_id,vendor_id,requested_at,changed_at,new_account\nC1,V1,,8/23/2026,1\nC2,V1,,8/3/2026,1\n"})
	change := controls.Change{ID: "N", VendorID: "V1", RequestedAt: when(t, "2026-08-01"), ChangedAt: when(t, "2026-08-02"), NewAccount: "2"}
	must(t, add(t.Context(), source, change))
	same(t, change, loaded(t, source).Changes[2], anywhere)
}

func TestAppendKeepsTheMomentInAnyZone(t *testing.T) {
	for _, c := range []struct{ settings, existing, at, want string }{
		{seoul, "2026-08-01 10:00:00", "2026-08-03T16:00:00Z", "2026-08-04 01:00:00"},
		{seoul + `vendor_changes.timezone = "UTC"`, "2026-08-01 10:00:00", "2026-08-04T01:00:00+09:00", "2026-08-03 16:00:00"},
		{"", "2026-08-01T10:00:00Z", "2026-08-04T01:00:00+09:00", "2026-08-04T01:00:00+09:00"},
	} {
		source, dir := sourceOf(t, files{logName: logAt(c.existing), "tieout.toml": c.settings})
		must(t, add(t.Context(), source, controls.Change{ID: "N", VendorID: "V1", ChangedAt: when(t, c.at), NewAccount: "2"}))
		same(t, logAt(c.existing)+"N,V1,"+c.want+",2\n", contentOf(t, dir, logName))
	}
}

func TestAppendRefusesAndWritesNothing(t *testing.T) {
	change := controls.Change{ID: "N", VendorID: "V1", ChangedAt: when(t, "2026-08-03 10:00:00"), NewAccount: "2", Reason: "😀", Origin: "synthetic"}
	for want, contents := range map[string]files{
		"which is a workbook: save the change log as CSV": {"vendor_changes.xlsx": bookOf(t, sheet{"Log", [][]any{{"vendor_id", "changed_at", "new_account"}}})},
		"which is a field-level log":                      {logName: businessCentral},
		"whose columns are mapped in tieout.toml":         {logName: logHeader, "tieout.toml": `vendor_changes.columns.reason = "origin"`},
		"it has no column for the change's origin":        {logName: strings.Replace(logHeader, ",origin", "", 1)},
		"a character that cp949 cannot hold":              {logName: encoded(t, korean.EUCKR, logHeader+logRow2), "tieout.toml": `encoding = "cp949"`},
		"vendor_changes.csv:2: broken quoting":            {logName: logHeader + `C1,"V1`},
		`add a line such as timezone = "Asia/Seoul"`:      {logName: logHeader + strings.Replace(logRow, ":00,", ":00Z,", 1)},
	} {
		source, dir := sourceOf(t, contents)
		mentions(t, add(t.Context(), source, change), want)
		same(t, contents, filesIn(t, dir))
	}
	change.ChangedAt = when(t, "2026-08-03T10:00:00+09:00")
	source, _ := sourceOf(t, paying("KRW", "1")) // an offset in the log would stop every later run
	mentions(t, add(t.Context(), source, change), `add a line such as timezone = "Asia/Seoul"`)

	source, dir := sourceOf(t, files{logName: logHeader})
	declined := errors.New("declined")
	if err := source.Append(t.Context(), func(context.Context) (controls.Change, error) { return change, declined }); !errors.Is(err, declined) {
		t.Errorf("got %v, want the caller's own error", err)
	}
	same(t, logHeader, contentOf(t, dir, logName))
}

// checkSequence fails unless the log is C1, C2 and so on, each row whole.
func checkSequence(t testing.TB, source *folder.Source) (count int) {
	t.Helper()
	changes := loaded(t, source).Changes
	for i, c := range changes {
		if c.ID != fmt.Sprint("C", i+1) || c.Origin != "end" || c.Faults != nil {
			t.Fatalf("row %d is %s, with origin %q and faults %v", i+1, c.ID, c.Origin, c.Faults)
		}
	}
	return len(changes)
}

func TestReadersSeeOnlyWholeRowsWhileGoroutinesAppend(t *testing.T) {
	shared, dir := sourceOf(t, files{logName: logHeader})
	var writers sync.WaitGroup
	for _, source := range []*folder.Source{shared, shared, sourceAt(t, dir)} {
		writers.Go(func() {
			for range 10 {
				if _, err := addNext(t.Context(), source, strings.Repeat("x", 10_000)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for _, reader := range []*folder.Source{shared, sourceAt(t, dir)} {
		for range 15 {
			checkSequence(t, reader)
		}
	}
	writers.Wait()
	same(t, 30, checkSequence(t, shared))
}

// interrupt leaves the folder as a crash would, after so many bytes of the row.
func interrupt(t testing.TB, dir, log, row string, written int) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(dir, ".tieout"), 0o700))
	note := asJSON(t, struct {
		File   string
		Offset int
		Bytes  []byte
	}{logName, len(log), []byte(row)})
	write(t, dir, files{logName: log + row[:written], filepath.Join(".tieout", "append.pending"): note})
}

func TestACrashAtEveryByteOfARow(t *testing.T) {
	const first, second = "C1,V1,,,2026-08-03,,1,,end", "\nC2,V1,,,2026-08-03,,1,\"이전,\n\",end\n"
	for written := range len(second) + 1 {
		dir := t.TempDir()
		interrupt(t, dir, logHeader+first, second, written)
		source := sourceAt(t, dir)
		same(t, 1+written/len(second), checkSequence(t, source))
		_, err := addNext(t.Context(), source, "")
		must(t, err)
		same(t, 2+min(written, 1), checkSequence(t, source))
		if !strings.HasPrefix(contentOf(t, dir, logName), logHeader+first+second[:written]) {
			t.Fatalf("after %d bytes, an existing byte changed", written)
		}
	}
}

func TestAHalfRowNeverBecomesData(t *testing.T) {
	const row = "C2,V1,,,2026-08-03,,220-222-2222,,end\n"
	for name, edit := range map[string]func(string) string{
		"a row typed below it": func(log string) string { return log + "\n" + logRow2 },
		"an edit above it":     func(log string) string { return strings.Replace(log, "moved", "m", 1) },
		"saved by Excel":       func(log string) string { return strings.ReplaceAll(log+",,\n", "\n", "\r\n") },
		"saved with CR":        func(log string) string { return strings.ReplaceAll(log+"\n", "\n", "\r") },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			interrupt(t, dir, logHeader+logRow, row, 27)
			write(t, dir, files{logName: edit(contentOf(t, dir, logName))})
			source := sourceAt(t, dir)
			_, err := load(t, source)
			mentions(t, err, "vendor_changes.csv:3: this is half of a row that an interrupted append left: delete the line")
			write(t, dir, files{logName: logHeader + logRow + logRow2})
			same(t, 2, len(loaded(t, source).Changes))
		})
	}
}
