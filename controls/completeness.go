package controls

import (
	"cmp"
	"slices"
	"sort"
)

// difference is an account on which the master and the replayed log disagree.
type difference struct {
	account account
	vendor  uint32
	kind    differenceKind
	place   place
}

type differenceKind uint32

const (
	addedUnlogged differenceKind = iota
	removedUnlogged
	// incomparable is no finding: the account may be listed under another spelling.
	incomparable
)

// replay compares vendors' masters with their logs. It reuses its memory.
type replay struct {
	*Population
	log     history
	opening events
	found   []difference
}

// vendor replays one vendor's log on its opening accounts.
func (r *replay) vendor(vendor uint32, h *history) {
	log := &r.log
	log.changes, log.added, log.replaced = log.changes[:0], log.added[:0], log.replaced[:0]
	for _, e := range h.changes {
		// The opening master already shows what came before the period.
		if c := *r.changes.at(e.row); !c.changedAt.Before(r.settings.PeriodStart) {
			if c.old == c.new && c.old.exact() {
				c.old = 0 // a change of bank takes nothing away
			}
			log.addChange(e.row, &c)
		}
	}
	log.added.sort()
	log.replaced.sort()
	r.opening = appendListed(r.opening[:0], &r.tables.opening, &r.openingOf, vendor)

	for _, listed := range h.master {
		a, b := listed.account, r.master.at(listed.row).bank()
		if a == 0 {
			continue
		}
		like := different
		if added, kept, _ := r.fate(a); added != nil {
			like = r.compare(a, a).atBanks(b, r.bankOf(added))
		} else if kept {
			like, _ = r.listedAs(r.opening.from(1, 0, 0), &r.tables.opening, a, b)
		}
		r.report(like, difference{a, vendor, addedUnlogged, place{vendorsTable, listed.row}}, log.added)
	}
	expect := func(a account, b bank, at place) {
		like, _ := r.listedAs(h.master.from(1, 0, 0), &r.master, a, b)
		r.report(like, difference{a, vendor, removedUnlogged, at}, log.replaced)
	}
	for _, opening := range r.opening {
		if a := opening.account; a != 0 {
			if added, kept, certain := r.fate(a); added == nil && kept && certain {
				expect(a, r.tables.opening.at(opening.row).bank(), place{openingTable, opening.row})
			}
		}
	}
	for i, change := range log.added {
		if a := change.account; i == 0 || log.added[i-1].account != a {
			if added, _, certain := r.fate(a); added != nil && certain {
				expect(a, r.bankOf(added), place{changesTable, added.row})
			}
		}
	}
}

// fate says what the log does with an account. added is the change that may leave
// it held. With none, kept reports whether it may stay as in the opening master.
// certain is false where the log's order, or what a change replaced, is unknown.
func (r *replay) fate(a account) (added *event, kept, certain bool) {
	replacing, key := r.replacing(&r.log, a)
	if !a.exact() && key != anyAccount {
		// Which changes took such an account away is left to report.
		added = r.log.added.last(a, always())
		return added, added == nil, true
	}
	removal := replacing.last(key, always())
	if removal == nil {
		added = r.log.added.last(a, always())
		return added, added == nil, true
	}
	if added = r.log.added.last(a, always().maybeAfter(removal.interval)); added != nil {
		since := always().maybeAfter(added.interval)
		removals := replacing.count(key, since)
		if key == anyAccount {
			removals -= r.log.added.count(a, since)
		}
		return added, false, removals == 0
	}
	// A log with no old account does not say which of several was replaced.
	return nil, key == anyAccount && len(r.opening) > 1, false
}

// bankOf is the bank that the last addition of an account gave, or blank if
// another could be the last.
func (r *replay) bankOf(added *event) bank {
	if r.log.added.count(added.account, always().maybeAfter(added.interval)) > 1 {
		return 0
	}
	return r.changes.at(added.row).bank
}

// report records a difference, unless a change to a like account may explain it.
func (r *replay) report(like likeness, d difference, explanations events) {
	if like == same {
		return
	}
	if like == unknown || r.doubtful(explanations, d.account, always(), noRow, 0) != nil {
		d.kind = incomparable
	}
	r.found = append(r.found, d)
}

// keepDifferences stores each once, by vendor, with the incomparable ones last.
func (p *Population) keepDifferences(list []difference) {
	slices.SortFunc(list, func(a, b difference) int {
		if order := cmp.Compare(a.kind/incomparable, b.kind/incomparable); order != 0 {
			return order
		}
		if a.vendor != b.vendor {
			return cmp.Compare(p.vendorIDs.text(a.vendor), p.vendorIDs.text(b.vendor))
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(p.accountText(a.account), p.accountText(b.account)), cmp.Compare(a.place.row, b.place.row))
	})
	list = slices.CompactFunc(list, func(a, b difference) bool {
		return a.vendor == b.vendor && a.kind == b.kind && a.account == b.account
	})
	p.differences = columnOf(list)
	p.totals.Unlogged = sort.Search(len(list), func(i int) bool { return list[i].kind == incomparable })
}
