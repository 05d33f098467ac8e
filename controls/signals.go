package controls

import "slices"

const (
	signalCount = 10
	// frequentCount is the number of changes from which they are frequent.
	frequentCount = 3
	// approvePermission is what a user needs to approve a change.
	approvePermission = "vendor:approve"
)

func raised(why phrase, in table, row uint32) verdict { return verdict{fail, place{in, row}, why} }

// raisedBy raises a signal if there is an event to cite.
func raisedBy(why phrase, in table, e *event) verdict {
	if e == nil {
		return verdict{}
	}
	return raised(why, in, e.row)
}

// raiseSignals fills t.signals in the order of SignalNames.
func (t *trial) raiseSignals() {
	raise := func(i int, signal func(*trial) verdict) {
		if t.can.raise[i] {
			t.signals[i] = signal(t)
		}
	}
	raise(0, (*trial).reverted)
	raise(1, (*trial).paidSoon)
	raise(2, (*trial).paidUnapproved)
	raise(3, (*trial).paidOtherAccount)
	raise(4, (*trial).sharedAccount)
	raise(5, (*trial).approverUnauthorized)
	raise(6, (*trial).unverified)
	raise(7, (*trial).holderMismatch)
	raise(8, (*trial).dormantVendor)
	raise(9, (*trial).frequentChanges)
	t.doubted = t.doubted || t.change.new.vague() || t.change.old.vague() ||
		t.can.seePaidAccount && t.history.unclear.has(anyAccount, t.own)
}

// reverted also takes a change whose order is unknown: a change and a change
// back on one day is the classic fraud.
func (t *trial) reverted() verdict {
	c := t.change
	if c.old == c.new {
		return verdict{}
	}
	soon := always().maybeAfter(t.at).within(t.settings.RevertedDays, t.at)
	back := t.history.added.exactly(c.old, soon, t.row)
	if back == nil {
		t.doubted = t.doubted || c.old != 0 && t.doubtful(t.history.added, c.old, soon, t.row, 0) != nil
	} else if back.start < t.at.end {
		return raised(restoredAtSameTime, changesTable, back.row)
	}
	return raisedBy(restored, changesTable, back)
}

// paidInBetween picks the payments made before a change was undone, whatever
// other changes came between.
func (t *trial) paidInBetween(back interval) span {
	if t.change.synthetic {
		return span{}
	}
	return always().dated().maybeAfter(t.at).maybeBefore(back)
}

func (t *trial) paidSoon() verdict {
	soon := t.own.dated().within(t.settings.PaidSoonDays, t.at)
	return raisedBy(paidSoonAfter, paymentsTable, t.history.paidTo.exactly(t.change.new, soon, noRow))
}

func (t *trial) paidUnapproved() verdict {
	paid := t.history.paidTo
	if *t.marks.at(t.row)&linkUnsure != 0 {
		return verdict{}
	}
	if len(t.stages) == 0 {
		return raisedBy(paidWithNoApproval, paymentsTable, paid.exactly(t.change.new, t.own, noRow))
	}
	for _, stage := range t.stages {
		if payment := t.paidWhileWithheld(stage); payment != nil {
			return raised(paidWhileNotGranted, paymentsTable, payment.row)
		}
	}
	return verdict{}
}

// paidWhileWithheld looks for a payment in the gaps between the times in which
// a stage may have been granted: from each approval until a later decision against.
func (t *trial) paidWhileWithheld(stage []ballot) *event {
	t.ends = t.ends[:0]
	for i := range stage {
		if b := &stage[i]; b.decision != approved && b.decision != unreadable {
			t.ends = append(t.ends, event{anyAccount, b.at.interval(), b.row})
		}
	}
	t.ends.sort()
	gap := t.own
	for i := range stage {
		if b := &stage[i]; b.decision == approved || b.decision == unreadable {
			at := b.at.interval()
			if at.start > gap.endAfter {
				if payment := t.history.paidTo.exactly(t.change.new, gap.before(at), noRow); payment != nil {
					return payment
				}
			}
			if gap = gap.after(t.ends.earliest(anyAccount, always().after(at))); gap.startFrom >= forever {
				return nil
			}
		}
	}
	return t.history.paidTo.exactly(t.change.new, gap, noRow)
}

func (t *trial) paidOtherAccount() verdict {
	if len(t.history.strays) == 0 {
		return verdict{}
	}
	laterDay := t.own.after(t.localDay(t.change.changedAt).interval())
	return raisedBy(paidElsewhere, paymentsTable, t.history.strays.first(anyAccount, laterDay, noRow))
}

// localDay is the day of a time in the timezone setting or, with none, as written.
func (p *Population) localDay(at Time) Time {
	if p.zone == nil || at.Precision() == Day {
		return at.Day()
	}
	return TimeOf(at.Start().In(p.zone), Day)
}

func (t *trial) sharedAccount() verdict {
	c := t.change
	if !c.new.exact() || t.holders.length == 0 {
		return verdict{}
	}
	other, doubted := t.otherHolder(c.new, c.bank, c.vendor)
	t.doubted = t.doubted || doubted
	if other.table == usersTable {
		return verdict{fail, other, employeesAccount}
	}
	if _, allowed := slices.BinarySearch(t.allowed, c.new); allowed || other.table == 0 {
		return verdict{}
	}
	return verdict{fail, other, otherVendorsAccount}
}

func (t *trial) approverUnauthorized() verdict {
	for i := range t.decisions {
		if b := &t.decisions[i]; b.governs {
			if why := t.unauthorized(b); why != "" {
				return verdict{fail, b.place(), why}
			}
		}
	}
	return verdict{}
}

// unauthorized says why an approver had no authority. A person may have several
// rows, one for each spell of employment, and one good row is enough.
func (t *trial) unauthorized(b *ballot) phrase {
	why := approverUnknown
	for _, a := range t.approvers[b.by] {
		switch {
		case a.unpermitted:
			why = approverLacksPermission
		case a.inactive:
			why = approverInactive
		case a.limited && !t.users[a.row].ValidAt(b.at):
			why = approverOutsideValidity
		default:
			return ""
		}
	}
	return why
}

func (t *trial) unverified() verdict {
	c := t.change
	if c.new == 0 {
		return verdict{}
	}
	v := verdict{result: fail, why: noVerification}
	firstPaid := t.history.paid.earliest(anyAccount, t.own)
	for _, row := range t.evidenceOf.of(c.id) {
		e := t.evidence.at(row)
		switch like := t.compare(e.account, c.new); {
		case e.by == 0:
		case like != same:
			t.doubted = t.doubted || like == unknown
			v = raised(verifiedOtherAccount, evidenceTable, row)
		case e.by == c.requestedBy || e.by == c.changedBy:
			v = raised(verifiedByInsider, evidenceTable, row)
		case !e.at.IsKnown() || e.at.end() > firstPaid.start:
			v = raised(verifiedTooLate, evidenceTable, row)
		default:
			return verdict{}
		}
	}
	return v
}

func (t *trial) holderMismatch() verdict {
	if like, row := t.listedAs(t.history.master, &t.master, t.change.new, t.change.bank); like == same && t.master.at(row).otherHolder() {
		return raised(holderDiffers, vendorsTable, row)
	}
	return verdict{}
}

func (t *trial) dormantVendor() verdict {
	earlier := always().before(t.at)
	last := t.history.paid.last(anyAccount, earlier)
	if last == nil || t.history.paid.has(anyAccount, earlier.within(t.settings.DormantDays, t.at)) {
		return verdict{}
	}
	return raised(longUnpaid, paymentsTable, last.row)
}

// recentChanges picks the vendor's changes that may lie in the days up to this one.
func (t *trial) recentChanges() span {
	return always().maybeBefore(t.at).within(t.settings.FrequentDays, t.at)
}

func (t *trial) frequentChanges() verdict {
	needed := frequentCount
	if t.change.synthetic {
		needed-- // it is not in the history
	}
	changes := t.history.changes
	if len(changes) < needed || changes.count(anyAccount, t.recentChanges()) < needed {
		return verdict{}
	}
	return raisedBy(changedOften, changesTable, changes.first(anyAccount, t.recentChanges(), t.row))
}
