package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Deadline says by when a change must be approved.
type Deadline string

// The deadlines.
const (
	BeforeChange Deadline = "before_change"
	// BeforePayment is for ERPs that block payment until a second person confirms.
	BeforePayment Deadline = "before_payment"
)

// Settings describe the company's control. A zero field takes its default.
type Settings struct {
	// Training marks demo data, to which made-up changes may be added.
	Training bool `json:"training"`
	// Timezone is the IANA zone in which the source read times with no offset.
	Timezone string `json:"timezone"`
	// PeriodStart and PeriodEnd bound the population, both included. Changes
	// outside them are context for the rules.
	PeriodStart Time `json:"period_start"`
	PeriodEnd   Time `json:"period_end"`

	RequiredApprovers int      `json:"required_approvers"` // default 1
	ApprovalDays      int      `json:"approval_days"`      // default 90
	ApprovalDeadline  Deadline `json:"approval_deadline"`  // default BeforeChange
	// SystemApplied leaves changed_by out of R-03.
	SystemApplied bool `json:"system_applied"`
	// Waive lists rules whose not_tested counts for nothing. Failures still count.
	Waive []string `json:"waive"`
	// Aliases maps one id of a person to another.
	Aliases map[string]string `json:"aliases"`

	// Escalate lists the signals that send a case to review. Nil is the default
	// list, and an empty list is none.
	Escalate              []string `json:"escalate"`
	SharedAccountsAllowed []string `json:"shared_accounts_allowed"`
	RevertedDays          int      `json:"reverted_days"`  // default 30
	PaidSoonDays          int      `json:"paid_soon_days"` // default 7
	DormantDays           int      `json:"dormant_days"`   // default 365
	FrequentDays          int      `json:"frequent_days"`  // default 90

	// Readers and Reviewers are granted audit:read and audit:review beside the user list.
	Readers   []string `json:"readers"`
	Reviewers []string `json:"reviewers"`
}

const maxDays = 36500

// WithDefaults returns the settings with every zero field at its default, or an
// error that names the setting that makes no sense. Waive is checked by [Test],
// which knows the host's rules.
func (s Settings) WithDefaults() (Settings, error) {
	for _, number := range []struct {
		name     string
		value    *int
		standard int
	}{
		{"required_approvers", &s.RequiredApprovers, 1}, {"approval_days", &s.ApprovalDays, 90},
		{"reverted_days", &s.RevertedDays, 30}, {"paid_soon_days", &s.PaidSoonDays, 7},
		{"dormant_days", &s.DormantDays, 365}, {"frequent_days", &s.FrequentDays, 90},
	} {
		if *number.value = cmp.Or(*number.value, number.standard); *number.value < 1 || *number.value > maxDays {
			return s, fmt.Errorf("%s is %d: give a number from 1 to %d", number.name, *number.value, maxDays)
		}
	}
	if s.ApprovalDeadline = cmp.Or(s.ApprovalDeadline, BeforeChange); s.ApprovalDeadline != BeforeChange && s.ApprovalDeadline != BeforePayment {
		return s, fmt.Errorf("approval_deadline is %q: give %q or %q", s.ApprovalDeadline, BeforeChange, BeforePayment)
	}
	if s.PeriodStart.IsUnreadable() || s.PeriodEnd.IsUnreadable() || s.PeriodEnd.Before(s.PeriodStart) {
		return s, fmt.Errorf("the period from %s to %s is empty: give two real dates, the earlier one first", s.PeriodStart, s.PeriodEnd)
	}
	if s.Escalate == nil {
		s.Escalate = []string{Reverted, PaidUnapproved, PaidOtherAccount, SharedAccount, ApproverUnauthorized}
	}
	for _, name := range s.Escalate {
		if !slices.Contains(SignalNames(), name) {
			return s, fmt.Errorf("escalate names %q, which is no signal: choose from %s", name, strings.Join(SignalNames(), ", "))
		}
	}
	for _, list := range []*[]string{&s.Waive, &s.Escalate, &s.SharedAccountsAllowed, &s.Readers, &s.Reviewers} {
		*list = append([]string{}, *list...)
	}
	if s.Aliases == nil {
		s.Aliases = map[string]string{}
	}
	return s, nil
}
