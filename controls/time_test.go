package controls_test

import (
	"testing"
	"time"
	_ "time/tzdata" // the tests must not depend on the machine's zones

	"github.com/tieout/tieout/controls"
)

func TestTimesKeepTheirWidth(t *testing.T) {
	for _, c := range []struct {
		zone, text, written string
		width               time.Duration
	}{
		{"Asia/Seoul", "2026-08-10", "2026-08-10", 24 * time.Hour},
		{"Asia/Seoul", "2026-08-10 14:00", "2026-08-10 14:00+09:00", time.Minute},
		{"Asia/Seoul", "2026-08-10T02:00:00Z", "2026-08-10 02:00:00Z", time.Second},
		{"Asia/Kathmandu", "2026-08-10 14:00:00.123456", "2026-08-10 14:00:00.123+05:45", time.Millisecond},
		{"UTC", "0001-01-01", "0001-01-01", 24 * time.Hour},
		{"UTC", "9999-12-31 23:59:59", "9999-12-31 23:59:59Z", time.Second},
		{"Europe/Berlin", "2026-03-29", "2026-03-29", 23 * time.Hour},
		{"Europe/Berlin", "2026-10-25", "2026-10-25", 25 * time.Hour},
		{"Europe/Berlin", "2026-10-25 02:30", "2026-10-25 02:30+02:00", time.Hour + time.Minute}, // it happened twice
		{"Europe/Berlin", "2026-10-25 03:30", "2026-10-25 03:30+01:00", time.Minute},
		{"Europe/Berlin", "2026-03-29 02:30", "unreadable", 0}, // it never happened
		{"America/Santiago", "2026-09-06", "2026-09-06", 23 * time.Hour},
		{"UTC", "2026-02-29", "unreadable", 0},
	} {
		got, _ := controls.ParseTime(c.text, must(time.LoadLocation(c.zone)))
		if width := got.End().Sub(got.Start()); got.String() != c.written || width != c.width {
			t.Errorf("%s in %s is %s for %s, want %s for %s", c.text, c.zone, got, width, c.written, c.width)
		}
	}
}

func FuzzTimeRoundTrip(f *testing.F) {
	f.Add("2026-08-10 14:00:00.5+09:00")
	f.Add("2026-08-10T14")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := controls.ParseTime(text, nil)
		var second controls.Time
		if err == nil && (second.UnmarshalText([]byte(first.String())) != nil || second.String() != first.String()) {
			t.Errorf("%q became %s, then %s", text, first, second)
		}
	})
}
