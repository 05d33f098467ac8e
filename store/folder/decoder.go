package folder

import (
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
	"github.com/tieout/tieout/store/folder/internal/split"
)

// decoder turns the cells of the current row into values.
type decoder struct {
	file   *file
	layout *layout
	at     [schema.Count]int
	rows   split.Rows

	// anchor is a cell that isAnchor accepts in most records, and in no other row.
	anchor int
	// telling are the cells of keys, people, times and accounts.
	telling []int
	// A row has at least needed cells. Those from named on have no header.
	needed, named int
	// timed says that every record has a time, in the anchor.
	timed, fieldLog, sawField bool
	unpadded                  bool

	calendar *controls.Calendar
	layouts  map[schema.Column]cell.Layout
	words    [schema.Count]*dictionary
	// choices is nil until a cell needs one. Then survey makes them.
	choices *choices
	survey  func() (*choices, error)
	// err stops the scan.
	err error
	// The first time without a zone, and the first with one.
	firstTime [2]place
	// local is the index in firstTime of a time that has no offset.
	local int

	faults []controls.Fault
	// made holds the text of values that are not as their cell has them.
	made, scratch []byte
}

func (f *file) decoder(l *layout, c *choices) *decoder {
	d := &decoder{
		file: f, layout: l, at: l.At, choices: c, fieldLog: l.isFieldLog(), anchor: -1, unpadded: f.options.Unpadded,
		rows: split.Rows{Separator: l.Separator, OneLine: l.Form.Workbook, Cells: make([]string, 0, len(l.Header))},
	}
	if f.options.Zone != nil {
		d.local = 1
	}
	for _, spec := range f.table.Columns {
		c := spec.Column
		if !l.has(c) {
			continue
		}
		required := slices.Contains(f.table.Required, c)
		if c <= schema.Account {
			d.telling = append(d.telling, l.At[c])
		}
		if required || c <= schema.PaymentID || c == schema.NewAccount || c == schema.NewValue {
			d.needed = max(d.needed, l.At[c]+1, l.Clock[c]+1)
		}
		if c.IsTime() && required || c == schema.VerifiedAt || c == schema.Account && required {
			d.anchor, d.timed = l.At[c], c.IsTime() && required
		}
	}
	for d.named = len(l.Header); d.named > 0 && l.Header[d.named-1] == ""; {
		d.named--
	}
	for name, text := range f.options.TimeLayouts {
		if d.layouts == nil {
			d.layouts = map[schema.Column]cell.Layout{}
		}
		spec, _ := f.table.Spec(name)
		d.layouts[spec.Column], _ = cell.ParseLayout(text) // it was checked with the settings
	}
	return d
}

// cell is blank for a column that the file or the row lacks.
func (d *decoder) cell(i int) string {
	if uint(i) < uint(len(d.rows.Cells)) {
		return d.rows.Cells[i]
	}
	return ""
}

func (d *decoder) text(c schema.Column) string { return d.cell(d.at[c]) }

// begin starts a record, and returns where it is.
func (d *decoder) begin() controls.SourceID {
	d.faults = nil
	if len(d.rows.Cells) != len(d.layout.Header) {
		d.checkWidth()
	}
	return controls.SourceID{File: d.file.name, Line: d.rows.Line}
}

// checkWidth allows what spreadsheets do: to add or leave out empty cells at the end.
func (d *decoder) checkWidth() {
	switch cells := d.rows.Cells; {
	case d.layout.Form.Workbook: // its cells cannot shift
	case len(cells) < d.needed:
		d.faults = append(d.faults, controls.Fault{Problem: "the row has fewer cells than the header"})
	case len(cells) > len(d.layout.Header) && !isBlank(cells[d.named:]):
		d.faults = append(d.faults, controls.Fault{Problem: "the row has more cells than the header; a cell that holds the separator needs quotes"})
	}
}

func (d *decoder) fault(c schema.Column, value, problem string) {
	d.faults = append(d.faults, controls.Fault{Column: c.String(), Value: excerpt(value), Problem: problem})
}

// keep returns what was appended to made since it had the given length.
func (d *decoder) keep(start int) string { return unsafe.String(&d.made[start], len(d.made)-start) }

// name reads a cell that names somebody or something, which "NULL" does not.
func (d *decoder) name(c schema.Column) string {
	text := d.text(c)
	if n := len(text); n == 0 || n > 2 && text[n-1]-'0' <= 9 && text[n-2] != '.' && text[0] != '#' && !d.unpadded {
		return text // the usual id, which ends in a digit
	}
	if cell.Absent(text) || text[0] == '#' && d.lost(c, text) {
		return ""
	}
	if strings.HasSuffix(text, ".0") {
		text = cell.Code(text)
	}
	if d.unpadded && c.IsKey() {
		return cell.Unpadded(text)
	}
	return text
}

func (d *decoder) lost(c schema.Column, text string) bool {
	if cell.Lost(text) {
		d.fault(c, text, "a spreadsheet error stands in place of the value")
		return true
	}
	return false
}

func (d *decoder) account(c schema.Column) string {
	switch text := d.text(c); {
	case text == "" || len(text) <= 12 && cell.Absent(text):
		return ""
	case text[0] == '#' && d.lost(c, text):
		return "****" // blank would mean that there is no account; this one is unknown
	default:
		return cell.Account(text)
	}
}

// timeText is valid until the next call.
func (d *decoder) timeText(c schema.Column) string {
	text, at := d.text(c), d.layout.Clock[c]
	if at < 0 || isNoTime(c, text) {
		return text
	}
	d.scratch = cell.Join(d.scratch[:0], text, d.cell(at))
	return unsafe.String(&d.scratch[0], len(d.scratch))
}

// isNoTime reports whether text stands for a blank. A date of zeros does, except
// where R-01 asks for a blank or a real time.
func isNoTime(c schema.Column, text string) bool {
	return text == "" || cell.Absent(text) || c != schema.RequestedAt && strings.Trim(text, "0-./: ") == ""
}

func (d *decoder) time(c schema.Column) controls.Time {
	text := d.text(c)
	if d.layout.Clock[c] >= 0 {
		text = d.timeText(c)
	}
	if text == "" {
		return controls.Time{}
	}
	if d.calendar == nil {
		d.calendar = controls.NewCalendar(d.file.options.Zone)
	}
	t, ok := cell.ISO(text, d.calendar)
	zoned := d.local
	if !ok {
		var reading cell.Reading
		layout := d.layouts[c]
		switch {
		case layout.Read(&reading, text) || reading.Read(text):
			if reading.Open && layout.Order == 0 {
				layout.Order = d.choose().Orders[c]
			}
			t = reading.Time(layout.Order, d.calendar)
		default:
			if _, serial := cell.Serial(text); serial {
				d.choose() // which refuses a whole column of them
			}
		}
		if reading.HasOffset {
			zoned = 1
		}
		ok = !reading.HasOffset
	}
	if !t.IsKnown() {
		if isNoTime(c, text) {
			return controls.Time{}
		}
		d.fault(c, strings.Clone(text), "not a real time")
		return controls.UnreadableTime()
	}
	if d.firstTime[zoned].Line == 0 {
		d.firstTime[zoned] = place{d.rows.Line, c}
	}
	if home := d.file.export.config.Zone; home != nil && (!ok || home != d.file.options.Zone) {
		return inZone(t, home)
	}
	return t
}

// inZone respells t, so that its day is the company's. An interval that the
// zone's clock cannot name stays as it is.
func inZone(t controls.Time, zone *time.Location) controls.Time {
	if t.Precision() >= controls.Hour {
		return t
	}
	if moved := controls.TimeOf(t.Start().In(zone), t.Precision()); moved.End().Equal(t.End()) {
		return moved
	}
	return t
}

func (d *decoder) choose() *choices {
	if d.choices == nil {
		var err error
		if d.choices, err = d.survey(); err != nil {
			d.choices, d.err = &choices{}, err
		}
	}
	return d.choices
}

func (d *decoder) currency() string {
	if text := d.word(schema.Currency); text != "" {
		return text
	}
	return d.layout.Currency
}

// money returns the exact amount and its currency.
func (d *decoder) money() (amount, currency string) {
	text, currency, options := d.text(schema.Amount), d.currency(), d.file.options
	if options.AmountShift == 0 && cell.Plain(text) {
		return text, currency
	}
	var a cell.Amount
	switch {
	case !a.Read(text):
		d.fault(schema.Amount, text, "not an exact amount")
		return "", currency
	case currency == "":
		currency = a.Currency
	case a.Currency != "" && !cell.Agrees(a.Currency, currency):
		d.fault(schema.Amount, text, "in another currency than the row's")
		return "", currency
	}
	mark := options.DecimalMark
	if mark == 0 && a.Doubt != 0 {
		mark = d.choose().DecimalMark
	}
	start := len(d.made)
	d.made = a.Append(d.made, mark, options.AmountShift)
	return d.keep(start), currency
}
