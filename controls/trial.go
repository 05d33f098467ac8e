package controls

import (
	"cmp"
	"slices"
)

// result is a Result in three bits, ordered so that the greater outranks.
type result uint8

const (
	notApplicable result = iota
	pass
	notTested
	undetermined
	fail
	resultCount
)

func (r result) named() Result {
	return [...]Result{NotApplicable, Pass, NotTested, Undetermined, Fail}[r]
}

func resultOf(name Result) (result, bool) {
	for r := range resultCount {
		if r.named() == name {
			return r, true
		}
	}
	return undetermined, false
}

// verdict is what a rule or signal decided: the sentence that explains it, and
// the row that the sentence is about. Text is made from it only on demand.
type verdict struct {
	result result
	about  place
	why    phrase
}

// worse returns the verdict that outranks the other, or the first.
func worse(a, b verdict) verdict {
	if b.result > a.result {
		return b
	}
	return a
}

const builtInRules = 4

func builtInRuleIDs() [builtInRules]string {
	return [...]string{WellFormed, ApprovedInTime, IndependentApprover, AccountMatches}
}

// trial tests one change. It is reused from change to change.
type trial struct {
	*Population
	row     uint32
	change  *changeRow
	at      interval
	history *history
	own     span

	// decisions are the change's approval rows by stage, then by time.
	decisions []ballot
	stages    [][]ballot
	deadline  deadline
	// doubted is set when a signal met accounts that cannot be compared.
	doubted bool

	rules   [builtInRules]verdict
	signals [signalCount]verdict

	rows    []uint32
	scratch []ballot
	ends    events
	// touched uses what was read only to fill the cache.
	touched byte
}

// run tests a change against its vendor's history.
func (t *trial) run(row uint32, h *history) {
	t.row, t.change, t.history, t.doubted = row, t.changes.at(row), h, false
	if t.rules[0] = t.wellFormed(row, t.change); t.rules[0].result == fail {
		for i := 1; i < builtInRules; i++ {
			t.rules[i] = verdict{result: notApplicable, why: skippedAsMalformed}
		}
		t.decisions, t.stages, t.signals = t.decisions[:0], t.stages[:0], [signalCount]verdict{}
		return
	}
	t.at, t.own = t.change.changedAt.interval(), h.own(t.change)
	t.gatherDecisions()
	t.rules[1], t.rules[2], t.rules[3] = t.approvedInTime(), t.independentApprover(), t.accountMatches()
	t.raiseSignals()
}

func (t *trial) gatherDecisions() {
	t.decisions, t.stages = t.decisions[:0], t.stages[:0]
	for _, row := range t.approvalsOf.of(t.change.id) {
		t.decisions = append(t.decisions, ballot{approvalRow: *t.approvals.at(row), row: row})
	}
	if len(t.decisions) > 1 {
		slices.SortFunc(t.decisions, func(a, b ballot) int {
			if a.stage != b.stage {
				return cmp.Compare(t.tables.stages.text(uint32(a.stage)), t.tables.stages.text(uint32(b.stage)))
			}
			return cmp.Or(cmp.Compare(a.at.bits, b.at.bits), cmp.Compare(a.decision, b.decision),
				cmp.Compare(t.people.text(uint32(a.by)), t.people.text(uint32(b.by))), cmp.Compare(a.row, b.row))
		})
	}
	t.deadline = t.approvalDeadline()
	for rest := t.decisions; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].stage == rest[0].stage {
			n++
		}
		markGoverning(rest[:n], t.deadline)
		t.stages, rest = append(t.stages, rest[:n]), rest[n:]
	}
}

// wellFormed is R-01.
func (p *Population) wellFormed(row uint32, c *changeRow) verdict {
	var why phrase
	switch {
	case c.garbled:
		why = rowUnreadable
	case c.id == 0:
		why = noChangeID
	case *p.marks.at(row)&repeatedID != 0:
		why = changeIDRepeated
	case c.vendor == 0:
		why = noVendorID
	case c.changedAt.IsZero():
		why = noChangeTime
	case c.changedAt.IsUnreadable():
		why = changeTimeUnreadable
	case c.requestedAt.IsUnreadable():
		why = requestTimeUnreadable
	case c.old == 0 && c.new == 0:
		why = noAccount
	default:
		return verdict{result: pass, why: complete}
	}
	return verdict{result: fail, why: why}
}

// counts reports whether a change has any effect on other rows.
func (p *Population) counts(row uint32) bool { return *p.marks.at(row)&(malformed|madeUp) == 0 }
