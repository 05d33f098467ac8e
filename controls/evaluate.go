package controls

import (
	"context"
	"slices"
	"sync"
)

// outcome is a change's verdicts in one word: three bits for each built-in
// rule, then a bit for each signal, then the flags.
type outcome uint32

const (
	resultBits  = 3
	signalShift = builtInRules * resultBits
)

const (
	inReview outcome = 1 << (signalShift + signalCount + iota)
	inDoubt          // a signal met accounts that cannot be compared
	isSynthetic
)

func signalBit(signal int) outcome { return 1 << (signalShift + signal) }

func (o outcome) result(rule int) result { return result(o>>(rule*resultBits)) & (1<<resultBits - 1) }

func (o outcome) status() Status {
	switch {
	case o.result(0) == fail:
		return Error
	case o&inReview != 0:
		return Review
	}
	return Normal
}

// needsReview reports whether a rule's result keeps a case from being normal.
func (p *Population) needsReview(rule int, r result) bool {
	return r > notTested || r == notTested && !p.waived[rule]
}

func (t *trial) outcome() (o outcome) {
	for i := range t.rules {
		if o |= outcome(t.rules[i].result) << (i * resultBits); t.needsReview(i, t.rules[i].result) {
			o |= inReview
		}
	}
	for i := range t.signals {
		if t.signals[i].result == fail {
			o |= signalBit(i)
		}
	}
	if o&t.escalating != 0 {
		o |= inReview
	}
	if t.doubted {
		o |= inDoubt
	}
	if t.change.synthetic {
		o |= isSynthetic
	}
	return o
}

// evaluate tests every vendor's changes, or only those that differ from previous.
func (p *Population) evaluate(ctx context.Context, previous *Population) error {
	outcomes := make([]outcome, p.changes.length)
	p.outcomes = columnOf(outcomes)
	var differences []difference
	stale := p.staleVendors(previous)
	if stale != nil {
		for row, o := range previous.outcomes.all {
			outcomes[row] = *o
		}
		for _, d := range previous.differences.all {
			if !stale[d.vendor] {
				differences = append(differences, *d)
			}
		}
	}
	var mutex sync.Mutex
	err := inShares(ctx, p.vendorIDs.size(), func(vendors func(func(uint32) bool)) error {
		t, h, r := &trial{Population: p}, new(history), &replay{Population: p}
		for vendor := range vendors {
			if vendor%lookups == 0 && stale == nil {
				t.touchVendors(vendor, min(vendor+lookups, p.vendorIDs.size())-1)
			}
			if stale != nil && !stale[vendor] || vendor == 0 {
				continue
			}
			rows := p.changesOf.of(vendor)
			if len(rows) == 0 && !p.can.replay {
				continue
			}
			if p.gather(h, vendor); len(rows) > lookups {
				rows = p.byTime(rows, h)
			}
			for i, row := range rows {
				if i%lookups == 0 && len(rows) > lookups {
					t.touchChanges(rows[i:min(i+lookups, len(rows))])
				}
				t.run(row, h)
				outcomes[row] = t.outcome()
			}
			if p.can.replay {
				r.vendor(vendor, h)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		differences = append(differences, r.found...)
		return nil
	})
	if err != nil {
		return err
	}
	t := &trial{Population: p}
	for row, c := range p.changes.all {
		if c.vendor == 0 {
			t.run(row, nil)
			outcomes[row] = t.outcome()
		}
	}
	p.keepDifferences(differences)
	if err := p.testHostRules(ctx); err != nil {
		return err
	}
	return inParallel(p.countRows, p.countOrphanPayments, p.findNamings, p.noteOddAccounts)
}

// byTime reorders a vendor's changes, so that each search of its history ends
// near the one before.
func (p *Population) byTime(rows []uint32, h *history) []uint32 {
	ordered := slices.DeleteFunc(slices.Clone(rows), p.counts)
	for _, change := range h.changes {
		ordered = append(ordered, change.row)
	}
	return ordered
}

// touchVendors brings some vendors' rows into the cache. Files in different
// orders scatter them, and waiting for each in turn would cost more than the rules.
func (t *trial) touchVendors(first, last uint32) {
	t.touched += touchGroups(&t.changes, &t.changesOf, first, last) +
		touchGroups(&t.master, &t.masterOf, first, last) + touchGroups(&t.payments, &t.paymentsOf, first, last)
	from, _ := t.changesOf.bounds(first)
	_, to := t.changesOf.bounds(last)
	t.touchChanges(t.changesOf.rows.slice(from, min(to, from+pageSize)))
}

// touchChanges does so for the approvals and evidence of up to pageSize changes.
func (t *trial) touchChanges(rows []uint32) {
	t.rows = t.rows[:0]
	for _, row := range rows {
		t.rows = append(t.rows, t.changes.at(row).id)
	}
	t.touched += touchFirst(&t.approvals, &t.approvalsOf, t.rows) + touchFirst(&t.evidence, &t.evidenceOf, t.rows)
}

// staleVendors marks the vendors whose verdicts the added changes can alter. It
// returns nil if that may be any.
func (p *Population) staleVendors(previous *Population) []bool {
	if previous == nil || len(p.hostRules)+len(previous.hostRules) > 0 {
		return nil
	}
	for row, before := range previous.marks.all {
		if *before != *p.marks.at(row) {
			return nil
		}
	}
	stale, accounts := make([]bool, p.vendorIDs.size()), map[account]bool{}
	for row := previous.changes.length; row < p.changes.length; row++ {
		c := p.changes.at(row)
		stale[c.vendor], accounts[c.old.family()], accounts[c.new.family()] = true, true, true
	}
	if p.holders.length > 0 {
		for _, c := range p.changes.all {
			stale[c.vendor] = stale[c.vendor] || c.new != 0 && accounts[c.new.family()]
		}
	}
	return stale
}

func (p *Population) testHostRules(ctx context.Context) error {
	if len(p.hostRules) == 0 {
		return nil
	}
	p.totals.HostResults = make([][resultCount]int, len(p.hostRules))
	for range p.hostRules {
		p.hostResults = append(p.hostResults, columnOf(make([]result, p.changes.length)))
	}
	return inShares(ctx, p.order.length, func(positions func(func(uint32) bool)) error {
		view := p.View(English)
		defer view.Close()
		for position := range positions {
			row := *p.order.at(position)
			if p.outcomes.at(row).status() == Error {
				continue
			}
			view.try(row)
			for i, finding := range view.hostFindings() {
				r, _ := resultOf(finding.Result)
				if *p.hostResults[i].at(row) = r; p.needsReview(builtInRules+i, r) {
					*p.outcomes.at(row) |= inReview
				}
			}
		}
		return nil
	})
}

func (p *Population) countRows() {
	t := &p.totals
	t.Outcomes = map[outcome]int{}
	var last outcome
	run := 0 // most rows repeat the outcome before them
	for row, c := range p.changes.all {
		marks := *p.marks.at(row)
		if marks&outside != 0 {
			continue
		}
		if o := *p.outcomes.at(row); o != last {
			t.Outcomes[last] += run
			last, run = o, 0
		}
		run++
		for i := range p.hostResults {
			t.HostResults[i][*p.hostResults[i].at(row)]++
		}
		if at := c.changedAt.bits; marks&(malformed|madeUp) == 0 {
			if t.Last = max(t.Last, at); t.First == 0 || at < t.First {
				t.First = at
			}
		}
	}
	t.Outcomes[last] += run
}

func (p *Population) countOrphanPayments() {
	orphans := int(p.payments.length)
	for vendor := range p.vendorIDs.size() {
		if !p.can.seeMaster || p.masterOf.count(vendor) > 0 || p.changesOf.count(vendor) > 0 || p.openingOf.count(vendor) > 0 {
			orphans -= p.paymentsOf.count(vendor)
		}
	}
	p.totals.Orphans[paymentsTable] = orphans
}
