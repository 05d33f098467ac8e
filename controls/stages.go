package controls

// ballot is an approval row in a trial.
type ballot struct {
	approvalRow
	row uint32
	// governs marks a row that is, or could be, its stage's governing approval.
	governs bool
}

func (b *ballot) place() place { return place{approvalsTable, b.row} }

// deadline is the interval in which the time to approve ran out.
type deadline struct {
	interval
	// change is the time of the change. A decision in its second is in time.
	change Time
}

func (d deadline) met(at Time) bool {
	return at.IsKnown() && (at.end() <= d.start || sameSecond(at, d.change))
}

func (d deadline) mayBeMet(at Time) bool {
	return !at.IsKnown() || at.start() < d.end || sameSecond(at, d.change)
}

// standing is whether the latest of some decisions, at a deadline, is an approval.
type standing struct {
	granted, withheld bool // neither, if it cannot be told
	// against is the row that withholds, or that leaves it in doubt.
	against *ballot
	// latest is the start of the latest decision that is certainly in time.
	latest int64
}

// mayBeLatest reports whether b could be the latest decision at the deadline.
func (s standing) mayBeLatest(b *ballot, d deadline) bool {
	return d.mayBeMet(b.at) && b.at.interval().end > s.latest
}

func standingAt(ballots []ballot, d deadline) standing {
	var s standing
	for i := range ballots {
		if d.met(ballots[i].at) {
			s.latest = max(s.latest, ballots[i].at.start())
		}
	}
	s.granted, s.withheld = s.latest > 0, true
	for i := range ballots {
		if b := &ballots[i]; s.mayBeLatest(b, d) {
			if b.decision != approved || !s.granted && s.against == nil {
				s.against = b
			}
			s.granted = s.granted && b.decision == approved
			s.withheld = s.withheld && b.decision != approved && b.decision != unreadable
		}
	}
	return s
}

// contested returns a rejection or revocation in a stage that was also approved
// in time, if some of those rows were linked by vendor and account. They may
// then belong to different requests, so that the latest proves nothing.
func contested(stage []ballot, d deadline) (against *ballot) {
	inferred, approval := false, false
	for i := range stage {
		if b := &stage[i]; d.mayBeMet(b.at) {
			inferred, approval = inferred || b.change&byVendor != 0, approval || b.decision == approved
			if b.decision == rejected || b.decision == revoked {
				against = b
			}
		}
	}
	if !inferred || !approval {
		return nil
	}
	return against
}

// markGoverning marks the approvals that could have granted a stage and, unless
// it is certainly granted, those that could be its latest.
func markGoverning(stage []ballot, d deadline) {
	s := standingAt(stage, d)
	var lastApproval int64
	for i := range stage {
		if stage[i].decision == approved {
			lastApproval = max(lastApproval, stage[i].at.interval().start)
		}
	}
	for i := range stage {
		b := &stage[i]
		b.governs = b.decision == approved && (s.mayBeLatest(b, d) ||
			b.change&byVendor != 0 && d.mayBeMet(b.at) || !s.granted && b.at.interval().end > lastApproval)
	}
}

// testGoverning tests each stage's governing approval. Where several could
// govern and their results disagree, the stage is undetermined. With none in any
// stage, the result is not applicable.
func (t *trial) testGoverning(test func(*trial, *ballot) verdict) verdict {
	all := verdict{result: notApplicable, why: noGoverningApproval}
	for _, stage := range t.stages {
		var worst verdict
		disagree := false
		for i := range stage {
			if stage[i].governs {
				v := test(t, &stage[i])
				disagree = disagree || worst.why != "" && worst.result != v.result
				worst = worse(worst, v)
			}
		}
		if disagree {
			worst.result, worst.why = undetermined, governingDisagree
		}
		all = worse(all, worst)
	}
	return all
}
