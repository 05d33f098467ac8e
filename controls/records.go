package controls

import (
	"strconv"
	"strings"
)

// SourceID says where a record came from: "approvals.csv:17" for the physical
// line on which a row starts, or "approvals:APR-1" for a database key.
type SourceID struct {
	File string
	Line int
	Key  string // stands in for Line where rows have no lines
}

func (s SourceID) String() string {
	switch {
	case s.File == "":
		return ""
	case s.Key != "":
		return s.File + ":" + s.Key
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// MarshalText writes the id as String does.
func (s SourceID) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *SourceID) UnmarshalText(text []byte) error {
	file, rest, _ := strings.Cut(string(text), ":")
	*s = SourceID{File: file, Key: rest}
	if line, err := strconv.Atoi(rest); err == nil && strconv.Itoa(line) == rest {
		*s = SourceID{File: file, Line: line}
	}
	return nil
}

// Fault is something in a row that its source could not read. The row is still
// delivered, so that it is reported and never dropped.
type Fault struct {
	// Column is blank when no cell can be trusted, as in a row with extra cells.
	Column  string `json:"column,omitempty"`
	Value   string `json:"value,omitempty"`
	Problem string `json:"problem"`
}

// Synthetic is the Origin of a made-up change. It has meaning only under
// [Settings.Training].
const Synthetic = "synthetic"

// Change is one change to a vendor's bank account. A blank OldAccount adds an
// account and a blank NewAccount removes one.
type Change struct {
	ID          string `json:"change_id"`
	VendorID    string `json:"vendor_id"`
	RequestedBy string `json:"requested_by"`
	RequestedAt Time   `json:"requested_at"`
	ChangedBy   string `json:"changed_by"`
	ChangedAt   Time   `json:"changed_at"`
	OldAccount  string `json:"old_account"`
	NewAccount  string `json:"new_account"`
	NewBank     string `json:"new_bank"`
	Reason      string `json:"reason"`
	Origin      string `json:"origin,omitempty"`

	Source SourceID `json:"source_id"`
	// MoreSources are the other rows of the same save in a field-level log.
	MoreSources []SourceID `json:"more_source_ids,omitempty"`
	Faults      []Fault    `json:"faults,omitempty"`
}

// Decision is what an approver decided. Any word but the four constants is
// unreadable, and never counts as approved.
type Decision string

// The decisions.
const (
	Approved Decision = "approved"
	Rejected Decision = "rejected"
	Revoked  Decision = "revoked"
	Pending  Decision = "pending"
)

// Link says how an approval or a piece of evidence was tied to its change.
type Link string

// The ways of linking.
const (
	ByChangeID         Link = "change_id"
	ByVendorAndAccount Link = "vendor_and_account"
)

// Approval is one decision on a change. With no ChangeID, it is linked to one
// change by VendorID and Account.
type Approval struct {
	ID        string   `json:"approval_id"`
	ChangeID  string   `json:"change_id"`
	VendorID  string   `json:"vendor_id,omitempty"`
	Stage     string   `json:"stage"`
	Decision  Decision `json:"decision"`
	DecidedBy string   `json:"decided_by"`
	DecidedAt Time     `json:"decided_at"`
	Account   string   `json:"account"`
	Bank      string   `json:"bank"`
	Note      string   `json:"note"`
	// LinkedBy is set in a [Case]. A source leaves it blank.
	LinkedBy Link `json:"linked_by,omitempty"`

	Source SourceID `json:"source_id"`
	Faults []Fault  `json:"faults,omitempty"`
}

// The status words that the rules know. A source maps its own words to these
// and passes any other word through.
const (
	Active    = "active"    // a user or vendor
	Inactive  = "inactive"  // a user or vendor
	Verified  = "verified"  // evidence
	Cancelled = "cancelled" // a payment
	Proposed  = "proposed"  // a payment
)

// VendorAccount is one row of the vendor master: an account that a vendor holds.
type VendorAccount struct {
	VendorID string `json:"vendor_id"`
	Name     string `json:"vendor_name"`
	Status   string `json:"status"`
	Bank     string `json:"bank"`
	Account  string `json:"account"`
	Holder   string `json:"account_holder"`

	Source SourceID `json:"source_id"`
	Faults []Fault  `json:"faults,omitempty"`
}

// Evidence is one check of a new account, such as a call back to the vendor.
// With no ChangeID, it is linked as an [Approval] is.
type Evidence struct {
	ID         string `json:"evidence_id"`
	ChangeID   string `json:"change_id"`
	VendorID   string `json:"vendor_id,omitempty"`
	Kind       string `json:"kind"`
	Status     string `json:"status"`
	VerifiedBy string `json:"verified_by"`
	VerifiedAt Time   `json:"verified_at"`
	Account    string `json:"account"`
	Location   string `json:"location"`
	// LinkedBy is set in a [Case]. A source leaves it blank.
	LinkedBy Link `json:"linked_by,omitempty"`

	Source SourceID `json:"source_id"`
	Faults []Fault  `json:"faults,omitempty"`
}

// Payment is one payment to a vendor.
type Payment struct {
	ID       string `json:"payment_id"`
	VendorID string `json:"vendor_id"`
	Account  string `json:"account"`
	// Amount is an exact decimal such as "-1200.50", or blank if unreadable.
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
	PaidAt   Time   `json:"paid_at"`
	Status   string `json:"status"`

	Source SourceID `json:"source_id"`
	Faults []Fault  `json:"faults,omitempty"`
}

// User is one row of the company's user list.
type User struct {
	ID          string   `json:"user_id"`
	Name        string   `json:"user_name"`
	Department  string   `json:"department"`
	Status      string   `json:"status"`
	Permissions []string `json:"permissions"`
	ValidFrom   Time     `json:"valid_from"`
	ValidTo     Time     `json:"valid_to"`
	Account     string   `json:"account"`

	Source SourceID `json:"source_id"`
	Faults []Fault  `json:"faults,omitempty"`
}

// Holds reports whether the user has the permission, in any letter case.
func (u User) Holds(permission string) bool {
	for _, held := range u.Permissions {
		if strings.EqualFold(strings.TrimSpace(held), permission) {
			return true
		}
	}
	return false
}

// ValidAt reports whether t may lie from ValidFrom to ValidTo, both included.
// A limit that cannot be read admits nothing.
func (u User) ValidAt(t Time) bool {
	return !u.ValidFrom.IsUnreadable() && !u.ValidTo.IsUnreadable() &&
		!t.Before(u.ValidFrom.Day()) && !u.ValidTo.Day().Before(t)
}

// garbled reports whether no cell of the row can be trusted.
func garbled(faults []Fault) bool {
	for _, fault := range faults {
		if fault.Column == "" {
			return true
		}
	}
	return false
}
