package folder

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/config"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// Inspection says how far a folder can be read, for a person who is writing its settings.
type Inspection struct {
	Settings controls.Settings
	// Tables has every table, the change log first.
	Tables []TableReport
	// Unused are the files that no table takes.
	Unused []string
	// Undecoded are the files, used or not, that are not valid in their encoding.
	Undecoded []string
	// Doubts are signs that two files spell the same ids differently.
	Doubts []string
	// Err is a fault that lies in no one table.
	Err error
}

// TableReport says how one table is read.
type TableReport struct {
	Table string
	// File is blank if none was found. Sheet is set only if the settings must name it.
	File, Sheet string
	// Guessed says that the file was picked by its headers. It is read only once
	// the settings name it.
	Guessed bool
	// Columns is nil if no header could be read.
	Columns []ColumnReport
	// Ignored are the headers that no column takes.
	Ignored []string
	// Info has the row counts only if Err is nil.
	Info controls.TableInfo
	// Err is why the table cannot be read as it is.
	Err error
}

// ColumnReport says where a column is.
type ColumnReport struct {
	Name string
	// Headers is empty if the file lacks the column, and has two entries for a
	// date and a time of day.
	Headers []string
	// Needed says that the file lacks the column, and cannot be read without it.
	Needed bool
	// Unknown are some of the column's words that stand for none of Meanings.
	Unknown, Meanings []string
}

// Inspect reads every file in dir as far as it can, and writes nothing there. It
// fails only if the folder or the settings cannot be read.
func Inspect(ctx context.Context, dir string, options Options) (*Inspection, error) {
	name, text, err := settingsText(dir, options)
	if err != nil {
		return nil, err
	}
	return inspect(ctx, dir, options, name, text)
}

// InspectAnew is as [Inspect], for settings that are yet to be written: any that
// are there count for nothing.
func InspectAnew(ctx context.Context, dir string, options Options) (*Inspection, error) {
	return inspect(ctx, dir, options, filepath.Base(settingsPath(dir, options)), nil)
}

func inspect(ctx context.Context, dir string, options Options, name string, text []byte) (*Inspection, error) {
	scratch, err := os.MkdirTemp("", "tieout-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	options.State = scratch
	s, err := New(dir, options)
	if err != nil {
		return nil, err
	}
	e := &export{source: s, view: &view{}, files: map[string]*file{}}
	if e.config, err = config.Parse(name, text, options.Encoding); err != nil {
		return nil, err
	}
	names, err := listExports(s.dir)
	if err != nil {
		return nil, err
	}
	guessed, undecoded := e.guess(ctx, names)
	found := &Inspection{Settings: e.config.Settings, Unused: slices.Clone(names), Undecoded: undecoded}
	var ids idColumns
	for _, table := range schema.Tables() {
		report := TableReport{Table: table.Name, Guessed: guessed[table.Name]}
		l, err := locateTable(s.dir, names, table, e.config)
		if report.Err = err; l.path != "" {
			report.File, report.Sheet = l.name, l.options.Sheet
			found.Unused = slices.DeleteFunc(found.Unused, func(name string) bool { return l.path == filepath.Join(s.dir, name) })
			if report.Guessed {
				report.File = l.options.File
			}
			report.Err = e.inspect(ctx, &l, &report, &ids)
			if errors.As(report.Err, new(encodingError)) && !report.Guessed {
				found.Undecoded = append(found.Undecoded, l.name)
			}
		}
		found.Tables = append(found.Tables, report)
	}
	found.Err, found.Doubts = e.checkZones(), ids.doubts()
	return found, ctx.Err()
}

func (e *export) fileAt(ctx context.Context, l *located) (*file, error) {
	t, err := e.source.watcher.measure(ctx, l)
	if err != nil {
		return nil, err
	}
	return newFile(e, entry{l, t})
}

func (e *export) inspect(ctx context.Context, at *located, report *TableReport, ids *idColumns) error {
	f, err := e.fileAt(ctx, at)
	if err != nil {
		return err
	}
	l, err := f.findLayout(ctx)
	if l != nil {
		report.describe(f, l)
	}
	if err != nil {
		return err
	}
	e.files[f.table.Name] = f
	if err := f.require(ctx, l); err != nil {
		delete(e.files, f.table.Name)
		return err
	}
	f.layout, e.entries = l, append(e.entries, f.entry)
	var last *decoder
	err = f.scanAlone(ctx, func(d *decoder) {
		last = d
		ids.add(d)
	})
	if last != nil {
		report.listUnknown(last)
	}
	if err == nil {
		report.Info, err = f.Info(), f.checkFields()
	}
	return err
}

func (r *TableReport) describe(f *file, l *layout) {
	r.Info = controls.TableInfo{Table: f.table.Name, File: f.name, Columns: l.columns(f.table)}
	taken, missing := map[int]bool{}, f.missing(l)
	for _, spec := range f.table.Columns {
		c := spec.Column
		column := ColumnReport{Name: c.String(), Needed: slices.Contains(missing, c), Meanings: spec.Ours()}
		for _, at := range []int{l.At[c], l.Clock[c]} {
			if at >= 0 {
				column.Headers, taken[at] = append(column.Headers, l.Header[at]), true
			}
		}
		otherKind := c >= schema.Field
		if l.isFieldLog() {
			otherKind = c.IsAccount() || c == schema.NewBank
		}
		if column.Headers != nil || column.Needed || !otherKind && c != schema.Origin {
			r.Columns = append(r.Columns, column)
		}
	}
	for at, header := range l.Header {
		if !taken[at] && header != "" {
			r.Ignored = append(r.Ignored, excerpt(header))
		}
	}
}

func (r *TableReport) listUnknown(d *decoder) {
	const listed = 20
	for i := range r.Columns {
		column := &r.Columns[i]
		spec, _ := d.file.table.Spec(column.Name)
		words := d.words[spec.Column]
		if words == nil || column.Meanings == nil || spec.Column == schema.Entity {
			continue
		}
		for _, t := range slices.AppendSeq(slices.Clone(words.first), maps.Values(words.others)) {
			if !t.known && t.ours != "" {
				column.Unknown = append(column.Unknown, excerpt(t.theirs))
			}
		}
		slices.Sort(column.Unknown)
		column.Unknown = column.Unknown[:min(len(column.Unknown), listed)]
	}
}
