package cell

import (
	"slices"
	"strings"
)

// Join appends a date and a time of day that stand in two cells to out, as one
// text. If the cells contradict each other, that text is no time.
func Join(out []byte, date, clock string) []byte {
	const dateLength = len("2006-01-02")
	var day, moment Reading
	whole := date
	if len(date) > dateLength && day.read(date) {
		date = date[:day.dateEnd] // a spreadsheet adds midnight
	}
	timed := day.hour|day.minute|day.second|day.millisecond != 0
	switch {
	case (clock == "" || Absent(clock)) && timed:
		return append(out, whole...)
	case clock == "" || Absent(clock):
		return append(out, date...)
	case len(clock) > dateLength && moment.read(clock):
		if !moment.onEpoch() && (!day.read(whole) || moment.sortedParts() != day.sortedParts()) {
			return contradiction(out, whole, clock)
		}
		clock = strings.TrimLeft(clock[moment.dateEnd:], " ,T")
	}
	start := len(out)
	out = append(append(out, date...), ' ')
	if c := (cursor{text: clock}); c.digitsAhead() == len(clock) {
		switch len(clock) {
		case 5:
			out = append(out, '0') // 93000 has lost its leading zero
		case 4, 6:
		default:
			return contradiction(out[:start], whole, clock) // 930 could be 09:30 or 00:09:30
		}
	}
	out = append(out, clock...)
	switch {
	case !timed:
	case !moment.read(string(out[start:])) || moment.hour != day.hour || moment.minute != day.minute:
		return contradiction(out[:start], whole, clock)
	case day.HasOffset || day.precision < moment.precision:
		return append(out[:start], whole...)
	}
	return out
}

func contradiction(out []byte, date, clock string) []byte {
	return append(append(append(out, date...), " + "...), clock...)
}

// onEpoch reports whether the date is one that programs put before a bare time of day.
func (r *Reading) onEpoch() bool {
	return slices.Contains([]int{1, 1753, 1754, 1899, 1900, 1904, 1970}, r.sortedParts()[2])
}

// sortedParts is the same for a date in any order.
func (r *Reading) sortedParts() [3]int {
	values := [3]int{r.parts[0].value, r.parts[1].value, r.parts[2].value}
	slices.Sort(values[:])
	return values
}
