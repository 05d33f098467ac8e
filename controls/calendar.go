package controls

import "time"

// Calendar turns wall-clock readings in one zone into Times, quickly enough for
// millions of rows. It is not safe for concurrent use.
type Calendar struct {
	zone *time.Location
	// days remembers the zone's offset on days that no clock change is near.
	days [512]struct {
		date     int32
		midnight Time // with no precision
	}
}

// NewCalendar returns a calendar for zone. With nil, times have no zone: they
// compare as UTC and print with no offset.
func NewCalendar(zone *time.Location) *Calendar { return &Calendar{zone: zone} }

// Time returns the interval that starts at the given reading, whose parts finer
// than p must be zero. It is unreadable if no clock in the zone ever showed
// that reading. A reading that a clock change repeats covers both moments.
func (c *Calendar) Time(year, month, day, hour, minute, second, millisecond int, p Precision) Time {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31 || p < Millisecond || p > Day ||
		uint(hour) > 23 || uint(minute) > 59 || uint(second) > 59 || uint(millisecond) > 999 {
		return UnreadableTime()
	}
	clock := int64(hour*hourMillis + minute*minuteMillis + second*secondMillis + millisecond)
	date := int32(year<<9 | month<<5 | day)
	known := &c.days[uint32(date)%uint32(len(c.days))]
	if known.date != date {
		midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if midnight.Day() != day {
			return UnreadableTime()
		}
		early, late := c.offsetAt(midnight.UnixMilli()-dayMillis), c.offsetAt(midnight.UnixMilli()+2*dayMillis)
		if early != late {
			return c.nearClockChange(midnight.UnixMilli()+clock, early, late, p)
		}
		known.date, known.midnight = date, pack(midnight.UnixMilli()-int64(early)*secondMillis, early, c.zone != nil, 0, 0)
	}
	return Time{known.midnight.bits + uint64(clock)<<startShift | uint64(p)}
}

func (c *Calendar) offsetAt(unixMilli int64) int {
	if c.zone == nil {
		return 0
	}
	_, offset := time.UnixMilli(unixMilli).In(c.zone).Zone()
	return offset
}

// nearClockChange places a reading that either of two offsets may govern.
func (c *Calendar) nearClockChange(reading int64, early, late int, p Precision) Time {
	// moments gives the first and last instant at which the clock showed a
	// reading. For a skipped reading, both are when the clock would have shown it.
	moments := func(reading int64) (first, last int64, shown bool) {
		first, last = reading-int64(early)*secondMillis, reading-int64(late)*secondMillis
		underEarly, underLate := c.offsetAt(first) == early, c.offsetAt(last) == late
		switch {
		case underEarly && underLate:
			return first, last, true
		case underLate:
			return last, last, true
		}
		return first, first, underEarly
	}
	first, last, shown := moments(reading)
	if p == Day {
		next, _, _ := moments(reading + dayMillis)
		return pack(first, c.offsetAt(first), true, Day, next-first-dayMillis)
	}
	if !shown {
		return UnreadableTime()
	}
	return pack(first, c.offsetAt(first), true, p, last-first)
}
