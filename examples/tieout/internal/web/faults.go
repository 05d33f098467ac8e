package web

import (
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
)

// nameFaults says how each rule went wrong, where the flagged record shows it,
// and marks the values that clash. Any other flag keeps its rule's general words.
func nameFaults(steps []step, c *controls.Case) {
	for i := range steps {
		s := &steps[i]
		for j := range s.Flags {
			switch f := &s.Flags[j]; {
			case s.Kind == noApprovalStep:
				f.Fault = "no_approval"
			case s.Kind == masterStep && f.ID == controls.AccountMatches && f.Result == controls.Fail:
				f.Fault, s.AccountClash = "master", true
				stepOf(steps, changeStep).AccountClash = true
			case s.Kind == approvalStep:
				f.Fault = approvalFault(steps, s, *f, c)
			}
		}
	}
}

func approvalFault(steps []step, s *step, f flag, c *controls.Case) string {
	approval := c.Approvals[s.Index]
	switch {
	case f.ID == controls.ApprovedInTime:
		return timingFault(f.Result, approval.Decision, s.Order)
	case f.Result != controls.Fail:
		return ""
	case f.ID == controls.AccountMatches:
		s.AccountClash, stepOf(steps, changeStep).AccountClash = true, true
		return "account"
	case f.ID != controls.IndependentApprover:
		return ""
	}
	// People who are the same through an alias are not found here.
	is := func(user string) bool {
		return user != "" && strings.EqualFold(strings.TrimSpace(user), strings.TrimSpace(approval.DecidedBy))
	}
	s.PersonClash = true
	switch {
	case is(c.Change.RequestedBy):
		stepOf(steps, requestStep).PersonClash = true
		return "requester"
	case is(c.Change.ChangedBy):
		stepOf(steps, changeStep).PersonClash = true
		return "keyer"
	}
	return ""
}

func timingFault(result controls.Result, decision controls.Decision, order string) string {
	switch {
	case result == controls.Undetermined && order == "unknown":
		return "order_unknown"
	case result == controls.Fail && order == "after" && decision == controls.Approved:
		return "late"
	case result == controls.Fail && order == "" && slices.Contains([]controls.Decision{controls.Rejected, controls.Revoked, controls.Pending}, decision):
		return string(decision)
	}
	return ""
}

// stepOf needs the timeline to have a step of that kind.
func stepOf(steps []step, kind stepKind) *step {
	return &steps[slices.IndexFunc(steps, func(s step) bool { return s.Kind == kind })]
}
