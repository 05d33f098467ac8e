package folder

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gocarina/gocsv"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
	"github.com/tieout/tieout/store/folder/internal/split"
)

// changeRow is a change as it is written.
type changeRow struct {
	ID          string `csv:"change_id"`
	VendorID    string `csv:"vendor_id"`
	RequestedBy string `csv:"requested_by"`
	RequestedAt string `csv:"requested_at"`
	ChangedBy   string `csv:"changed_by"`
	ChangedAt   string `csv:"changed_at"`
	OldAccount  string `csv:"old_account"`
	NewAccount  string `csv:"new_account"`
	NewBank     string `csv:"new_bank"`
	Reason      string `csv:"reason"`
	Origin      string `csv:"origin"`
}

// namedCells takes the header and the row that gocsv writes.
type namedCells [][]string

func (n *namedCells) Write(row []string) error {
	*n = append(*n, append([]string{}, row...))
	return nil
}
func (*namedCells) Flush()       {}
func (*namedCells) Error() error { return nil }

// spell returns the bytes that add a change to the file.
func (f *file) spell(ctx context.Context, change controls.Change) ([]byte, error) {
	// A row after an open quote would be lost in it, so the log is always scanned. The
	// other files matter only until a time shows whether this folder's have offsets.
	for _, entry := range f.export.entries {
		other := f.export.files[entry.table.Name]
		zoned, bare := f.export.zones()
		if other.scanned.Load() != nil || other != f && (f.options.Zone != nil || zoned+bare != "") {
			continue
		}
		if err := other.scanAlone(ctx, func(*decoder) {}); err != nil {
			return nil, err
		}
	}
	s := f.scanned.Load()
	samples, lineEnded, err := f.habits(ctx, s)
	if err != nil {
		return nil, err
	}
	row, err := f.spellRow(s, samples, change)
	if err == nil && !lineEnded {
		row = append([]byte(s.Layout.Newline), row...)
	}
	if err == nil {
		if row, err = s.Layout.Form.encoding().NewEncoder().Bytes(row); err != nil {
			err = fmt.Errorf("the change has a character that %s cannot hold: save the file as UTF-8", s.Layout.Form.Encoding)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot append to %s: %w", f.name, err)
	}
	return row, nil
}

// habits returns how each time column is spelled near the end of the file, and
// whether the file ends its last line.
func (f *file) habits(ctx context.Context, s *state) (samples map[schema.Column]string, lineEnded bool, err error) {
	samples = map[schema.Column]string{}
	r, err := table[struct{}]{f, func(d *decoder, _ *struct{}) {
		for _, c := range []schema.Column{schema.RequestedAt, schema.ChangedAt} {
			if text := d.timeText(c); new(cell.Reading).Read(text) {
				samples[c] = strings.Clone(text)
			}
		}
	}}.open(ctx)
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	for position := max(s.Records-64, 0); position < s.Records; position++ {
		if _, err := r.At(position); err != nil {
			return nil, false, err
		}
	}
	if err := r.load(s.blocks.count()-1, 1, false); err != nil {
		return nil, false, err
	}
	last := r.data[len(r.data)-1]
	return samples, last == '\n' || last == '\r', nil
}

func (f *file) spellRow(s *state, samples map[schema.Column]string, change controls.Change) ([]byte, error) {
	l := s.Layout
	cells := make([]string, len(l.Header))
	typed := changeRow{
		change.ID, change.VendorID, change.RequestedBy, "", change.ChangedBy, "",
		change.OldAccount, change.NewAccount, change.NewBank, change.Reason, change.Origin,
	}
	var err error
	if typed.RequestedAt, err = f.spellTime(s, schema.RequestedAt, samples, change.RequestedAt, cells); err != nil {
		return nil, err
	}
	if typed.ChangedAt, err = f.spellTime(s, schema.ChangedAt, samples, change.ChangedAt, cells); err != nil {
		return nil, err
	}
	var named namedCells
	if err := gocsv.MarshalCSV([]changeRow{typed}, &named); err != nil {
		return nil, err
	}
	for i, name := range named[0] {
		spec, _ := f.table.Spec(name)
		switch value := split.Trim(named[1][i]); {
		case !utf8.ValidString(value) || strings.ContainsAny(value, "\x00\ufffd"):
			return nil, fmt.Errorf("%s is not valid text", name)
		case l.has(spec.Column):
			cells[l.At[spec.Column]] = split.Guard(value)
		case value != "":
			return nil, fmt.Errorf("it has no column for the change's %s: add that header to the file", name)
		}
	}
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	writer.Comma = rune(l.Separator)
	if err := writer.WriteAll([][]string{cells}); err != nil {
		return nil, err
	}
	row := append(bytes.TrimSuffix(out.Bytes(), []byte("\n")), l.Newline...)
	d := f.decoder(l, &choices{})
	switch d.rows.Reset(row, 1); {
	case len(row) > maxRowBytes:
		return nil, fmt.Errorf("the row is longer than the limit of 1 MiB")
	case !d.rows.Next() || !d.isRecord():
		return nil, fmt.Errorf("the change is too empty to be read back as one")
	}
	return row, nil
}

// spellTime returns a time's cell, and sets that of its time of day, if it has one.
func (f *file) spellTime(s *state, c schema.Column, samples map[schema.Column]string, t controls.Time, cells []string) (string, error) {
	if t.IsZero() {
		return "", nil
	} else if t.IsUnreadable() {
		return "", fmt.Errorf("%s is not a real time", c)
	}
	d := f.decoder(s.Layout, s.Choices)
	d.survey = func() (*choices, error) { return &choices{}, nil }
	order := d.layouts[c].Order
	if order == 0 && d.choose().Shown[c] {
		order = d.choices.Orders[c]
	}
	withZone, withNone := f.export.zones()
	sample := cmp.Or(samples[c], samples[schema.ChangedAt])
	var reading cell.Reading
	reading.Read(sample)
	zone, wall, zoned := f.options.Zone, t.Start(), t.Day() != bareDay(t)
	_, offset := wall.Zone()
	// The first spelling that reads back as the same interval is the one to write.
	for _, try := range []struct {
		sample string
		offset bool
	}{{sample, reading.HasOffset}, {"", reading.HasOffset}, {"", true}} {
		switch offset := try.offset && t.Precision() != controls.Day; {
		case zone == nil && offset && (withNone != "" || !zoned), zone == nil && !offset && withZone != "":
			continue // which would make an offset up, or mix times that have one with times that have none
		case try.offset && !zoned && zone != nil:
			try.offset = false
		case !try.offset && zoned && zone != nil && t.Precision() != controls.Day:
			wall = t.Start().In(zone)
		}
		date, joint, clock := cell.SpellLike(try.sample, order, wall, t.Precision())
		if try.offset && clock != "" {
			clock += wall.Format("Z07:00")
		}
		at := s.Layout.Clock[c]
		if at >= 0 {
			cells[at] = clock
		} else if clock != "" {
			date += joint + clock
		}
		if !s.Layout.has(c) {
			return date, nil
		}
		cells[s.Layout.At[c]], d.rows.Cells = date, cells
		back := d.time(c)
		same := back.Start().Equal(t.Start()) && back.End().Equal(t.End())
		if !zoned || t.Precision() == controls.Day && (zone != nil || offset != 0) {
			same = back.IsKnown() && back.Start().Format(time.DateTime) == t.Start().Format(time.DateTime)
		}
		if same {
			return date, nil
		}
	}
	return "", fmt.Errorf(`%s %s cannot be written as the file's other times are: add a line such as timezone = "Asia/Seoul" to %s`, c, t, f.export.config.Name)
}

// bareDay is the day on which t lies, in no zone.
func bareDay(t controls.Time) controls.Time {
	year, month, day := t.Start().Date()
	return controls.NewCalendar(nil).Time(year, int(month), day, 0, 0, 0, 0, controls.Day)
}
