package postgres

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
)

// open returns the copy's export, in which tables and keys stand for files and lines.
func (c *copied) open(ctx context.Context) (*controls.Export, error) {
	e, err := c.folder.Open(ctx)
	if err != nil {
		return nil, c.reword(err)
	}
	master := func(r *controls.VendorAccount) *controls.SourceID { return &r.Source }
	export := &controls.Export{
		Version: c.version, Settings: e.Settings, Reading: "postgres/1 " + e.Reading,
		Changes:   keyed(c, controls.ChangesTable, e.Changes, func(r *controls.Change) *controls.SourceID { return &r.Source }),
		Approvals: keyed(c, controls.ApprovalsTable, e.Approvals, func(r *controls.Approval) *controls.SourceID { return &r.Source }),
		Vendors:   keyed(c, controls.VendorsTable, e.Vendors, master),
		Opening:   keyed(c, controls.OpeningTable, e.Opening, master),
		Evidence:  keyed(c, controls.EvidenceTable, e.Evidence, func(r *controls.Evidence) *controls.SourceID { return &r.Source }),
		Payments:  keyed(c, controls.PaymentsTable, e.Payments, func(r *controls.Payment) *controls.SourceID { return &r.Source }),
		Users:     keyed(c, controls.UsersTable, e.Users, func(r *controls.User) *controls.SourceID { return &r.Source }),
	}
	return export, nil
}

type keyedTable[R any] struct {
	controls.Table[R]
	copy     *copied
	name     string
	sourceOf func(*R) *controls.SourceID
}

func keyed[R any](c *copied, name string, table controls.Table[R], sourceOf func(*R) *controls.SourceID) controls.Table[R] {
	if table == nil {
		return nil
	}
	return keyedTable[R]{table, c, name, sourceOf}
}

func (t keyedTable[R]) rename(record *R) {
	id := t.sourceOf(record)
	*id, _ = t.copy.keys[t.name].sourceID(id.Line)
}

func (t keyedTable[R]) Scan(ctx context.Context, from int, yield func([]R) error, progress func(done, total int64)) error {
	return t.copy.reword(t.Table.Scan(ctx, from, func(batch []R) error {
		if t.copy.keys[t.name] == nil || t.sourceOf(&batch[0]).File != t.name+".csv" {
			return fmt.Errorf("the settings name a file for %s, but the source is a database: remove file under [%[1]s]", t.name)
		}
		for i := range batch {
			t.rename(&batch[i])
		}
		return yield(batch)
	}, progress))
}

func (t keyedTable[R]) Info() controls.TableInfo {
	info := t.Table.Info()
	info.File = t.name
	return info
}

func (t keyedTable[R]) Open() (controls.Reader[R], error) {
	reader, err := t.Table.Open()
	if err != nil {
		return nil, t.copy.reword(err)
	}
	return keyedReader[R]{reader, t}, nil
}

type keyedReader[R any] struct {
	controls.Reader[R]
	table keyedTable[R]
}

func (r keyedReader[R]) At(position int) (R, error) {
	record, err := r.Reader.At(position)
	if err == nil {
		r.table.rename(&record)
	}
	return record, r.table.copy.reword(err)
}

// reword puts an error about the copy in terms of the database.
func (c *copied) reword(err error) error {
	if err == nil {
		return nil
	}
	if !c.exists() {
		return controls.ErrChanged
	}
	place := regexp.MustCompile(`\b(` + strings.Join(tableNames(), "|") + `)\.csv(?::(\d+))?`)
	message := strings.ReplaceAll(err.Error(), c.dir+string(filepath.Separator), "")
	if missing, _, found := strings.Cut(message, ": export it, or "); found {
		message = missing + ": add it under its documented name, in a view if need be; the settings cannot map a table's columns"
	}
	return reworded{err, place.ReplaceAllStringFunc(message, func(match string) string {
		parts := place.FindStringSubmatch(match)
		line, _ := strconv.Atoi(parts[2])
		if keys := c.keys[parts[1]]; keys != nil {
			if id, found := keys.sourceID(line); found {
				return id.String()
			}
		}
		return parts[1]
	})}
}

type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }
