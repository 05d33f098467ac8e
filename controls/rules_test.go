package controls_test

import (
	"slices"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

type ruleCase struct {
	name string
	want controls.Result
	edit edit
}

func testRule(t *testing.T, rule, changeID string, cases []ruleCase) {
	t.Helper()
	var table []controlstest.Case
	for _, c := range cases {
		table = append(table, controlstest.Case{Name: c.name, Edit: c.edit, ChangeID: changeID, Want: controlstest.Results{rule: c.want}})
	}
	controlstest.Run(t, table)
}

func TestWellFormed(t *testing.T) {
	testRule(t, controls.WellFormed, "", []ruleCase{
		{"clean", pass, nil},
		{"repeated id", fail, func(d *data) { d.Changes = append(d.Changes, d.Changes[0]) }},
		{"no vendor", fail, func(d *data) { d.Changes[0].VendorID = "" }},
		{"no time", fail, func(d *data) { d.Changes[0].ChangedAt = controls.Time{} }},
		{"impossible hour", fail, func(d *data) { d.Changes[0].ChangedAt = at("2026-08-10 25:61:00") }},
		{"blank request time", pass, func(d *data) { d.Changes[0].RequestedAt = controls.Time{} }},
		{"unreadable request time", fail, func(d *data) { d.Changes[0].RequestedAt = at("soon") }},
		{"no account at all", fail, func(d *data) { d.Changes[0].OldAccount, d.Changes[0].NewAccount = "", " - " }},
		{"ragged row", fail, func(d *data) { d.Changes[0].Faults = []controls.Fault{{Problem: "too many cells"}} }},
		{"a synthetic row takes its id", pass, func(d *data) {
			d.Settings.Training, d.Changes = true, append(d.Changes, d.Changes[0])
			d.Changes[1].Origin = controls.Synthetic
		}},
	})
}

func TestApprovedInTime(t *testing.T) {
	const approver = controlstest.Approver
	revokedWithNoAccount := func(when string) edit {
		return all(decide("", controls.Revoked, approver, when), func(d *data) { d.Approvals[1].Account = "" })
	}
	spareInOneStage := all(decide("", controls.Approved, approver, "2026-08-08"), decide("2", controls.Approved, "other", "2026-08-08"))
	testRule(t, controls.ApprovedInTime, "", []ruleCase{
		{"clean", pass, nil},
		{"no approval", fail, noApprovals},
		{"no file", untried, func(d *data) { d.Approvals = nil }},
		{"same second", pass, approvedAt("2026-08-10 14:00:00")},
		{"later in the same second", pass, approvedAt("2026-08-10 14:00:00.900")},
		{"next second", fail, approvedAt("2026-08-10 14:00:01")},
		{"same minute", unsure, approvedAt("2026-08-10 14:00")},
		{"minute before", pass, approvedAt("2026-08-10 13:59")},
		{"same day", unsure, approvedAt("2026-08-10")},
		{"earlier in another zone", pass, approvedAt("2026-08-10T22:00:00+09:00")},
		{"unreadable time", unsure, approvedAt("yesterday")},
		{"blank time", unsure, approvedAt("")},
		{"unknown word", unsure, func(d *data) { d.Approvals[0].Decision = "후결" }},
		{"unknown word, then approved", pass, decide("", "hmm", approver, "2026-08-05")},
		{"unknown word afterwards", unsure, decide("", "hmm", approver, "2026-08-12")},
		{"rejected, then approved", pass, decide("", controls.Rejected, approver, "2026-08-05")},
		{"revoked before", fail, decide("", controls.Revoked, approver, "2026-08-10 08:00")},
		{"pending again", fail, decide("", controls.Pending, approver, "2026-08-10 08:00")},
		{"rejected on the day of the approval", unsure, decide("", controls.Rejected, approver, "2026-08-09")},
		{"rejected at no readable time", unsure, decide("", controls.Rejected, approver, "?")},
		{"revoked afterwards", unsure, decide("", controls.Revoked, approver, "2026-08-12")},
		{"approved again afterwards", pass, decide("", controls.Approved, approver, "2026-08-12")},
		{"approved again on the day", pass, decide("", controls.Approved, approver, "2026-08-10")},
		{"second stage late", fail, decide("2", controls.Approved, "other", "2026-08-12")},
		{"fail outranks undetermined", fail, all(approvedAt("2026-08-10"), decide("2", controls.Pending, "", "2026-08-05"))},
		{"before the request", unsure, approvedAt("2026-08-02")},
		{"on the day of the request", pass, approvedAt("2026-08-03")},
		{"90 days old", pass, all(approvedAt("2026-05-12"), func(d *data) { d.Changes[0].RequestedAt = controls.Time{} })},
		{"91 days old", unsure, all(approvedAt("2026-05-11"), func(d *data) { d.Changes[0].RequestedAt = controls.Time{} })},

		{"one of two", fail, twoApprovers},
		{"two of two", pass, all(twoApprovers, decide("", controls.Approved, "other", "2026-08-08"))},
		{"one person in two stages", fail, all(twoApprovers, decide("2", controls.Approved, " APPROVER", "2026-08-08"))},
		{"one person by an alias", fail, all(twoApprovers, decide("2", controls.Approved, "kim", "2026-08-08"),
			func(d *data) { d.Settings.Aliases = map[string]string{"Kim": "k1", "k1": approver} })},
		{"the other took theirs back", fail, all(twoApprovers, decide("", controls.Approved, "other", "2026-08-05"), decide("", controls.Revoked, "other", "2026-08-06"))},
		{"a third person revoked", unsure, all(twoApprovers, decide("", controls.Approved, "other", "2026-08-05"), decide("", controls.Revoked, "admin", "2026-08-06"))},
		{"revoked by one who only approved later", unsure, all(twoApprovers, decide("", controls.Approved, "other", "2026-08-05"), decide("", controls.Revoked, approver, "2026-08-06"))},
		{"the other is unnamed", unsure, all(twoApprovers, decide("", controls.Approved, "", "2026-08-05"))},
		{"the other approved on the day", unsure, all(twoApprovers, decide("", controls.Approved, "other", "2026-08-10"))},

		{"confirmed before payment", pass, all(beforePayment, approvedAt("2026-08-20"))},
		{"confirmed after payment", fail, all(beforePayment, approvedAt("2026-09-01"))},
		{"confirmed on the day of payment", unsure, all(beforePayment, approvedAt("2026-08-31 09:00"))},
		{"paid and never confirmed", fail, all(beforePayment, noApprovals)},
		{"neither confirmed nor paid", unsure, all(beforePayment, noApprovals, noPayments)},
		{"confirmed and not paid", pass, all(beforePayment, approvedAt("2026-09-01"), noPayments)},
		{"a cancelled payment is no deadline", pass, all(beforePayment, approvedAt("2026-09-01"), func(d *data) { d.Payments[0].Status = controls.Cancelled })},
		{"a masked payment may be the first", unsure, all(beforePayment, approvedAt("2026-08-20"), paid("2026-08-15", "***-***-222222"))},
		{"no payments file", untried, all(beforePayment, approvedAt("2026-08-20"), func(d *data) { d.Payments = nil })},
		{"no payments file, and no approval", unsure, all(beforePayment, noApprovals, func(d *data) { d.Payments = nil })},
		{"no payments file, and revoked", unsure, all(beforePayment, decide("", controls.Revoked, approver, "2026-08-20"), func(d *data) { d.Payments = nil })},

		{"linked by account", pass, unlinked},
		{"linked and late", fail, all(approvedAt("2026-08-12"), unlinked)},
		{"nothing to link", fail, all(approvedAccount(thirdAccount), unlinked)},
		{"a masked candidate", unsure, all(approvedAccount("***-***-222222"), unlinked)},
		{"revoked with no account", unsure, all(revokedWithNoAccount("2026-08-12"), unlinked)},
		{"revoked with no account, before the request", pass, all(revokedWithNoAccount("2026-08-01"), unlinked)},
		{"candidates disagree", unsure, all(decide("", controls.Rejected, approver, "2026-08-05"), unlinked)},
	})
	again := all(change("2026-08-20 10:00:00", thirdAccount, newAccount), func(d *data) { d.Approvals = d.Approvals[:1] })
	testRule(t, controls.ApprovedInTime, "CHG-2", []ruleCase{
		{"leans on the same approval", fail, all(again, unlinked)},
		{"has its own approval", pass, all(again, decide("", controls.Approved, approver, "2026-08-19"), unlinked)},
		{"has its own, by change id", pass, all(unlinked, change("2026-08-20 10:00:00", thirdAccount, newAccount))},
		{"a spare in the first stage", unsure, all(again, spareInOneStage, unlinked)},
		{"the same, in another row order", unsure, all(again, spareInOneStage, unlinked, func(d *data) { slices.Reverse(d.Approvals) })},
		{"the approval may be the first change's, late", unsure, all(again, approvedAt("2026-08-12"), unlinked)},
		{"a spare approval may be its own", unsure, all(again, decide("", controls.Approved, approver, "2026-08-08"), unlinked)},
	})
}

func TestIndependentApprover(t *testing.T) {
	testRule(t, controls.IndependentApprover, "", []ruleCase{
		{"clean", pass, nil},
		{"requester", fail, approvedBy(" REQUESTER ")},
		{"keyer", fail, approvedBy(controlstest.Keyer)},
		{"keyer, applied by the system", pass, all(approvedBy(controlstest.Keyer), func(d *data) { d.Settings.SystemApplied = true })},
		{"alias", fail, all(approvedBy("kim@corp"), func(d *data) { d.Settings.Aliases = map[string]string{"KIM@corp": controlstest.Requester} })},
		{"blank approver", unsure, approvedBy("")},
		{"blank requester", unsure, func(d *data) { d.Changes[0].RequestedBy = "" }},
		{"blank requester, and the keyer approves", fail, all(approvedBy(controlstest.Keyer), func(d *data) { d.Changes[0].RequestedBy = "" })},
		{"no requester column", pass, all(without("vendor_changes.requested_by"), func(d *data) { d.Changes[0].RequestedBy = "" })},
		{"neither column", untried, without("vendor_changes.requested_by", "vendor_changes.changed_by")},
		{"no approval", skipped, noApprovals},
		{"a late approval still governs", fail, all(approvedBy(controlstest.Keyer), approvedAt("2026-08-12"))},
		{"an earlier one does not", pass, decide("", controls.Approved, controlstest.Keyer, "2026-08-05")},
		{"nor one after the change", pass, decide("", controls.Approved, controlstest.Keyer, "2026-08-12")},
		{"either could govern", unsure, decide("", controls.Approved, controlstest.Keyer, "2026-08-09")},
		{"any stage", fail, decide("2", controls.Approved, controlstest.Keyer, "2026-08-09")},
	})
}

func TestAccountMatches(t *testing.T) {
	banks := func(approved, entered string) edit {
		return func(d *data) { d.Approvals[0].Bank, d.Changes[0].NewBank = approved, entered }
	}
	everywhere := func(account string) edit {
		return all(approvedAccount(account), master(account), func(d *data) { d.Changes[0].NewAccount = account })
	}
	removal := func(d *data) { d.Changes[0].NewAccount = "" }
	testRule(t, controls.AccountMatches, "", []ruleCase{
		{"clean", pass, nil},
		{"other spelling", pass, approvedAccount("２２０ 000.222222")},
		{"another account approved", fail, approvedAccount(thirdAccount)},
		{"blank", unsure, approvedAccount("")},
		{"extra zero", unsure, approvedAccount("0" + newAccount)},
		{"masked alike", unsure, approvedAccount("220-***-222222")},
		{"masked and different", fail, approvedAccount("220-***-222229")},
		{"masked at another length", unsure, approvedAccount("****9999")},
		{"scientific everywhere", unsure, everywhere("2.2E+11")},
		{"IBAN", pass, all(everywhere("DE89 3704 0044 0532 0130 00"), approvedAccount("de89370400440532013000"))},
		{"long number", fail, all(everywhere("12345678901234567890"), approvedAccount("12345678901234567891"))},
		{"long number that lost zeros", unsure, all(everywhere("00000000001234567890"), approvedAccount("1234567890"))},
		{"bank codes alike", pass, banks("4", "004")},
		{"bank codes differ", fail, banks("088", "004")},
		{"bank name and code", unsure, banks("국민", "004")},
		{"one bank only", pass, banks("", "004")},
		{"no approval", skipped, all(noApprovals, master(thirdAccount))},
		{"no approvals file", untried, func(d *data) { d.Approvals = nil }},
		{"no approvals file, wrong master", fail, all(master(thirdAccount), func(d *data) { d.Approvals = nil })},
		{"no account column", untried, without("approvals.account")},
		{"no master", untried, func(d *data) { d.Vendors = nil }},
		{"vendor absent", unsure, func(d *data) { d.Vendors[0].VendorID = "V2" }},
		{"master differs", fail, master(thirdAccount)},
		{"one of two accounts", pass, master(thirdAccount, newAccount)},
		{"replaced later", pass, all(master(thirdAccount), change("2026-08-20", newAccount, thirdAccount))},
		{"replaced on the day", unsure, all(master(thirdAccount), change("2026-08-10", newAccount, thirdAccount))},
		{"replaced by a masked account", unsure, all(master(thirdAccount), change("2026-08-20", "***-***-222222", thirdAccount))},
		{"replaced earlier", fail, all(master(thirdAccount), change("2026-08-05", newAccount, thirdAccount))},
		{"an addition replaces nothing", fail, all(master(thirdAccount), change("2026-08-20", "", thirdAccount))},
		{"any later change, with no old column", pass, all(master(thirdAccount), change("2026-08-20", "", thirdAccount), noOldAccounts)},
		{"an error row replaces nothing", fail, all(master(thirdAccount), change("2026-08-20", newAccount, thirdAccount), func(d *data) { d.Changes[1].ID = "" })},
		{"nor does a synthetic one", fail, all(master(thirdAccount), change("2026-08-20", newAccount, thirdAccount),
			func(d *data) { d.Settings.Training, d.Changes[1].Origin = true, controls.Synthetic })},
		{"origin means nothing outside training", pass, all(master(thirdAccount), change("2026-08-20", newAccount, thirdAccount),
			func(d *data) { d.Changes[1].Origin = controls.Synthetic })},
		{"old account still listed", unsure, master(oldAccount, newAccount)},
		{"old account restored", pass, all(master(oldAccount, newAccount), change("2026-08-20", "", oldAccount))},
		{"only the bank changed", pass, func(d *data) { d.Changes[0].OldAccount = newAccount }},
		{"removal", skipped, all(removal, master(thirdAccount))},
		{"removal that did not happen", unsure, all(removal, master(oldAccount))},
	})
}

func TestStatus(t *testing.T) {
	noMaster := func(d *data) { d.Vendors = nil }
	waive := func(d *data) { d.Settings.Waive = []string{"r-04"} }
	stranger := approvedBy("stranger")
	controlstest.Run(t, []controlstest.Case{
		{Name: "clean", Status: controls.Normal, Signals: []string{}},
		{Name: "error", Edit: func(d *data) { d.Changes[0].VendorID = "" }, Status: controls.Error, Signals: []string{},
			Want: controlstest.Results{"R-02": skipped, "R-03": skipped, "R-04": skipped}},
		{Name: "not tested", Edit: noMaster, Status: controls.Review},
		{Name: "waived", Edit: all(noMaster, waive), Status: controls.Normal},
		{Name: "a waived rule's failure", Edit: all(noMaster, waive, approvedAccount(thirdAccount)), Status: controls.Review},
		{Name: "escalating signal", Edit: stranger, Status: controls.Review},
		{Name: "escalation off", Edit: all(stranger, func(d *data) { d.Settings.Escalate = []string{} }), Status: controls.Normal},
		{Name: "other signal", Edit: paid("2026-08-12", newAccount), Status: controls.Normal},
		{Name: "other signal escalated", Status: controls.Review,
			Edit: all(paid("2026-08-12", newAccount), func(d *data) { d.Settings.Escalate = []string{controls.PaidSoon} })},
	})
}
