package cell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
)

// SerialLayout reads a spreadsheet's day numbers, such as 46237.5.
const SerialLayout = "serial"

// Layout is a user's description of a column's times. It fixes the order of day
// and month, and reads spellings that [Reading.Read] does not.
type Layout struct {
	Order     Order
	reference string // as the time package wants it, or SerialLayout
	precision controls.Precision
}

// ParseLayout reads a layout such as "DD/MM/YYYY" or "YYMMDD hhmmss".
func ParseLayout(text string) (Layout, error) {
	if text == SerialLayout {
		return Layout{reference: text}, nil
	}
	layout, parts := Layout{precision: controls.Day}, ""
	for c := (cursor{text: text}); !c.done(); {
		var reference, part string
		switch {
		case c.take("AM/PM"):
			layout.reference, reference = strings.Replace(layout.reference, "15", "3", 1), "PM"
		case c.take("YYYY"):
			reference, part = "2006", "Y"
		case c.take("YY"):
			reference, part = "06", "Y"
		case c.take("MMM"):
			reference, part = "Jan", "M"
		case c.take("DD"):
			reference, part = "02", "D"
		case c.take("D"):
			reference, part = "2", "D"
		case c.take("HH") || c.take("H"):
			reference, layout.precision = "15", controls.Hour
		case layout.precision == controls.Hour && c.take("MM"):
			reference, layout.precision = "04", controls.Minute
		case c.take("MM"):
			reference, part = "01", "M"
		case c.take("M"):
			reference, part = "1", "M"
		case layout.precision == controls.Minute && c.take("SS"):
			reference, layout.precision = "05", controls.Second
		case isDigit(c.peek()):
			parts, c.at = "?", len(text)
		default:
			reference = text[c.at : c.at+1]
			c.at++
		}
		layout.reference, parts = layout.reference+reference, parts+part
	}
	if layout.Order = map[string]Order{"YMD": YearFirst, "DMY": DayFirst, "MDY": MonthFirst}[parts]; layout.Order == 0 {
		return Layout{}, fmt.Errorf(`%q is no layout: write one such as "DD/MM/YYYY", "MM/DD/YYYY hh:mm:ss" or %q`, text, SerialLayout)
	}
	return layout, nil
}

// Read sets r from text that has exactly this layout.
func (l Layout) Read(r *Reading, text string) bool {
	switch l.reference {
	case "":
		return false
	case SerialLayout:
		days, ok := Serial(text)
		return ok && r.Read(SpellSerial(days, time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), controls.Day))
	}
	t, err := time.Parse(l.reference, text)
	return err == nil && r.Read(Spell(t, l.precision))
}

// Serial reads a number that could be a spreadsheet's count of days, from 1927 on.
func Serial(text string) (days float64, ok bool) {
	if c := (cursor{text: text}); c.digitsAhead() != 5 {
		return 0, false
	}
	days, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return days, err == nil && days >= 10000 && days < 100000
}

// SpellSerial writes a count of days since epoch in ISO form, at the given
// precision or any finer one that the number needs.
func SpellSerial(days float64, epoch time.Time, precision controls.Precision) string {
	whole, fraction := math.Modf(days)
	clock := time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
	if precision > controls.Millisecond { // writers keep too few digits for a whole second to stay whole
		if near := clock.Round(time.Second); (near - clock).Abs() < 50*time.Millisecond {
			clock = near
		}
	}
	switch {
	case clock%time.Minute != 0:
		precision = min(precision, controls.Second)
	case clock%(24*time.Hour) != 0:
		precision = min(precision, controls.Minute)
	}
	return Spell(epoch.AddDate(0, 0, int(whole)).Add(clock), precision)
}

// Spell writes t's wall clock in ISO form.
func Spell(t time.Time, precision controls.Precision) string {
	const full = "2006-01-02 15:04:05.000"
	return t.Format(full[:[...]int{controls.Millisecond: 23, controls.Second: 19, controls.Minute: 16, controls.Hour: 13, controls.Day: 10}[precision]])
}

// SpellLike writes t's wall clock as sample is written, without losing precision.
// It returns the date and the time of day apart, and the text that joins them.
func SpellLike(sample string, order Order, t time.Time, precision controls.Precision) (date, joint, clock string) {
	var r Reading
	date, clock, _ = strings.Cut(Spell(t, precision), " ")
	if !r.read(sample) || r.Open && r.Orders&order == 0 {
		return date, " ", clock
	}
	if !r.Open {
		order = r.Orders
	}
	year, month, day := r.arrange(order)
	dayLayout, monthLayout := "02", "01"
	if month.width() == 1 || day.width() == 1 {
		dayLayout, monthLayout = "2", "1"
	}
	if month.named {
		monthLayout = "Jan"
	}
	layouts := map[*part]string{year: "2006"[4-year.width():], month: monthLayout, day: dayLayout}
	date = ""
	for i, end := range [3]int{r.parts[1].from, r.parts[2].from, r.dateEnd} {
		date += t.Format(layouts[&r.parts[i]]) + sample[r.parts[i].to:end]
	}
	rest := sample[r.dateEnd:]
	if joint = " "; strings.HasPrefix(rest, "T") || rest != "" && isDigit(rest[0]) {
		joint = rest[:strings.IndexAny(rest, "0123456789")]
	}
	return date, joint, spellClockLike(strings.TrimLeft(rest, " ,T"), t, clock)
}

func spellClockLike(sample string, t time.Time, clock string) string {
	c := cursor{text: sample}
	if run := c.digitsAhead(); run >= 4 && len(clock) > 2 {
		return strings.ReplaceAll(clock, ":", "")
	}
	if len(clock) < len("15:04") {
		return clock
	}
	twelve := t.Format("3") + clock[2:]
	for _, words := range [][2]string{{"오전", "오후"}, {"AM", "PM"}, {"am", "pm"}} {
		switch at := max(strings.Index(sample, words[0]), strings.Index(sample, words[1])); {
		case at == 0:
			return words[t.Hour()/12] + " " + twelve
		case at > 0:
			return twelve + " " + words[t.Hour()/12]
		}
	}
	return clock
}
