package controls

import (
	"cmp"
	"slices"
)

// forever is later than any time, and leaves room to add to it.
const forever = 1 << 60

// interval is a Time in milliseconds, from start up to end.
type interval struct{ start, end int64 }

// interval of a time that is not known is all of time.
func (t Time) interval() interval {
	if !t.IsKnown() {
		return interval{0, forever}
	}
	return interval{t.start(), t.end()}
}

func days(n int) int64 { return int64(n) * dayMillis }

// span picks intervals: startFrom <= start < startBefore and endAfter < end <= endBy.
type span struct{ startFrom, startBefore, endAfter, endBy int64 }

func always() span { return span{0, forever, 0, forever} }

// after and before keep what certainly lies so; maybeAfter and maybeBefore keep what may.
func (s span) after(t interval) span       { s.startFrom = max(s.startFrom, t.end); return s }
func (s span) before(t interval) span      { s.endBy = min(s.endBy, t.start); return s }
func (s span) maybeAfter(t interval) span  { s.endAfter = max(s.endAfter, t.start); return s }
func (s span) maybeBefore(t interval) span { s.startBefore = min(s.startBefore, t.end); return s }

// dated leaves out times that are not known.
func (s span) dated() span { s.startFrom = max(s.startFrom, 1); return s }

// within keeps what may lie within n days of t.
func (s span) within(n int, t interval) span {
	near := interval{t.start - days(n), t.end + days(n)}
	return s.maybeAfter(near).maybeBefore(near)
}

// event is a row of some table, filed under an account.
type event struct {
	account account
	interval
	row uint32
}

// anyAccount files events that are looked up by time alone.
const anyAccount account = 0

// noRow is no row's number.
const noRow = ^uint32(0)

// events answers questions about a vendor's rows in logarithmic time, so that
// a vendor with 100,000 of them costs no more for each. Sorted by account, width
// and start, it falls into a few lanes in which ends are in order too.
type events []event

func (e events) sort() {
	if len(e) > 1 {
		e.sortSeveral()
	}
}

func (e events) sortSeveral() {
	if len(e) > 2 {
		slices.SortFunc(e, compareEvents)
	} else if compareEvents(e[0], e[1]) > 0 {
		e[0], e[1] = e[1], e[0]
	}
}

func compareEvents(a, b event) int {
	switch {
	case a.account != b.account:
		return cmp.Compare(a.account, b.account)
	case a.end-a.start != b.end-b.start:
		return cmp.Compare(a.end-a.start, b.end-b.start)
	case a.start != b.start:
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Compare(a.row, b.row)
}

// from returns the events from the first one that does not sort before the given one.
func (e events) from(a account, width, start int64) events {
	before := func(m *event) bool {
		return m.account < a || m.account == a && (m.end-m.start < width || m.end-m.start == width && m.start < start)
	}
	// Most searches end at an edge: a lane is one event, or all that are left.
	if len(e) == 0 || !before(&e[0]) {
		return e
	} else if before(&e[len(e)-1]) {
		return e[len(e):]
	}
	low, high := 1, len(e)-1
	for low < high {
		if middle := int(uint(low+high) >> 1); before(&e[middle]) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return e[low:]
}

func (e *event) in(a account, s span) bool {
	return e.account == a && e.start >= s.startFrom && e.start < s.startBefore && e.end > s.endAfter && e.end <= s.endBy
}

// fewEvents are quicker to look through than to search.
const fewEvents = 6

// lane returns the next run of a's events in s whose starts and ends are both in
// order, and the events that remain to be looked at.
func (e events) lane(a account, s span) (lane, rest events) {
	if len(e) <= fewEvents {
		for i := range e {
			if e[i].in(a, s) {
				return e[i : i+1], e[i+1:]
			}
		}
		return nil, nil
	}
	for e = e.from(a, 0, 0); len(e) > 0 && e[0].account == a; e = rest {
		width := e[0].end - e[0].start
		rest = e[1:].from(a, width+1, 0)
		lane = e[:len(e)-len(rest)].from(a, width, max(s.startFrom, s.endAfter-width+1))
		if lane = lane[:len(lane)-len(lane.from(a, width, min(s.startBefore, s.endBy-width+1)))]; len(lane) > 0 {
			return lane, rest
		}
	}
	return nil, nil
}

// first returns the event in s that starts first, other than the row skip, or nil.
func (e events) first(a account, s span, skip uint32) (first *event) {
	if len(e) <= fewEvents {
		for i := range e {
			if x := &e[i]; x.in(a, s) && x.row != skip && (first == nil || x.start < first.start) {
				first = x
			}
		}
		return first
	}
	for len(e) > 0 {
		var lane events
		if lane, e = e.lane(a, s); len(lane) > 0 && lane[0].row == skip {
			lane = lane[1:]
		}
		if len(lane) > 0 && (first == nil || lane[0].start < first.start) {
			first = &lane[0]
		}
	}
	return first
}

func (e events) has(a account, s span) bool { return e.first(a, s, noRow) != nil }

// last returns the event in s that starts last, or nil.
func (e events) last(a account, s span) (last *event) {
	for len(e) > 0 {
		var lane events
		if lane, e = e.lane(a, s); len(lane) > 0 && (last == nil || lane[len(lane)-1].start > last.start) {
			last = &lane[len(lane)-1]
		}
	}
	return last
}

// earliest returns the interval in which the first event in s happened, which
// starts at forever if there is none.
func (e events) earliest(a account, s span) interval {
	earliest := interval{forever, forever}
	for len(e) > 0 {
		var lane events
		if lane, e = e.lane(a, s); len(lane) > 0 {
			earliest = interval{min(earliest.start, lane[0].start), min(earliest.end, lane[0].end)}
		}
	}
	return earliest
}

func (e events) count(a account, s span) (count int) {
	for len(e) > 0 {
		var lane events
		lane, e = e.lane(a, s)
		count += len(lane)
	}
	return count
}

// list returns the events in s, in time order.
func (e events) list(a account, s span) (list events) {
	for len(e) > 0 {
		var lane events
		lane, e = e.lane(a, s)
		list = append(list, lane...)
	}
	slices.SortStableFunc(list, func(a, b event) int { return cmp.Compare(a.start, b.start) })
	return list
}

// maxVagueComparisons bounds the work on masked accounts, which no order can
// index. Past it, the comparison counts as unknown.
const maxVagueComparisons = 64

// doubtful returns the first event in s, other than the row skip, whose account
// may or may not be a. If known is given, events of that account are left out.
func (t *tables) doubtful(e events, a account, s span, skip uint32, known account) (first *event) {
	if a.exact() && len(e) <= fewEvents && !slices.ContainsFunc(e, func(x event) bool {
		return !x.account.exact() || x.account != a && x.account.family() == a.family()
	}) {
		return nil
	}
	compared := 0
	for len(e) > 0 {
		other := e[0].account
		if a.exact() && other.exact() && other.family() != a.family() {
			if other < a {
				e = e.from(a.family(), 0, 0)
			} else {
				e = e.from(vagueKind, 0, 0)
			}
			continue
		}
		if compared++; compared > maxVagueComparisons {
			return cmp.Or(first, &e[0])
		}
		if (other != known || !known.exact()) && t.compare(a, other) == unknown {
			// Such accounts sort in the order that they were loaded in, so the row breaks a tie.
			found := e.first(other, s, skip)
			if found != nil && (first == nil || cmp.Or(cmp.Compare(found.start, first.start), cmp.Compare(found.row, first.row)) < 0) {
				first = found
			}
		}
		e = e[1:].from(other+1, 0, 0)
	}
	return first
}

// exactly is first, for an account that can be known to be the same.
func (e events) exactly(a account, s span, skip uint32) *event {
	if !a.exact() {
		return nil
	}
	return e.first(a, s, skip)
}
