package folder

import (
	"context"
	"fmt"
	"strings"

	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// choices settle what no single cell can.
type choices struct {
	Orders [schema.Count]cell.Order
	// Shown says that the column's dates show their order, so that a new one may be written in it.
	Shown       [schema.Count]bool
	DecimalMark byte
}

// example is the first cell of its kind, for a message.
type example struct {
	line int
	text string
}

func (e *example) note(line int, text string) {
	if e.line == 0 {
		*e = example{line, strings.Clone(text)}
	}
}

// survey reads whole columns to make the choices. Only a file that has a cell in
// need of one pays for it.
func (f *file) survey(ctx context.Context, t *text, l *layout) (*choices, error) {
	d := f.decoder(l, nil)
	var dates []*dateSurvey
	for _, spec := range f.table.Columns {
		if _, given := d.layouts[spec.Column]; spec.Column.IsTime() && l.has(spec.Column) && !given {
			dates = append(dates, &dateSurvey{column: spec.Column})
		}
	}
	var amounts amountSurvey
	c := f.chunks(t, l, &d.rows, l.Start, l.Line)
	for c.next(ctx) {
		for d.rows.Next() {
			if !d.isRecord() {
				continue
			}
			if d.begin(); d.faults != nil {
				continue // its cells may be in the wrong columns
			}
			for _, dates := range dates {
				dates.add(d.rows.Line, d.text(dates.column))
			}
			if l.has(schema.Amount) && f.options.DecimalMark == 0 {
				amounts.add(d)
			}
		}
	}
	made, err := &choices{}, c.err
	for i := 0; i < len(dates) && err == nil; i++ {
		made.Orders[dates[i].column], err = dates[i].decide(f, l)
		made.Shown[dates[i].column] = dates[i].open.line != 0 && dates[i].votes.Shown()
	}
	if err == nil {
		made.DecimalMark, err = amounts.decide(f, l)
	}
	return made, err
}

func (f *file) undecided(l *layout, c schema.Column, e example, problem, line, otherwise string) error {
	name := c.String()
	if header := l.Header[l.At[c]]; header != name {
		name += fmt.Sprintf(" (%q)", header)
	}
	return fmt.Errorf("%s:%d: in column %s, %q %s: %s%s", f.name, e.line, name, e.text, problem, f.setting(line, ""), otherwise)
}

type dateSurvey struct {
	column       schema.Column
	votes        cell.OrderVotes
	open, serial example
	// clash is the first date that fits no order which the earlier ones allow.
	clash    example
	readable bool
}

func (s *dateSurvey) add(line int, text string) {
	var reading cell.Reading
	if text == "" || !reading.ReadDate(text) {
		if _, ok := cell.Serial(text); ok {
			s.serial.note(line, text)
		}
		return
	}
	if s.readable = true; reading.Open {
		s.open.note(line, text)
		if s.votes.Add(&reading); s.votes.Possible() == 0 {
			s.clash.note(line, text)
		}
	}
}

func (s *dateSurvey) decide(f *file, l *layout) (cell.Order, error) {
	order := s.votes.Decide()
	switch {
	case s.serial.line != 0 && !s.readable:
		return 0, f.undecided(l, s.column, s.serial, "looks like a spreadsheet's count of days", `time_layout = "serial"`, ", or export it with a date format")
	case s.clash.line != 0:
		return 0, f.undecided(l, s.column, s.clash, "has its day and month in another order than dates above it", `time_layout = "DD/MM/YYYY"`,
			`, or "MM/DD/YYYY", and the dates that do not fit are reported as unreadable`)
	case s.open.line == 0 || order != 0:
		return order, nil
	}
	var layouts []string
	for i, layout := range []string{`"YY/MM/DD"`, `"DD/MM/YYYY"`, `"MM/DD/YYYY"`} {
		if s.votes.Possible()&(1<<i) != 0 {
			layouts = append(layouts, "time_layout = "+layout)
		}
	}
	return 0, f.undecided(l, s.column, s.open, "is ambiguous, and no other date tells the day from the month", strings.Join(layouts, " or "), "")
}

type amountSurvey struct {
	doubtful example
	// What the column's other amounts show the decimal mark to be.
	point, comma bool
}

func (s *amountSurvey) add(d *decoder) {
	var a cell.Amount
	text := d.text(schema.Amount)
	if !a.Read(text) {
		return
	}
	if a.Doubt != 0 {
		s.doubtful.note(d.rows.Line, text)
	}
	// Won and yen have no decimals. Databases do write 1.000 won, so a point proves nothing.
	whole := func(currency string) bool { return currency == "KRW" || currency == "JPY" }
	s.point = s.point || a.Mark == '.' || a.Doubt == ',' && (whole(a.Currency) || whole(d.currency()))
	s.comma = s.comma || a.Mark == ','
}

func (s *amountSurvey) decide(f *file, l *layout) (byte, error) {
	switch {
	case s.doubtful.line == 0:
		return 0, nil
	case s.point == s.comma:
		return 0, f.undecided(l, schema.Amount, s.doubtful, "is ambiguous, and the other amounts do not settle which is the decimal mark",
			`decimal_mark = "." or decimal_mark = ","`, "")
	case s.point:
		return '.', nil
	}
	return ',', nil
}
