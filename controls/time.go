package controls

import (
	"fmt"
	"time"
)

// Precision is how exactly a time was written.
type Precision uint8

// The precisions.
const (
	Millisecond Precision = iota + 1
	Second
	Minute
	Hour
	Day
)

// Time is an interval as wide as its precision: 2026-08-10 is that whole day,
// and 2026-08-10 14:00 that whole minute. The zero Time is blank.
type Time struct{ bits uint64 }

// A Time is one word, so that millions of them stay small and hold no pointer.
// From the top: the start, the zone offset, the slack, whether it has a zone,
// and the precision. Slack is what a clock change adds to the width.
const (
	precisionMask = 7
	zonedBit      = 1 << 3
	slackShift    = 4 // 4 bits: half hours, from -2
	offsetShift   = 8 // 7 bits: quarter hours, from -64
	startShift    = 15

	unreadableBits = precisionMask

	secondMillis = 1000
	minuteMillis = 60 * secondMillis
	hourMillis   = 60 * minuteMillis
	dayMillis    = 24 * hourMillis
	// epochMillis puts the start of every time from the year 1 above zero.
	epochMillis = (719162 + 2) * dayMillis
)

func pack(unixMilli int64, offsetSeconds int, zoned bool, p Precision, slackMillis int64) Time {
	bits := uint64(unixMilli+epochMillis)<<startShift | uint64(p) |
		uint64(min(max(offsetSeconds/900, -64), 63)+64)<<offsetShift |
		uint64(min(max(slackMillis/(hourMillis/2), -2), 13)+2)<<slackShift
	if zoned {
		bits |= zonedBit
	}
	return Time{bits}
}

// UnreadableTime stands for text that is not a real time.
func UnreadableTime() Time { return Time{unreadableBits} }

// TimeOf returns the interval of the given precision that holds t, in t's zone.
func TimeOf(t time.Time, p Precision) Time {
	year, month, day := t.Date()
	if p == Day {
		return NewCalendar(t.Location()).Time(year, int(month), day, 0, 0, 0, 0, Day)
	}
	if year < 1 || year > 9999 || p < Millisecond || p > Day {
		return UnreadableTime()
	}
	_, offset := t.Zone()
	local := t.UnixMilli() + int64(offset)*secondMillis + epochMillis
	return pack(t.UnixMilli()-local%p.millis(), offset, true, p, 0)
}

// ParseTime reads an ISO time such as "2026-08-10", "2026-08-10 14:00" or
// "2026-08-10T14:00:00+09:00", and keeps its precision. Text with no offset is
// in zone, which may be nil. Blank text gives the zero Time.
func ParseTime(text string, zone *time.Location) (Time, error) {
	if text == "" {
		return Time{}, nil
	}
	iso := text
	if len(iso) > 10 && iso[10] == ' ' {
		iso = iso[:10] + "T" + iso[11:]
	}
	for _, form := range []struct {
		layout    string
		precision Precision
	}{{"2006-01-02", Day}, {"2006-01-02T15", Hour}, {"2006-01-02T15:04", Minute}, {"2006-01-02T15:04:05", Second}} {
		precision := form.precision
		if len(iso) > 19 && iso[19] == '.' {
			precision = Millisecond
		}
		if t, err := time.Parse(form.layout+"Z07:00", iso); err == nil {
			return TimeOf(t, precision), nil
		}
		if t, err := time.Parse(form.layout, iso); err == nil {
			local := NewCalendar(zone).Time(t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond()/1e6, precision)
			if local.IsKnown() {
				return local, nil
			}
		}
	}
	return UnreadableTime(), fmt.Errorf("%q is not a real time: write it as 2026-08-10 or 2026-08-10 14:00:00", text)
}

// IsZero reports whether t is blank.
func (t Time) IsZero() bool { return t.bits == 0 }

// IsUnreadable reports whether t stands for text that is not a real time.
func (t Time) IsUnreadable() bool { return t.bits == unreadableBits }

// IsKnown reports whether t is neither blank nor unreadable.
func (t Time) IsKnown() bool { return t.bits > unreadableBits }

// Equal reports whether t and u are the same interval, written in the same zone.
func (t Time) Equal(u Time) bool { return t == u }

// Precision returns how exactly t was written, or 0 if t is not known.
func (t Time) Precision() Precision {
	if !t.IsKnown() {
		return 0
	}
	return Precision(t.bits & precisionMask)
}

// Start returns the first instant of t, or the zero time if t is not known.
func (t Time) Start() time.Time {
	if !t.IsKnown() {
		return time.Time{}
	}
	return time.UnixMilli(t.start() - epochMillis).In(time.FixedZone("", int(t.offset()/secondMillis)))
}

// End returns the first instant after t, or the zero time if t is not known.
func (t Time) End() time.Time {
	if !t.IsKnown() {
		return time.Time{}
	}
	return t.Start().Add(time.Duration(t.end()-t.start()) * time.Millisecond)
}

// Day returns the whole day on which t lies, in the zone that t was written in.
func (t Time) Day() Time {
	if !t.IsKnown() || t.Precision() == Day {
		return t
	}
	midnight := t.start() - (t.start()+t.offset())%dayMillis
	return pack(midnight-epochMillis, int(t.offset()/secondMillis), t.bits&zonedBit != 0, Day, 0)
}

// Before reports whether all of t is certainly before all of u. It is false
// when they overlap, or when either is not known.
func (t Time) Before(u Time) bool { return t.IsKnown() && u.IsKnown() && t.end() <= u.start() }

// Within reports whether the shortest possible gap between t and u is at most
// days x 24 hours. It is false when either is not known.
func (t Time) Within(days int, u Time) bool {
	return t.IsKnown() && u.IsKnown() && max(u.start()-t.end(), t.start()-u.end()) < int64(days)*dayMillis
}

// String writes t in ISO form at its own precision, with its offset if it has
// a zone and a time of day.
func (t Time) String() string {
	switch {
	case t.IsZero():
		return ""
	case t.IsUnreadable():
		return "unreadable"
	}
	layout := [...]string{Millisecond: "2006-01-02 15:04:05.000", Second: time.DateTime,
		Minute: "2006-01-02 15:04", Hour: "2006-01-02 15", Day: time.DateOnly}[t.Precision()]
	if t.bits&zonedBit != 0 && t.Precision() != Day {
		layout += "Z07:00"
	}
	return t.Start().Format(layout)
}

// MarshalText writes t as String does.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote. A date alone has no zone.
func (t *Time) UnmarshalText(text []byte) (err error) {
	if string(text) == "unreadable" {
		*t = UnreadableTime()
		return nil
	}
	*t, err = ParseTime(string(text), nil)
	return err
}

func (t Time) start() int64  { return int64(t.bits >> startShift) }
func (t Time) offset() int64 { return (int64(t.bits>>offsetShift&127) - 64) * 15 * minuteMillis }

func (t Time) end() int64 {
	return t.start() + Precision(t.bits&precisionMask).millis() + (int64(t.bits>>slackShift&15)-2)*(hourMillis/2)
}

func (p Precision) millis() int64 {
	return precisionMillis[p&precisionMask]
}

var precisionMillis = [precisionMask + 1]int64{1, Millisecond: 1, Second: secondMillis, Minute: minuteMillis, Hour: hourMillis, Day: dayMillis, 1, 1}

// sameSecond reports whether both times name one and the same second.
func sameSecond(t, u Time) bool {
	return t.IsKnown() && u.IsKnown() && t.Precision() <= Second && u.Precision() <= Second &&
		t.start()/secondMillis == u.start()/secondMillis
}
