// Package controlstest helps to test a rule of your own, or anything built on
// package controls: a clean case to start from, a source in memory, and a table
// runner that prints go-cmp diffs.
package controlstest

import (
	"time"

	"github.com/tieout/tieout/controls"
)

// The ids and accounts in [Clean].
const (
	ChangeID   = "CHG-1"
	VendorID   = "V1"
	OldAccount = "110-000-111111"
	NewAccount = "220-000-222222"
	Requester  = "requester"
	Keyer      = "keyer"
	Approver   = "approver"
	Verifier   = "verifier"
	// Auditor holds audit:read and audit:review.
	Auditor = "auditor"
)

// At reads an ISO time, such as "2026-08-10 14:00", and keeps its precision. Text
// that is not a real time gives an unreadable Time, as it would in an export.
func At(text string) controls.Time {
	at, _ := controls.ParseTime(text, time.UTC)
	return at
}

// Clean returns one change that passes every rule and raises no signal. It was
// requested on 3 August 2026, approved and verified on the 9th, keyed on the
// 10th at 14:00:00 and paid on the 31st. Edit it to make the case that you need.
func Clean() controls.Data {
	return controls.Data{
		Changes: []controls.Change{{ID: ChangeID, VendorID: VendorID,
			RequestedBy: Requester, RequestedAt: At("2026-08-03 09:30:00"), ChangedBy: Keyer, ChangedAt: At("2026-08-10 14:00:00"),
			OldAccount: OldAccount, NewAccount: NewAccount, Reason: "The vendor changed banks"}},
		Approvals: []controls.Approval{{ID: "APR-1", ChangeID: ChangeID, Decision: controls.Approved,
			DecidedBy: Approver, DecidedAt: At("2026-08-09 10:00:00"), Account: NewAccount}},
		Vendors: []controls.VendorAccount{{VendorID: VendorID, Name: "Gaon Trading Ltd", Status: controls.Active,
			Account: NewAccount, Holder: "Gaon Trading"}},
		Evidence: []controls.Evidence{{ID: "EVD-1", ChangeID: ChangeID, Kind: "callback", Status: controls.Verified,
			VerifiedBy: Verifier, VerifiedAt: At("2026-08-09 11:00:00"), Account: NewAccount}},
		Payments: []controls.Payment{{ID: "PAY-1", VendorID: VendorID, Account: NewAccount,
			Amount: "1200000", Currency: "KRW", PaidAt: At("2026-08-31"), Status: "paid"}},
		Users: []controls.User{
			{ID: Requester, Status: controls.Active},
			{ID: Keyer, Status: controls.Active},
			{ID: Approver, Status: controls.Active, Permissions: []string{"vendor:approve"}},
			{ID: Verifier, Status: controls.Active},
			{ID: Auditor, Status: controls.Active, Permissions: []string{"audit:read", "audit:review"}},
		},
	}
}
