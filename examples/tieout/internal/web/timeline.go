package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/tieout/tieout/controls"
)

// stepKind is what happened. Steps that cannot be ordered by time go in this order.
type stepKind int

const (
	requestStep stepKind = iota
	approvalStep
	checkStep
	noApprovalStep
	changeStep
	paymentStep
	morePaymentsStep
	otherChangeStep
	masterStep
)

func (k stepKind) MarshalText() ([]byte, error) {
	names := [...]string{"request", "approval", "check", "no_approval", "change", "payment", "more_payments", "other_change", "master"}
	return []byte(names[k]), nil
}

// step is one event of a case. It judges nothing: its flags are the case's own
// findings, each pinned to the records that it cites.
type step struct {
	Kind stepKind `json:"kind"`
	// Index is the record's place in its list or, for more payments, their number.
	Index    int           `json:"index"`
	At       controls.Time `json:"at"`
	SourceID string        `json:"source_id"`
	Flags    []flag        `json:"flags"`
	// Order is "after" or "unknown" for an approval that is not certainly before the change.
	Order string `json:"order,omitempty"`
	// Gap is the time to the next step in seconds, if both are known and apart.
	Gap int64 `json:"gap,omitempty"`
	// Exposed marks the stretch from the change to the last payment or reversal that is flagged.
	Exposed bool `json:"exposed,omitempty"`
	// The clashes mark a value that a failed rule compared with another step's.
	PersonClash  bool `json:"person_clash,omitempty"`
	AccountClash bool `json:"account_clash,omitempty"`
}

// flag is a rule that failed or is undetermined, or an escalating signal.
type flag struct {
	ID string `json:"id"`
	// Result is blank for a signal.
	Result controls.Result `json:"result,omitempty"`
	// Fault is how the rule went wrong, such as "late", or blank.
	Fault string `json:"fault,omitempty"`
}

// paidInBetween flags a payment that the reverted signal sums.
const paidInBetween = "paid_in_between"

const shownPayments = 3

func timeline(c *controls.Case) []step {
	steps, ofChange := recordSteps(c), []string{c.Change.Source.String()}
	for _, source := range c.Change.MoreSources {
		ofChange = append(ofChange, source.String())
	}
	for _, finding := range c.Rules {
		if finding.Result == controls.Fail || finding.Result == controls.Undetermined {
			pin(steps, flag{ID: finding.RuleID, Result: finding.Result}, finding.SourceIDs, ofChange)
		}
	}
	for _, signal := range c.Signals {
		if signal.Escalates {
			pin(steps, flag{ID: signal.Name}, signal.SourceIDs, ofChange)
		}
	}
	steps = slices.DeleteFunc(steps, func(s step) bool {
		return len(s.Flags) == 0 && (s.Kind == masterStep || s.Kind == noApprovalStep)
	})
	nameFaults(steps, c)
	steps = foldPayments(steps, c.PaymentCount)
	sortSteps(steps, c.Change.ChangedAt)
	measure(steps)
	return steps
}

func recordSteps(c *controls.Case) (steps []step) {
	add := func(kind stepKind, index int, at controls.Time, source controls.SourceID) {
		steps = append(steps, step{Kind: kind, Index: index, At: at, SourceID: source.String(), Flags: []flag{}})
	}
	change := c.Change
	add(changeStep, 0, change.ChangedAt, change.Source)
	if change.RequestedBy != "" || !change.RequestedAt.IsZero() {
		add(requestStep, 0, change.RequestedAt, change.Source)
	}
	for i, approval := range c.Approvals {
		add(approvalStep, i, approval.DecidedAt, approval.Source)
		steps[len(steps)-1].Order = approvalOrder(approval.DecidedAt, change.ChangedAt)
	}
	if len(c.Approvals) == 0 {
		add(noApprovalStep, 0, controls.Time{}, controls.SourceID{})
	}
	for i, check := range c.Evidence {
		add(checkStep, i, check.VerifiedAt, check.Source)
	}
	for i, payment := range c.Payments {
		add(paymentStep, i, payment.PaidAt, payment.Source)
	}
	for i, other := range c.Related {
		if other.VendorID == change.VendorID {
			add(otherChangeStep, i, other.ChangedAt, other.Source)
		}
	}
	add(masterStep, 0, controls.Time{}, c.Vendor.Source)
	return steps
}

func approvalOrder(decided, changed controls.Time) string {
	switch {
	case !changed.IsKnown(), decided.Before(changed):
		return ""
	case decided.IsKnown() && max(decided.Precision(), changed.Precision()) <= controls.Second && decided.Start().Unix() == changed.Start().Unix():
		return "" // the same second counts as before
	case changed.Before(decided):
		return "after"
	}
	return "unknown"
}

// pin flags the record that a finding is about, which it cites first after the
// change. The rest it cites for comparison, but for the payments before a
// reversal. With no such step, the flag goes to the change, which is steps[0].
func pin(steps []step, f flag, cited, ofChange []string) {
	cited = slices.DeleteFunc(slices.Clone(cited), func(id string) bool { return slices.Contains(ofChange, id) })
	pinned := false
	for i := range steps {
		s := &steps[i]
		switch place := slices.Index(cited, s.SourceID); {
		case place == 0, s.Kind == noApprovalStep && f.ID == controls.ApprovedInTime && f.Result == controls.Fail:
			s.Flags, pinned = append(s.Flags, f), true
		case place > 0 && s.Kind == paymentStep && f.ID == controls.Reverted:
			s.Flags = append(s.Flags, flag{ID: paidInBetween})
		}
	}
	if !pinned {
		steps[0].Flags = append(steps[0].Flags, f)
	}
}

// foldPayments keeps a few payments, the flagged ones first, and counts the rest.
func foldPayments(steps []step, total int) []step {
	kept, last := map[int]bool{}, controls.Time{}
	for _, flagged := range []bool{true, false} {
		for _, s := range steps {
			if s.Kind == paymentStep && len(s.Flags) > 0 == flagged && len(kept) < shownPayments {
				if kept[s.Index] = true; s.At.Start().After(last.Start()) {
					last = s.At
				}
			}
		}
	}
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.Kind == paymentStep && !kept[s.Index] })
	if more := total - len(kept); more > 0 {
		steps = append(steps, step{Kind: morePaymentsStep, Index: more, At: last, Flags: []flag{}})
	}
	return steps
}

// sortSteps puts what overlaps the change, or has no time, beside the change.
func sortSteps(steps []step, changed controls.Time) {
	place := func(s step) time.Time {
		switch {
		case s.Kind == masterStep:
			return time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
		case s.Kind == requestStep && !s.At.IsKnown():
			return time.Time{}
		case s.At.Before(changed), changed.Before(s.At):
			return s.At.Start()
		}
		return changed.Start()
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(place(a).Compare(place(b)), cmp.Compare(a.Kind, b.Kind)) })
}

func measure(steps []step) {
	exposed := false
	for i := len(steps) - 1; i >= 0; i-- {
		s := &steps[i]
		if s.Kind == morePaymentsStep {
			s.At = controls.Time{} // it only said where the step goes
		}
		if i+1 < len(steps) && s.At.Before(steps[i+1].At) {
			from, to := s.At, steps[i+1].At
			if max(from.Precision(), to.Precision()) == controls.Day {
				from, to = from.Day(), to.Day()
			}
			s.Gap = to.Start().Unix() - from.Start().Unix()
		}
		s.Exposed = exposed
		exposed = exposed || len(s.Flags) > 0 && (s.Kind == paymentStep || s.Kind == otherChangeStep)
	}
	for i := 0; steps[i].Kind != changeStep; i++ {
		steps[i].Exposed = false
	}
}
