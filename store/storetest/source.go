package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

// Source checks a [controls.Source]. Each subtest calls open for a new source that
// holds data, and a function that replaces all that it holds. A nil table is
// absent, and so is a column named in Without. [WriteFolder] can help to store them.
func Source(t *testing.T, open func(t *testing.T, data controls.Data) (source controls.Source, replace func(controls.Data))) {
	t.Helper()
	for _, check := range []struct {
		name string
		run  func(*testing.T, controls.Source, func(controls.Data))
	}{
		{"delivers every record", deliversEveryRecord},
		{"tells absent from empty", tellsAbsentFromEmpty},
		{"sees every edit", seesEveryEdit},
		{"never mixes two states", neverMixes},
		{"stops a scan", stopsScan},
		{"ignores row order", ignoresRowOrder},
		{"serves many at once", servesMany},
	} {
		t.Run(check.name, func(t *testing.T) {
			source, replace := open(t, sample())
			check.run(t, source, replace)
		})
	}
}

func clean() controls.Data {
	data := controlstest.Clean()
	data.Settings.Timezone = "UTC"
	return data
}

// sample has every table, awkward text, repeated and blank ids, and more payments than a batch.
func sample() controls.Data {
	data := clean()
	data.Opening = []controls.VendorAccount{{VendorID: controlstest.VendorID, Account: controlstest.OldAccount}}
	for i, id := range []string{"CHG-2", "CHG-2", "", "17"} {
		data.Changes = append(data.Changes, controls.Change{ID: id, VendorID: "V2", ChangedAt: controlstest.At("2026-08-12"),
			NewAccount: fmt.Sprint("004-000-33333", i), Reason: "\"계좌\" 변경,\n'second' line \\ 100%"})
	}
	data.Vendors = append(data.Vendors,
		controls.VendorAccount{VendorID: "V2", Name: "(주)가온", Bank: "004", Account: "004-000-333330"},
		controls.VendorAccount{VendorID: "V2", Name: "(주)가온", Bank: "004", Account: "004-000-333333"})
	for i := range 600 {
		data.Payments = append(data.Payments, controls.Payment{ID: fmt.Sprint("PAY-", i+2), VendorID: "V3", Account: "330-000-444444",
			Amount: fmt.Sprint("90071992547409", i, ".25"), Currency: "USD", PaidAt: controlstest.At("2026-08-20")})
	}
	return data
}

func columnsOf(table string, data controls.Data) []string {
	return slices.DeleteFunc(controls.Columns(table), func(column string) bool { return slices.Contains(data.Without, table+"."+column) })
}

// row is a record's cells, and where it came from.
type row struct{ Cells, SourceID string }

func rowOf[R any](table string, record R) row {
	return row{fmt.Sprintf("%q", cellsOf(record, controls.Columns(table))), cellsOf(record, []string{"source_id"})[0]}
}

// contents is what a table delivered, in a form that does not depend on order.
type contents struct {
	Columns, Rows []string
}

// readTable also checks that a table's methods agree with each other.
func readTable[R any](t *testing.T, into map[string]contents, name string, table controls.Table[R]) error {
	t.Helper()
	if table == nil {
		return nil
	}
	scan := func(from int) (rows []row, err error) {
		err = table.Scan(t.Context(), from, func(batch []R) error {
			for _, record := range batch {
				rows = append(rows, rowOf(name, record))
			}
			return nil
		}, nil)
		return rows, err
	}
	rows, err := scan(0)
	if err != nil {
		return err
	}
	for _, from := range []int{len(rows) / 2, len(rows)} {
		again, err := scan(from)
		if err != nil {
			return err
		}
		if !slices.Equal(rows[from:], again) {
			t.Errorf("%s: Scan from %d differs from the first Scan", name, from)
		}
	}
	reader, err := table.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	kept := make([]R, len(rows))
	for i := range slices.Backward(rows) {
		if kept[i], err = reader.At(i); err != nil {
			return err
		}
	}
	info, cited := table.Info(), map[string]bool{}
	found := contents{Columns: info.Columns}
	for i, r := range rows {
		if fetched := rowOf(name, kept[i]); fetched != r {
			t.Errorf("%s: At(%d) is %v, but Scan gave %v", name, i, fetched, r)
		}
		if cited[r.SourceID] || !strings.HasPrefix(r.SourceID, info.File+":") {
			t.Errorf("%s: the source id %q is repeated, or does not start with %q", name, r.SourceID, info.File)
		}
		cited[r.SourceID], found.Rows = true, append(found.Rows, r.Cells)
	}
	if info.Table != name || info.SHA256 == "" || info.Used+info.Unreadable != len(rows) || info.Read != len(rows)+info.Skipped {
		t.Errorf("%s: %+v does not account for %d records", name, info, len(rows))
	}
	slices.Sort(found.Rows)
	into[name] = found
	return nil
}

func readAll(t *testing.T, e *controls.Export) (map[string]contents, error) {
	t.Helper()
	tables := map[string]contents{}
	return tables, errors.Join(
		readTable(t, tables, controls.ChangesTable, e.Changes), readTable(t, tables, controls.ApprovalsTable, e.Approvals),
		readTable(t, tables, controls.VendorsTable, e.Vendors), readTable(t, tables, controls.OpeningTable, e.Opening),
		readTable(t, tables, controls.EvidenceTable, e.Evidence), readTable(t, tables, controls.PaymentsTable, e.Payments),
		readTable(t, tables, controls.UsersTable, e.Users))
}

func openExport(t *testing.T, source controls.Source) *controls.Export {
	t.Helper()
	export, err := source.Open(t.Context())
	must(t, err)
	return export
}

func contentsOf(t *testing.T, source controls.Source) map[string]contents {
	t.Helper()
	tables, err := readAll(t, openExport(t, source))
	must(t, err)
	return tables
}

func versionOf(t *testing.T, source controls.Source) string {
	t.Helper()
	version, err := source.Version(t.Context())
	must(t, err)
	return version
}

func tested(t *testing.T, source controls.Source, previous *controls.Population) *controls.Population {
	t.Helper()
	population, err := controls.Test(t.Context(), source, controls.Options{Previous: previous})
	must(t, err)
	return population
}

// verdicts lists each change's results, sorted.
func verdicts(t *testing.T, population *controls.Population) (list []string) {
	t.Helper()
	view := population.View(controls.English)
	defer view.Close()
	for i := range population.Summary().Total {
		r, err := view.Row(i)
		must(t, err)
		list = append(list, fmt.Sprint(r.ChangeID, " ", r.Status, r.Rules, r.Signals))
	}
	slices.Sort(list)
	return list
}

func deliversEveryRecord(t *testing.T, source controls.Source, _ func(controls.Data)) {
	equal(t, "the tables", contentsOf(t, sample()), contentsOf(t, source))
	equal(t, "the verdicts", verdicts(t, tested(t, sample(), nil)), verdicts(t, tested(t, source, nil)))
}

func tellsAbsentFromEmpty(t *testing.T, source controls.Source, replace func(controls.Data)) {
	data := controls.Data{Changes: []controls.Change{}, Approvals: []controls.Approval{}, Without: []string{"vendor_changes.old_account"}}
	replace(data)
	equal(t, "the tables", contentsOf(t, data), contentsOf(t, source))
}

func seesEveryEdit(t *testing.T, source controls.Source, replace func(controls.Data)) {
	data := sample()
	data.Payments = data.Payments[:3]
	replace(data)
	previous := tested(t, source, nil)
	equal(t, "the run id of the same data", previous.RunID(), tested(t, source, nil).RunID())
	for _, step := range []struct {
		name string
		edit func()
	}{
		{"one digit of a change", func() { data.Changes[0].NewAccount = "220-000-222223" }},
		{"an approver", func() { data.Approvals[0].DecidedBy = controlstest.Verifier }},
		{"two cells swapped between rows", func() { data.Vendors[0].Bank, data.Vendors[1].Bank = data.Vendors[1].Bank, data.Vendors[0].Bank }},
		{"the opening master", func() { data.Opening[0].Account = "110-000-111112" }},
		{"one second", func() { data.Evidence[0].VerifiedAt = controlstest.At("2026-08-09 11:00:01") }},
		{"a row added twice", func() { data.Payments = append(data.Payments, data.Payments[0], data.Payments[0]) }},
		{"a row removed", func() { data.Payments = data.Payments[1:] }},
		{"a permission", func() { data.Users[4].Permissions = []string{"audit:read"} }},
		{"a table emptied", func() { data.Approvals = []controls.Approval{} }},
		{"an empty table removed", func() { data.Approvals = nil }},
		{"a blank column removed", func() { data.Without = []string{"vendor_changes.new_bank"} }},
		{"a setting", func() { data.Settings.RequiredApprovers = 2 }},
	} {
		equal(t, "the version of the same data", previous.Version(), versionOf(t, source))
		data = detach(data)
		step.edit()
		replace(data)
		if versionOf(t, source) == previous.Version() {
			t.Errorf("%s: the version is as it was", step.name)
		}
		equal(t, step.name, contentsOf(t, data), contentsOf(t, source))
		next := tested(t, source, previous)
		if next.RunID() == previous.RunID() {
			t.Errorf("%s: the run id is as it was", step.name)
		}
		equal(t, step.name, verdicts(t, tested(t, data, nil)), verdicts(t, next))
		previous = next
	}
	equal(t, "required_approvers", 2, previous.Settings().RequiredApprovers)
}

// neverMixes lets an old export give what it had or ErrChanged, and nothing else.
func neverMixes(t *testing.T, source controls.Source, replace func(controls.Data)) {
	want, data, old := contentsOf(t, sample()), sample(), openExport(t, source)
	_, err := readAll(t, old)
	must(t, err)
	for i := range 3 {
		data = detach(data)
		data.Changes[0].NewAccount = fmt.Sprint("220-000-99999", i)
		data.Approvals[0].Account = data.Changes[0].NewAccount
		replace(data)
		tested(t, source, nil)
		got, err := readAll(t, old)
		expected := maps.Clone(want)
		if errors.Is(err, controls.ErrChanged) {
			maps.DeleteFunc(expected, func(name string, _ contents) bool { return got[name].Columns == nil })
		} else {
			must(t, err)
		}
		equal(t, "an export opened before an edit", expected, got)
	}
}

func stopsScan(t *testing.T, source controls.Source, _ func(controls.Data)) {
	payments := openExport(t, source).Payments
	if err := payments.Scan(t.Context(), 0, func([]controls.Payment) error { return errRefused }, nil); !errors.Is(err, errRefused) {
		t.Errorf("Scan returned %v, not the error of yield", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := payments.Scan(ctx, 0, func([]controls.Payment) error { return nil }, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("Scan returned %v, want context.Canceled", err)
	}
	equal(t, "the tables after scans that were stopped", contentsOf(t, sample()), contentsOf(t, source))
}

func ignoresRowOrder(t *testing.T, source controls.Source, replace func(controls.Data)) {
	want, data := verdicts(t, tested(t, source, nil)), sample()
	slices.Reverse(data.Changes)
	slices.Reverse(data.Vendors)
	slices.Reverse(data.Payments)
	slices.Reverse(data.Users)
	replace(data)
	equal(t, "the verdicts", want, verdicts(t, tested(t, source, nil)))
}

func servesMany(t *testing.T, source controls.Source, _ func(controls.Data)) {
	seen := make([]string, writers*turns)
	together(func(n int) {
		version, versionErr := source.Version(t.Context())
		population, err := controls.Test(t.Context(), source, controls.Options{})
		if err = errors.Join(versionErr, err); err != nil {
			t.Error(err)
			return
		}
		seen[n] = fmt.Sprint(version, population.Version(), population.RunID(), population.Summary())
	})
	if seen = slices.Compact(seen); len(seen) != 1 {
		t.Errorf("the same data gave different answers: %q", seen)
	}
}

// detach returns data that can be edited, as a source may keep what it was given.
func detach(d controls.Data) controls.Data {
	d.Changes, d.Approvals, d.Evidence, d.Users = slices.Clone(d.Changes), slices.Clone(d.Approvals), slices.Clone(d.Evidence), slices.Clone(d.Users)
	d.Vendors, d.Opening, d.Payments = slices.Clone(d.Vendors), slices.Clone(d.Opening), slices.Clone(d.Payments)
	return d
}
