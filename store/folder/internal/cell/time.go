// Package cell reads times, amounts and accounts as people and programs spell them.
package cell

import (
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/controls"
)

// Order is a set of orders in which a date's three parts may stand.
type Order uint8

// The orders.
const (
	YearFirst Order = 1 << iota
	DayFirst
	MonthFirst
)

// Reading is a time as it was written, before its order and zone are settled.
type Reading struct {
	// Orders are those in which the date is a real one.
	Orders Order
	// Open says that the spelling alone does not fix the order.
	Open bool
	// HasOffset says that the text gives its own zone.
	HasOffset bool

	parts                             [3]part
	dateEnd                           int
	dotted                            bool
	hour, minute, second, millisecond int
	precision                         controls.Precision
	offset                            int
}

// part is a number or a month's name, and where it stands in the text.
type part struct {
	value, from, to int
	named           bool
}

func (p part) width() int { return p.to - p.from }

// Read sets r from text, and reports whether that is a real time in some order.
func (r *Reading) Read(text string) bool {
	if r.read(text) {
		return true
	}
	narrow := norm.NFKC.String(text)
	return narrow != text && r.read(narrow)
}

// ReadDate is as Read, but may leave whatever follows the date unread.
func (r *Reading) ReadDate(text string) bool {
	*r = Reading{precision: controls.Day}
	return r.readDate(&cursor{text: text}) || r.Read(text)
}

func (r *Reading) read(text string) bool {
	*r = Reading{precision: controls.Day}
	c := cursor{text: text}
	c.weekday()
	if !r.readDate(&c) {
		return false
	}
	if r.dateEnd = c.at; c.done() {
		return true
	}
	c.weekday()
	if c.skip(" ,"); c.done() {
		return true
	}
	_ = c.take("T") || c.take("at ") || c.at == r.dateEnd && (c.take(":") || c.take("_"))
	return r.readClock(&c) && r.readZone(&c) && c.done()
}

func (r *Reading) readDate(c *cursor) bool {
	if run := c.digitsAhead(); run == 8 || run == 12 || run == 14 {
		for i, width := range [3]int{4, 2, 2} {
			r.parts[i] = c.number(width)
		}
		year := r.parts[0].value
		return (year >= 1900 && year < 2200 || year == 9999) && r.allow(YearFirst)
	}
	korean := false
	for i, unit := range [3]string{"년", "월", "일"} {
		p := c.number(4)
		if p.width() == 0 {
			if p = c.monthName(); !p.named {
				return false
			}
		}
		r.parts[i] = p
		if c.peek() >= 0x80 && c.take(unit) {
			korean = true
		} else if c.peek() >= 'a' && !p.named {
			_ = c.take("st") || c.take("nd") || c.take("rd") || c.take("th")
		}
		if i == 0 {
			r.dotted = c.peek() == '.'
		}
		if i == 2 {
			c.take(".")
			break
		}
		c.spaces()
		if mark := c.peek(); mark >= ',' && mark <= '/' { // one of , - . /
			c.at++
			c.spaces()
		}
		if c.at == p.to && !p.named && c.digitsAhead() > 0 {
			return false
		}
	}
	first, middle, last := r.parts[0], r.parts[1], r.parts[2]
	switch {
	case last.named || first.named && middle.named || !middle.named && middle.width() > 2:
		return false
	case first.named:
		return r.allow(MonthFirst)
	case korean || first.width() == 4:
		return r.allow(YearFirst)
	case middle.named:
		return r.allow(DayFirst)
	}
	r.Open = true
	return r.allow(YearFirst | DayFirst | MonthFirst)
}

// allow keeps those of the orders in which the date is real.
func (r *Reading) allow(orders Order) bool {
	for order := YearFirst; order <= MonthFirst; order <<= 1 {
		if orders&order == 0 {
			continue
		}
		y, m, d := r.arrange(order)
		if year := fullYear(y); (y.width() == 2 || y.width() == 4) && d.width() <= 2 && (m.named || m.width() <= 2) &&
			year > 0 && m.value >= 1 && m.value <= 12 && d.value >= 1 && d.value <= daysIn(year, m.value) {
			r.Orders |= order
		}
	}
	return r.Orders != 0
}

func (r *Reading) arrange(order Order) (year, month, day *part) {
	switch order {
	case DayFirst:
		return &r.parts[2], &r.parts[1], &r.parts[0]
	case MonthFirst:
		return &r.parts[2], &r.parts[0], &r.parts[1]
	}
	return &r.parts[0], &r.parts[1], &r.parts[2]
}

// fullYear reads two digits as 1969 to 2068, as POSIX does.
func fullYear(p *part) int {
	switch {
	case p.width() > 2:
		return p.value
	case p.value >= 69:
		return 1900 + p.value
	}
	return 2000 + p.value
}

func daysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int("\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"[month-1])
}

func (r *Reading) readClock(c *cursor) bool {
	half := c.meridiem()
	run := c.digitsAhead()
	compact := run == 4 || run == 6
	if run == 0 || run > 2 && !compact {
		return false
	}
	r.hour, r.precision = c.number(2).value, controls.Hour
	korean := c.peek() >= 0x80 && c.take("시")
	for i, field := range [2]*int{&r.minute, &r.second} {
		if korean {
			c.spaces()
		}
		if korean || compact {
			if c.digitsAhead() == 0 {
				break
			}
		} else if !c.take(":") {
			break
		}
		p := c.number(2)
		if korean && !c.take([2]string{"분", "초"}[i]) || !korean && p.width() != 2 {
			return false
		}
		*field = p.value
		r.precision--
	}
	if r.precision == controls.Second && (c.take(".") || c.take(",")) {
		fraction := c.number(3)
		if fraction.width() == 0 {
			return false
		}
		r.millisecond, r.precision = fraction.value*[4]int{0, 100, 10, 1}[fraction.width()], controls.Millisecond
		c.at += c.digitsAhead()
	}
	if half == noHalf && !c.done() {
		half = c.meridiem()
	}
	if half != noHalf {
		if r.hour > 12 || r.hour == 0 && half == afternoon {
			return false
		}
		r.hour = r.hour%12 + int(half)
	}
	return r.hour < 24 && r.minute < 60 && r.second < 60 && (r.precision < controls.Hour || korean || half != noHalf || run == 2)
}

func (r *Reading) readZone(c *cursor) bool {
	if c.spaces(); c.done() {
		return true
	}
	r.HasOffset = true
	if c.take("KST") || c.take("JST") {
		r.offset = 9 * 3600
		return true
	}
	if c.take("Z") || (c.take("UTC") || c.take("GMT")) && c.done() {
		return true
	}
	sign := 1
	if c.take("-") {
		sign = -1
	} else if !c.take("+") {
		return false
	}
	hours := c.number(2)
	colon := c.take(":")
	minutes := c.number(2)
	r.offset = sign * (hours.value*3600 + minutes.value*60)
	return hours.width() > 0 && hours.value <= 14 && minutes.value < 60 && minutes.value%15 == 0 &&
		(minutes.width() == 2 || minutes.width() == 0 && !colon)
}

// Time places the reading. The order matters only if the reading is Open, and
// the calendar only if it has no offset.
func (r *Reading) Time(order Order, calendar *controls.Calendar) controls.Time {
	if !r.Open {
		order = r.Orders
	} else if r.Orders&order == 0 {
		return controls.UnreadableTime()
	}
	y, m, d := r.arrange(order)
	if !r.HasOffset {
		return calendar.Time(fullYear(y), m.value, d.value, r.hour, r.minute, r.second, r.millisecond, r.precision)
	}
	zone := time.FixedZone("", r.offset)
	return controls.TimeOf(time.Date(fullYear(y), time.Month(m.value), d.value, r.hour, r.minute, r.second, r.millisecond*1e6, zone), r.precision)
}

// cursor is a position in text.
type cursor struct {
	text string
	at   int
}

func (c *cursor) done() bool { return c.at == len(c.text) }

func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

func (c *cursor) spaces() {
	for c.peek() == ' ' {
		c.at++
	}
}

func (c *cursor) skip(set string) {
	for !c.done() && strings.IndexByte(set, c.peek()) >= 0 {
		c.at++
	}
}

// take passes over word, in any letter case, if it comes next.
func (c *cursor) take(word string) bool {
	end := c.at + len(word)
	if end > len(c.text) || c.text[c.at]|0x20 != word[0]|0x20 {
		return false
	}
	if next := c.text[c.at:end]; next != word && (word[0] >= 0x80 || !strings.EqualFold(next, word)) {
		return false
	}
	c.at = end
	return true
}

func (c *cursor) digitsAhead() (n int) {
	for c.at+n < len(c.text) && isDigit(c.text[c.at+n]) {
		n++
	}
	return n
}

func (c *cursor) number(maxDigits int) part {
	p := part{from: c.at}
	for ; c.at-p.from < maxDigits && isDigit(c.peek()); c.at++ {
		p.value = p.value*10 + int(c.text[c.at]-'0')
	}
	p.to = c.at
	return p
}

// name passes over an English name, whole or cut to three letters.
func (c *cursor) name(name string) bool { return c.take(name) || c.take(name[:3]) }

func (c *cursor) monthName() part {
	from := c.at
	for month := time.January; month <= time.December; month++ {
		if c.name(month.String()) {
			_ = month == time.September && c.take("t")
			return part{value: int(month), from: from, to: c.at, named: true}
		}
	}
	return part{}
}

// weekday passes over the name of a day, which adds nothing to a date.
func (c *cursor) weekday() {
	ahead := *c
	ahead.spaces()
	bracket := ahead.take("(")
	if ahead.peek() < 'A' || ahead.take("오") { // 오전 and 오후 are far commoner here
		return
	}
	for day, korean := range [7]string{"일", "월", "화", "수", "목", "금", "토"} {
		if ahead.name(time.Weekday(day).String()) || ahead.take(korean) {
			ahead.take("요일")
			if !bracket || ahead.take(")") {
				ahead.skip(" ,")
				*c = ahead
			}
			return
		}
	}
}

// half is the hour at which a half of the day starts.
type half int

const (
	noHalf    half = -1
	morning   half = 0
	afternoon half = 12
)

func (c *cursor) meridiem() half {
	c.spaces()
	found := noHalf
	switch {
	case c.peek() < 'A':
	case c.take("오전") || c.take("am") || c.take("a.m."):
		found = morning
	case c.take("오후") || c.take("pm") || c.take("p.m."):
		found = afternoon
	}
	c.spaces()
	return found
}

func isDigit(b byte) bool { return b-'0' <= 9 }
