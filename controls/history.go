package controls

import "slices"

// history is what is known of one vendor. Only valid, real changes are in it.
type history struct {
	changes  events // by time alone
	added    events // changes, by new account
	replaced events // changes, by old account
	master   events // by account
	// payments has them all by time alone. The others leave out the cancelled and proposed.
	payments events
	paid     events // by time alone
	paidTo   events // by account
	// strays went to an account that the vendor did not hold then, and unclear
	// ones to an account that could not be compared.
	strays, unclear events
}

// gather fills h for a vendor, reusing its memory.
func (p *Population) gather(h *history, vendor uint32) {
	h.changes, h.added, h.replaced, h.master = h.changes[:0], h.added[:0], h.replaced[:0], h.master[:0]
	h.payments, h.paid, h.paidTo, h.strays, h.unclear = h.payments[:0], h.paid[:0], h.paidTo[:0], h.strays[:0], h.unclear[:0]
	changes, payments := p.changesOf.of(vendor), p.paymentsOf.of(vendor)
	if most := max(len(changes), len(payments)); most > pageSize {
		for _, list := range [...]*events{&h.changes, &h.added, &h.replaced, &h.payments, &h.paid, &h.paidTo} {
			*list = slices.Grow(*list, most)
		}
	}
	for _, row := range changes {
		if p.counts(row) {
			h.addChange(row, p.changes.at(row))
		}
	}
	h.master = appendListed(h.master, &p.master, &p.masterOf, vendor)
	for _, row := range payments {
		payment := p.payments.at(row)
		at := payment.at.interval()
		h.payments = append(h.payments, event{anyAccount, at, row})
		if !payment.void {
			h.paid = append(h.paid, event{anyAccount, at, row})
			h.paidTo = append(h.paidTo, event{payment.account, at, row})
		}
	}
	if len(h.changes) > 1 || len(h.payments) > 1 {
		for _, list := range [...]*events{&h.changes, &h.added, &h.replaced, &h.payments, &h.paidTo} {
			list.sort()
		}
		if len(h.paid) == len(h.payments) {
			copy(h.paid, h.payments)
		} else {
			h.paid.sort()
		}
	}
	for _, payment := range h.paidTo {
		switch p.heldWhenPaid(h, payment) {
		case different:
			h.strays = append(h.strays, event{anyAccount, payment.interval, payment.row})
		case unknown:
			h.unclear = append(h.unclear, event{anyAccount, payment.interval, payment.row})
		}
	}
	h.strays.sort()
	h.unclear.sort()
}

func (h *history) addChange(row uint32, c *changeRow) {
	at := c.changedAt.interval()
	h.changes = append(h.changes, event{anyAccount, at, row})
	if c.new != 0 {
		h.added = append(h.added, event{c.new, at, row})
	}
	if c.old != 0 {
		h.replaced = append(h.replaced, event{c.old, at, row})
	}
}

// appendListed appends a vendor's rows of a master to list, by account.
func appendListed(list events, master *column[masterRow], byVendor *groups, vendor uint32) events {
	for _, row := range byVendor.of(vendor) {
		list = append(list, event{master.at(row).account, Time{}.interval(), row})
	}
	list.sort()
	return list
}

// own picks a change's payments: from it until the vendor's next change. One that
// could lie on either side of a change belongs to both.
func (h *history) own(c *changeRow) span {
	if c.synthetic {
		return span{}
	}
	at := c.changedAt.interval()
	return always().maybeAfter(at).maybeBefore(h.changes.earliest(anyAccount, always().after(at)))
}

// replacing returns the changes that take an account away, and what they are filed under.
func (p *Population) replacing(h *history, a account) (events, account) {
	if p.can.seeOldAccount {
		return h.replaced, a
	}
	return h.changes, anyAccount
}

// heldWhenPaid is same unless the vendor certainly did not hold the account that
// was paid, which is different, or the accounts cannot be compared. The log
// decides for accounts that it mentions, and the master for the rest.
func (p *Population) heldWhenPaid(h *history, payment event) likeness {
	a := payment.account
	switch {
	case a.exact() && (h.added.has(a, always()) || h.replaced.has(a, always())):
		return p.heldByLog(h, a, payment.interval)
	case h.master.exactly(a, always(), noRow) != nil:
		return same
	case !a.exact() && len(h.master) == 0:
		return unknown
	}
	for _, list := range [...]events{h.added, h.replaced, h.master} {
		if p.doubtful(list, a, always(), noRow, 0) != nil {
			return unknown
		}
	}
	if len(h.master) == 0 {
		return same
	}
	return different
}

// heldByLog is same if some order of the log has the vendor holding a at a time.
func (p *Population) heldByLog(h *history, a account, at interval) likeness {
	replacing, key := p.replacing(h, a)
	if removal := replacing.last(key, always().before(at)); removal != nil {
		return p.mentions(h.added, a, always().maybeAfter(removal.interval).maybeBefore(at))
	}
	// An account that is taken away before it is first added was held from the start.
	first := always().maybeBefore(h.added.earliest(a, always()))
	if h.added.has(a, always().maybeBefore(at)) || replacing.has(key, first) {
		return same
	}
	return max(p.mentions(h.added, a, always().maybeBefore(at)), p.mentions(h.replaced, a, first.maybeAfter(at)))
}

// mentions says whether an event in s has the account a, which is exact.
func (p *Population) mentions(e events, a account, s span) likeness {
	switch {
	case e.has(a, s):
		return same
	case p.doubtful(e, a, s, noRow, 0) != nil:
		return unknown
	}
	return different
}

// largeVendor is the number of rows from which a history is worth keeping.
const largeVendor = 64

// historyOf returns a vendor's history, in scratch unless the vendor is large.
func (p *Population) historyOf(vendor uint32, scratch *history) *history {
	if p.changesOf.count(vendor)+p.paymentsOf.count(vendor)+p.masterOf.count(vendor) < largeVendor {
		p.gather(scratch, vendor)
		return scratch
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.histories[vendor] == nil {
		h := new(history)
		p.gather(h, vendor)
		p.histories[vendor] = h
	}
	return p.histories[vendor]
}
