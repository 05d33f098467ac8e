package controls

// mark is what the other rows make of a change.
type mark uint8

const (
	repeatedID mark = 1 << iota
	malformed       // R-01 fails
	madeUp          // synthetic
	outside         // of the period
	linkUnsure      // its approvals, linked by vendor and account, may be another change's
	linkTaken       // the only approval for its account belongs to another change
)

// links joins the tables.
type links struct {
	marks column[mark]
	// order lists the population's changes by change id.
	order column[uint32]
	// These are by vendor.
	changesOf, masterOf, openingOf, paymentsOf groups
	// These are by change id.
	approvalsOf, evidenceOf groups
	holders                 column[holder]
}

// link joins the tables. previous, if not nil, differs only by having fewer changes.
func (p *Population) link(previous *Population) error {
	vendors, ids := p.vendorIDs.size(), p.changeIDs.size()
	var used []idUse
	var approvals, evidence []uint32
	masterVendor := func(_ uint32, m *masterRow) uint32 { return m.vendor }
	if err := inParallel(
		func() {
			used = p.markChanges()
			p.changesOf = groupBy(&p.changes, vendors, func(_ uint32, c *changeRow) uint32 { return c.vendor })
			approvals, evidence = p.inferLinks()
		},
		func() { p.masterOf = groupBy(&p.master, vendors, masterVendor) },
		func() { p.openingOf = groupBy(&p.opening, vendors, masterVendor) },
		func() {
			p.paymentsOf = groupBy(&p.payments, vendors, func(_ uint32, payment *paymentRow) uint32 { return payment.vendor })
		},
	); err != nil {
		return err
	}
	// These read the marks.
	return inParallel(
		func() { p.holders = columnOf(p.findHolders()) },
		func() {
			p.approvalsOf = groupBy(&p.approvals, ids, func(row uint32, a *approvalRow) uint32 { return a.change.resolve(row, approvals) })
			p.evidenceOf = groupBy(&p.evidence, ids, func(row uint32, e *evidenceRow) uint32 { return e.change.resolve(row, evidence) })
			p.totals.Orphans[approvalsTable], p.totals.Orphans[evidenceTable] = int(p.approvals.length), int(p.evidence.length)
			for id, use := range used {
				if use != (idUse{}) {
					p.totals.Orphans[approvalsTable] -= p.approvalsOf.count(uint32(id))
					p.totals.Orphans[evidenceTable] -= p.evidenceOf.count(uint32(id))
				}
			}
		},
		func() { p.order = columnOf(p.sortByID(previous)) },
	)
}

// idUse counts, up to two, the rows that use a change id.
type idUse struct{ real, synthetic uint8 }

func (p *Population) markChanges() []idUse {
	used := make([]idUse, p.changeIDs.size())
	for _, c := range p.changes.all {
		if use := &used[c.id]; c.synthetic {
			use.synthetic = min(use.synthetic+1, 2)
		} else {
			use.real = min(use.real+1, 2)
		}
	}
	marks := make([]mark, p.changes.length)
	p.marks = columnOf(marks)
	for row, c := range p.changes.all {
		// A made-up row has no effect on a real one, even by taking its id.
		if use := used[c.id]; use.real > 1 || c.synthetic && use.real+use.synthetic > 1 {
			marks[row] |= repeatedID
		}
		if p.wellFormed(row, c).result == fail {
			marks[row] |= malformed
		}
		if c.synthetic {
			marks[row] |= madeUp
		}
		if !c.garbled && (c.changedAt.Before(p.settings.PeriodStart) || p.settings.PeriodEnd.Before(c.changedAt)) {
			marks[row] |= outside
		}
	}
	return used
}
