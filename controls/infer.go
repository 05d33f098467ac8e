package controls

import (
	"cmp"
	"slices"
	"sort"
)

// resolve returns the number of the change id that a row belongs to, or 0.
func (r reference) resolve(row uint32, inferred []uint32) uint32 {
	if r&byVendor == 0 {
		return uint32(r)
	}
	if inferred == nil {
		return 0
	}
	return inferred[row]
}

func (r reference) vendor() uint32 {
	if r&byVendor == 0 {
		return 0
	}
	return uint32(r &^ byVendor)
}

// claimant is a change that rows with no change id may belong to.
type claimant struct {
	// event is filed under the new account, or the old one for a removal.
	event
	change *changeRow
	// linked counts its rows, and approvals the approvals of its first stage.
	linked, approvals int
	stage             stage
	// guessed is set when only the order of events gave it a row.
	guessed bool
}

// inferLinks ties each approval and each piece of evidence that has no change id
// to one change of its vendor and account. It returns their change ids' numbers
// by row, and marks the changes whose links are in doubt.
func (p *Population) inferLinks() (approvals, evidence []uint32) {
	approvalsOf, approvals := looseRows(p, &p.approvals, func(_ uint32, a *approvalRow) uint32 { return a.change.vendor() })
	evidenceOf, evidence := looseRows(p, &p.evidence, func(_ uint32, e *evidenceRow) uint32 { return e.change.vendor() })
	if approvals == nil && evidence == nil {
		return nil, nil
	}
	var claimants []claimant
	var loose, against events
	for vendor := range p.vendorIDs.size() {
		if approvalsOf.count(vendor)+evidenceOf.count(vendor) == 0 {
			continue
		}
		claimants = p.claimants(p.changesOf.of(vendor), claimants[:0])
		for _, row := range evidenceOf.of(vendor) {
			e := p.evidence.at(row)
			if c, _ := claim(claimants, e.account, e.at, BeforeChange); c != nil {
				evidence[row] = c.change.id
			}
		}
		loose, against = loose[:0], against[:0]
		for _, row := range approvalsOf.of(vendor) {
			a := p.approvals.at(row)
			loose = append(loose, event{a.account, a.at.interval(), row})
			if c, guessed := claim(claimants, a.account, a.at, p.settings.ApprovalDeadline); c != nil {
				approvals[row] = c.change.id
				p.give(c, a, guessed)
			} else if a.decision != approved && a.decision != pending {
				against = append(against, loose[len(loose)-1])
			}
		}
		loose.sort()
		against.sort()
		p.markLinks(claimants, loose, against)
	}
	return approvals, evidence
}

// looseRows groups the rows with no change id by vendor, and makes room for their links.
func looseRows[T any](p *Population, table *column[T], vendorOf func(uint32, *T) uint32) (groups, []uint32) {
	for row, item := range table.all {
		if vendorOf(row, item) != 0 {
			return groupBy(table, p.vendorIDs.size(), vendorOf), make([]uint32, table.length)
		}
	}
	return groups{}, nil
}

// claimants appends a vendor's changes to list, by account and then by time.
func (p *Population) claimants(rows []uint32, list []claimant) []claimant {
	for _, row := range rows {
		if c := p.changes.at(row); p.counts(row) {
			list = append(list, claimant{event: event{cmp.Or(c.new, c.old), c.changedAt.interval(), row}, change: c})
		}
	}
	slices.SortFunc(list, func(a, b claimant) int {
		if order := cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.start, b.start)); order != 0 {
			return order
		}
		return p.compareChanges(a.row, b.row)
	})
	return list
}

// claim picks the change that a row belongs to. Between two changes to one
// account, the second's request time decides or, without one, the usual order.
func claim(claimants []claimant, a account, at Time, usual Deadline) (c *claimant, guessed bool) {
	if !a.exact() {
		return nil, false
	}
	when := at.interval()
	i := sort.Search(len(claimants), func(i int) bool {
		return claimants[i].account > a || claimants[i].account == a && claimants[i].start >= when.start
	})
	if i > 0 && claimants[i-1].account == a && (claimants[i-1].end > when.start || sameSecond(at, claimants[i-1].change.changedAt)) {
		return &claimants[i-1], false
	}
	var previous, next *claimant
	if i > 0 && claimants[i-1].account == a {
		previous = &claimants[i-1]
	}
	if i < len(claimants) && claimants[i].account == a {
		next = &claimants[i]
	}
	switch {
	case previous == nil || next == nil:
		return cmp.Or(previous, next), false
	case at.Before(next.change.requestedAt):
		return previous, false
	case next.start < when.end, previous.change.changedAt.Before(next.change.requestedAt):
		return next, false
	case usual == BeforePayment:
		return previous, true
	}
	return next, true
}

func (p *Population) give(c *claimant, a *approvalRow, guessed bool) {
	c.linked++
	c.guessed = c.guessed || guessed
	if a.decision != approved {
		return
	}
	// Stages are compared by name, as their numbers follow the order of the rows.
	if c.approvals == 0 || p.stages.text(uint32(a.stage)) < p.stages.text(uint32(c.stage)) {
		c.stage, c.approvals = a.stage, 0
	}
	if a.stage == c.stage {
		c.approvals++
	}
}

// markLinks marks the changes that lost an approval to another, or may have, and
// those that a decision against, which no change took, may be about.
func (p *Population) markLinks(claimants []claimant, loose, against events) {
	unsure := func(c *claimant) { *p.marks.at(c.row) |= linkUnsure }
	for len(claimants) > 0 {
		n := 1
		for n < len(claimants) && claimants[n].account == claimants[0].account {
			n++
		}
		rivals := claimants[:n]
		claimants = claimants[n:]
		doubted := p.doubtful(loose, rivals[0].account, always(), noRow, 0) != nil
		undated := n > 1 && loose.count(rivals[0].account, always()) > loose.count(rivals[0].account, always().dated())
		taken := slices.ContainsFunc(rivals, func(c claimant) bool { return c.approvals > 0 })
		spare := slices.ContainsFunc(rivals, func(c claimant) bool { return c.approvals > p.settings.RequiredApprovers })
		unserved := slices.ContainsFunc(rivals, func(c claimant) bool { return c.linked == 0 })
		for i := range rivals {
			c := &rivals[i]
			if i > 0 && taken && rivals[i-1].end > c.start {
				unsure(&rivals[i-1])
				unsure(c)
			}
			since := interval{c.start - days(p.settings.ApprovalDays), c.end}
			if c.change.requestedAt.IsKnown() {
				since = c.change.requestedAt.interval()
			}
			opposed := c.approvals > 0 && p.doubtful(against, c.account, always().maybeAfter(since), noRow, 0) != nil
			switch {
			case undated, opposed, c.linked == 0 && (doubted || spare), c.guessed && unserved:
				unsure(c)
			case c.linked == 0 && taken:
				*p.marks.at(c.row) |= linkTaken
			}
		}
	}
}
