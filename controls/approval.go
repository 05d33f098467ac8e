package controls

import (
	"cmp"
	"slices"
)

// approvalDeadline is the change or, under BeforePayment, the first payment to
// the new account. A payment that only may be one widens it.
func (t *trial) approvalDeadline() deadline {
	d := deadline{t.at, t.change.changedAt}
	if t.settings.ApprovalDeadline != BeforePayment {
		return d
	}
	d.end = forever
	if !t.can.seePaidAccount {
		return d
	}
	d.start = forever
	if t.change.new == 0 || t.change.synthetic {
		return d
	}
	since := always().maybeAfter(t.at)
	if t.change.new.exact() {
		d.interval = t.history.paidTo.earliest(t.change.new, since)
	}
	if maybe := t.doubtful(t.history.paidTo, t.change.new, since, noRow, 0); maybe != nil {
		d.start = min(d.start, maybe.start)
	}
	d.start = max(d.start, t.at.start)
	return d
}

// approvedInTime is R-02.
func (t *trial) approvedInTime() verdict {
	switch marks := *t.marks.at(t.row); {
	case !t.can.seeApprovals:
		return verdict{result: notTested, why: noApprovalsFile}
	case marks&linkUnsure != 0:
		return verdict{result: undetermined, why: linkInDoubt}
	case marks&linkTaken != 0 && len(t.stages) == 0:
		return verdict{fail, t.rival(), approvalTaken}
	}
	v := verdict{result: fail, why: noApproval}
	if len(t.stages) > 0 {
		v = verdict{}
		for _, stage := range t.stages {
			v = worse(v, t.stageGranted(stage))
		}
		v = worse(v, t.enoughApprovers())
	}
	switch {
	case v.result == pass:
		return worse(v, t.approvalsHold())
	case t.deadline.end < forever:
	case v.result == fail, !t.can.seePaidAccount && !t.confirmedByNow():
		return verdict{result: undetermined, why: notYetConfirmed}
	case !t.can.seePaidAccount:
		return verdict{result: notTested, why: noPaymentsForDeadline}
	}
	return v
}

// confirmedByNow reports whether every stage is granted in the end, so that only
// the deadline is wanting.
func (t *trial) confirmedByNow() bool {
	never := deadline{interval: interval{forever, forever}}
	return !slices.ContainsFunc(t.stages, func(stage []ballot) bool { return !standingAt(stage, never).granted })
}

// rival is the change that took the approval for this account.
func (t *trial) rival() place {
	if other := t.history.added.first(t.change.new, always(), t.row); other != nil {
		return place{changesTable, other.row}
	}
	if other := t.history.replaced.first(t.change.old, always(), t.row); other != nil {
		return place{changesTable, other.row}
	}
	return place{}
}

func (t *trial) stageGranted(stage []ballot) verdict {
	if against := contested(stage, t.deadline); against != nil {
		return verdict{undetermined, against.place(), candidatesDisagree}
	}
	s := standingAt(stage, t.deadline)
	switch {
	case s.granted:
		for i := len(stage) - 1; ; i-- {
			if stage[i].governs {
				return verdict{pass, stage[i].place(), approvedBeforeDeadline}
			}
		}
	case s.withheld:
		for i := range stage {
			if b := &stage[i]; b.decision == approved && !t.deadline.mayBeMet(b.at) && (s.against == nil || s.against.decision == pending) {
				return verdict{fail, b.place(), approvedLate}
			}
		}
		if s.against == nil {
			return verdict{fail, stage[0].place(), nothingDecidedInTime}
		}
		return verdict{fail, s.against.place(), notApprovedAtDeadline}
	case s.against.decision == unreadable:
		return verdict{undetermined, s.against.place(), decisionUnreadable}
	case !s.against.at.IsKnown():
		return verdict{undetermined, s.against.place(), decisionTimeUnreadable}
	case t.deadline.met(s.against.at):
		return verdict{undetermined, s.against.place(), decisionsOverlap}
	}
	return verdict{undetermined, s.against.place(), orderUnknown}
}

// enoughApprovers counts the people whose approval stands at the deadline. One
// granted stage already shows one person.
func (t *trial) enoughApprovers() verdict {
	required := t.settings.RequiredApprovers
	if required == 1 {
		return verdict{}
	}
	t.scratch = append(t.scratch[:0], t.decisions...)
	slices.SortStableFunc(t.scratch, func(a, b ballot) int { return cmp.Compare(a.by, b.by) })
	revocations := t.othersRevocations()
	certain, possible := 0, 0
	for rest := t.scratch; len(rest) > 0; {
		by, stands, mayStand := rest[0].by, false, false
		// Each unnamed row could be anybody's.
		for first := true; len(rest) > 0 && rest[0].by == by && (first || by != 0); first = false {
			n := sameVoter(rest)
			s := standingAt(rest[:n], t.deadline)
			stands = stands || s.granted && by != 0 && revocations[rest[0].stage] <= s.latest
			mayStand, rest = mayStand || !s.withheld, rest[n:]
		}
		if stands {
			certain++
		}
		if mayStand {
			possible++
		}
	}
	switch {
	case possible < required:
		return verdict{result: fail, why: tooFewApprovers}
	case certain < required:
		return verdict{result: undetermined, why: approverCountUnknown}
	}
	return verdict{}
}

// sameVoter counts the leading rows that one named person decided in one stage.
func sameVoter(ballots []ballot) int {
	n := 1
	for n < len(ballots) && ballots[0].by != 0 && ballots[n].by == ballots[0].by && ballots[n].stage == ballots[0].stage {
		n++
	}
	return n
}

// othersRevocations gives, by stage, the end of the last revocation by someone
// with no earlier approval of their own to take back. It may have revoked anybody's.
func (t *trial) othersRevocations() (ends map[stage]int64) {
	for rest := t.scratch; len(rest) > 0; {
		own := rest[:sameVoter(rest)]
		rest = rest[len(own):]
		first := slices.IndexFunc(own, func(b ballot) bool { return b.decision == approved })
		for _, b := range own {
			if b.decision == revoked && t.deadline.mayBeMet(b.at) && (first < 0 || !own[first].at.Before(b.at)) {
				if ends == nil {
					ends = map[stage]int64{}
				}
				ends[b.stage] = max(ends[b.stage], b.at.interval().end)
			}
		}
	}
	return ends
}

// approvalsHold looks for what leaves a pass in doubt.
func (t *trial) approvalsHold() verdict {
	for i := range t.decisions {
		switch b := &t.decisions[i]; {
		case !t.deadline.met(b.at) && (b.decision == rejected || b.decision == revoked):
			return verdict{undetermined, b.place(), withdrawnAfterwards}
		case !t.deadline.met(b.at) && b.decision == unreadable:
			return verdict{undetermined, b.place(), decisionUnreadable}
		case b.governs && b.at.Before(t.change.requestedAt):
			return verdict{undetermined, b.place(), approvedBeforeRequest}
		case b.governs && b.at.IsKnown() && !b.at.Within(t.settings.ApprovalDays, t.change.changedAt):
			return verdict{undetermined, b.place(), approvalTooOld}
		}
	}
	return verdict{}
}

// independentApprover is R-03.
func (t *trial) independentApprover() verdict {
	if !t.can.seeApprovals {
		return verdict{result: notTested, why: noApprovalsFile}
	}
	return t.testGoverning((*trial).independent)
}

func (t *trial) independent(b *ballot) verdict {
	requester, keyer := t.can.seeRequester, t.can.seeKeyer && !t.settings.SystemApplied
	switch {
	case !requester && !keyer:
		return verdict{result: notTested, why: noPeopleColumns}
	case b.by == 0:
		return verdict{undetermined, b.place(), approverBlank}
	case requester && b.by == t.change.requestedBy:
		return verdict{fail, b.place(), approverRequested}
	case keyer && b.by == t.change.changedBy:
		return verdict{fail, b.place(), approverKeyed}
	case requester && t.change.requestedBy == 0:
		return verdict{undetermined, b.place(), requesterBlank}
	case keyer && t.change.changedBy == 0:
		return verdict{undetermined, b.place(), keyerBlank}
	}
	return verdict{pass, b.place(), approverIndependent}
}
