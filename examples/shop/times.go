package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

var (
	// slashLayouts are the two readings of 01/02/2026.
	slashLayouts = []string{"2/1/2006", "1/2/2006"}
	yearFirst    = regexp.MustCompile(`^(\d{4})[-./년] ?(\d\d?)[-./월] ?(\d\d?)[.일]?[ T]*`)
	koreanHalf   = regexp.MustCompile(`(오전|오후) ?(\S+)`)
)

// narrow drops the reading that a date such as 13/08/2026 rules out for its file.
func narrow(layouts []string, cell string) []string {
	if len(layouts) == 1 {
		return layouts
	}
	date, _, _ := strings.Cut(cell, " ")
	fitting := slices.DeleteFunc(slices.Clone(layouts), func(layout string) bool {
		_, err := time.Parse(layout, date)
		return err != nil
	})
	if len(fitting) == 1 {
		return fitting
	}
	return layouts
}

// sortByTime orders one shipment's rows, if every layout gives the same order.
// Without any time, the file's order stands.
func sortByTime(rows []row, layouts []string) error {
	if len(rows) == 1 || !slices.ContainsFunc(rows, func(r row) bool { return r.cells[5] != "" }) {
		return nil
	}
	unordered := func(r row) error {
		return fmt.Errorf("%s:%d: updated_at %.40q cannot be put in order: write it year first, like 2026-08-10 14:05", shipmentsTable.name, r.line, r.cells[5])
	}
	for reading, layout := range layouts {
		times := map[int]time.Time{}
		for _, r := range rows {
			var ok bool
			if times[r.line], ok = parseTime(r.cells[5], layout); !ok {
				return unordered(r)
			}
		}
		earlier := func(a, b row) int { return times[a.line].Compare(times[b.line]) }
		if reading == 0 {
			slices.SortStableFunc(rows, earlier)
		} else if !slices.IsSortedFunc(rows, earlier) {
			return unordered(rows[0])
		}
	}
	return nil
}

// spellSerial writes out a spreadsheet's count of days, and leaves other text as it is.
func spellSerial(cell string) string {
	days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if plausible := 30_000 <= days && days < 100_000; err != nil || !plausible {
		return cell
	}
	t := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(days * 24 * float64(time.Hour))).Round(time.Second)
	return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00")
}

func parseTime(text, slashLayout string) (time.Time, bool) {
	text = yearFirst.ReplaceAllString(strings.ToUpper(textmatch.Fold(text)), "$1-$2-$3 ")
	if koreanHalf.MatchString(text) {
		text = strings.NewReplacer("오전", "AM", "오후", "PM").Replace(koreanHalf.ReplaceAllString(text, "$2 $1"))
	}
	for _, date := range []string{"2006-1-2", slashLayout, "2.1.2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006"} {
		for _, clock := range []string{" 15:04", " 15:04:05", "", " 15:04Z07:00", " 15:04:05Z07:00", " 15:04:05 Z07:00", " 3:04 PM", " 3:04:05 PM"} {
			if t, err := time.Parse(date+clock, strings.TrimSpace(text)); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
