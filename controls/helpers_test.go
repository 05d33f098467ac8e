package controls_test

import (
	"fmt"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

const (
	oldAccount   = controlstest.OldAccount
	newAccount   = controlstest.NewAccount
	thirdAccount = "330-000-333333"

	pass    = controls.Pass
	fail    = controls.Fail
	unsure  = controls.Undetermined
	skipped = controls.NotApplicable
	untried = controls.NotTested
)

type (
	data = controls.Data
	edit = func(*data)
)

func at(text string) controls.Time { return controlstest.At(text) }

func all(edits ...edit) edit {
	return func(d *data) {
		for _, e := range edits {
			e(d)
		}
	}
}

// decide adds a decision on the clean change.
func decide(stage string, decision controls.Decision, by, when string) edit {
	return func(d *data) {
		d.Approvals = append(d.Approvals, controls.Approval{ID: fmt.Sprint("APR-", len(d.Approvals)+1), ChangeID: controlstest.ChangeID,
			Stage: stage, Decision: decision, DecidedBy: by, DecidedAt: at(when), Account: newAccount})
	}
}

// change adds an approved change of the clean vendor: CHG-2, then CHG-3.
func change(when, from, to string) edit {
	return func(d *data) {
		id := fmt.Sprint("CHG-", len(d.Changes)+1)
		d.Changes = append(d.Changes, controls.Change{ID: id, VendorID: controlstest.VendorID, RequestedBy: controlstest.Requester,
			ChangedBy: controlstest.Keyer, ChangedAt: at(when), OldAccount: from, NewAccount: to})
		d.Approvals = append(d.Approvals, controls.Approval{ID: "APR-" + id, ChangeID: id, Decision: controls.Approved,
			DecidedBy: controlstest.Approver, DecidedAt: at("2026-08-01"), Account: to})
	}
}

func pay(when, account, amount, currency string) edit {
	return func(d *data) {
		d.Payments = append(d.Payments, controls.Payment{ID: fmt.Sprint("PAY-", len(d.Payments)+1), VendorID: controlstest.VendorID,
			Account: account, Amount: amount, Currency: currency, PaidAt: at(when)})
	}
}

func paid(when, account string) edit { return pay(when, account, "1000", "KRW") }

// master replaces the clean vendor's accounts.
func master(accounts ...string) edit {
	return func(d *data) {
		first := d.Vendors[0]
		d.Vendors = nil
		for _, first.Account = range accounts {
			d.Vendors = append(d.Vendors, first)
		}
	}
}

func without(columns ...string) edit {
	return func(d *data) { d.Without = append(d.Without, columns...) }
}

func approvedAt(when string) edit      { return func(d *data) { d.Approvals[0].DecidedAt = at(when) } }
func approvedBy(who string) edit       { return func(d *data) { d.Approvals[0].DecidedBy = who } }
func approvedAccount(text string) edit { return func(d *data) { d.Approvals[0].Account = text } }
func noApprovals(d *data)              { d.Approvals = []controls.Approval{} }
func noPayments(d *data)               { d.Payments = []controls.Payment{} }
func twoApprovers(d *data)             { d.Settings.RequiredApprovers = 2 }
func beforePayment(d *data)            { d.Settings.ApprovalDeadline = controls.BeforePayment }

func noOldAccounts(d *data) {
	d.Without = append(d.Without, "vendor_changes.old_account")
	for i := range d.Changes {
		d.Changes[i].OldAccount = ""
	}
}

// unlinked takes the change ids off the approvals.
func unlinked(d *data) {
	for i := range d.Approvals {
		d.Approvals[i].ChangeID, d.Approvals[i].VendorID = "", controlstest.VendorID
	}
}
