package cell

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/controls"
)

// Any text that is a time must read the same by the quick path, and when written again.
func FuzzTime(f *testing.F) {
	for _, seed := range []string{
		"2026-08-03 14:05:00", "2026. 8. 3. PM 2:05:00", "2026년 8월 3일 (월) 오후 2시", "20260803", "03.08.2026", "3-Aug-2026", "8/23/26 2:05 pm",
		"2026-08-03T14:05:00.123+09:00", "Sept 3rd, 2026 at 12:00 a.m.", "２０２６/08/03",
	} {
		f.Add(seed, "14:05")
	}
	f.Fuzz(func(t *testing.T, text, clock string) {
		calendar := controls.NewCalendar(nil)
		new(Reading).Read(string(Join(nil, text, clock)))
		if layout, err := ParseLayout(clock); err == nil {
			layout.Read(new(Reading), text)
		}
		var r Reading
		read := r.Read(text)
		if quick, ok := ISO(text, calendar); ok && (quick.IsKnown() != read || read && quick != r.Time(0, calendar)) {
			t.Fatalf("%q is %v by the quick path, and read = %t by the other", text, quick, read)
		}
		for order := YearFirst; order <= MonthFirst && read && !r.HasOffset; order <<= 1 {
			want := r.Time(order, calendar)
			if r.Orders&order == 0 || !want.IsKnown() {
				continue
			}
			var again Reading
			if spelled := Spell(want.Start(), want.Precision()); !again.Read(spelled) || again.Time(order, calendar) != want {
				t.Fatalf("%q is %v, but %q is not", text, want, spelled)
			}
			SpellLike(text, order, want.Start(), want.Precision())
		}
	})
}

// Whatever the time package writes must be read as that moment.
func FuzzWrittenTimes(f *testing.F) {
	f.Add(uint32(1785765900))
	f.Add(uint32(951782400)) // the midnight that starts a leap day
	f.Fuzz(func(t *testing.T, seconds uint32) {
		want := time.Unix(int64(seconds), 0).UTC()
		for layout, order := range map[string]Order{
			time.RFC3339: 0, "2006. 1. 2. PM 3:04:05": 0, "20060102150405": 0, "2006년 1월 2일 15시 4분 5초": 0, "2-Jan-2006 15:04:05": 0,
			"Monday, January 2, 2006 3:04:05 PM": 0, time.RFC1123Z: 0, "02.01.2006 15:04:05": DayFirst, "1/2/2006 3:04:05 pm": MonthFirst,
		} {
			var r Reading
			if text := want.Format(layout); !r.Read(text) || !r.Time(order, controls.NewCalendar(nil)).Start().Equal(want) {
				t.Errorf("%q was not read as %v", text, want)
			}
		}
	})
}

// Any text that is an amount must give a plain decimal with the same digits.
func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"1,200,000원", "₩1,200", "1.234,56", "(1,200)", "1,200-", "1'234.5 CHF", "12,34,567", "1.5e3", ".5", "１２", "0.000"} {
		f.Add(seed)
	}
	decimal, figure := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`), regexp.MustCompile(`[1-9]`)
	f.Fuzz(func(t *testing.T, text string) {
		var a Amount
		if read := a.Read(text); Plain(text) && (!read || a.Doubt != 0 || string(a.Append(nil, 0, 0)) != text) {
			t.Fatalf("%q is plain, but is read otherwise", text)
		} else if !read {
			return
		}
		for _, mark := range []byte(".,") {
			got := string(a.Append(nil, mark, 0))
			if !decimal.MatchString(got) {
				t.Fatalf("%q gave %q", text, got)
			}
			if want := figure.FindAllString(a.whole+a.fraction, -1); strings.Join(want, "") != strings.Join(figure.FindAllString(got, -1), "") {
				t.Fatalf("%q gave %q, which has other digits", text, got)
			}
			value, _ := new(big.Rat).SetString(got)
			scaled, _ := new(big.Rat).SetString(string(a.Append(nil, mark, -3)))
			if value.Cmp(scaled.Mul(scaled, big.NewRat(1000, 1))) != 0 {
				t.Fatalf("%q does not scale exactly", text)
			}
		}
	})
}

// Whatever is written with grouping must be read as that number.
func FuzzWrittenAmounts(f *testing.F) {
	f.Add(uint64(1200000), uint8(0))
	f.Add(uint64(1234), uint8(56))
	f.Fuzz(func(t *testing.T, whole uint64, cents uint8) {
		digits, fraction := new(big.Int).SetUint64(whole).String(), string([]byte{'0' + cents/10%10, '0' + cents%10})
		for _, marks := range []string{",.", ".,", " ,", "'."} {
			text := digits
			for at := len(text) - 3; at > 0; at -= 3 {
				text = text[:at] + marks[:1] + text[at:]
			}
			for text, want := range map[string]string{text + "원": digits, text + marks[1:] + fraction: digits + "." + fraction} {
				if a := (Amount{}); !a.Read(text) || string(a.Append(nil, marks[1], 0)) != want {
					t.Errorf("%q was not read as %s", text, want)
				}
			}
		}
	})
}

// An account may lose its marks, and never a digit.
func FuzzAccount(f *testing.F) {
	for _, seed := range []string{"110-111-1111", "1234567890.0", "1,234,567,890", "0012345.0", "1,234,567,890,123,450"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Account(text)
		if got == text {
			return
		}
		digits := strings.ReplaceAll(strings.TrimSuffix(text, ".0"), ",", "")
		if strings.Trim(digits, "0123456789") != "" || got != Number(digits) || len(digits) > 15 != strings.Contains(got, "E+") {
			t.Errorf("%q became %q", text, got)
		}
	})
}
