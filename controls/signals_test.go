package controls_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

func openEdited(t *testing.T, e edit) *controls.Case {
	t.Helper()
	d := controlstest.Clean()
	e(&d)
	return controlstest.Open(t, d, controlstest.ChangeID)
}

func TestSignals(t *testing.T) {
	const approver = controlstest.Approver
	user := func(e func(*controls.User)) edit { return func(d *data) { e(&d.Users[2]) } }
	otherVendor := func(bank, account string) edit {
		return func(d *data) {
			d.Vendors = append(d.Vendors, controls.VendorAccount{VendorID: "V2", Bank: bank, Account: account})
		}
	}
	allow := func(d *data) { d.Settings.SharedAccountsAllowed = []string{"220000222222"} }
	names := func(name, holder string) edit {
		return func(d *data) { d.Vendors[0].Name, d.Vendors[0].Holder = name, holder }
	}
	for signal, cases := range map[string]struct{ raised, quiet map[string]edit }{
		controls.Reverted: {
			map[string]edit{
				"on day 30":   change("2026-09-09", newAccount, oldAccount),
				"on the day":  change("2026-08-10", newAccount, oldAccount),
				"by a detour": all(change("2026-08-12", newAccount, thirdAccount), change("2026-08-14", thirdAccount, oldAccount)),
			}, map[string]edit{
				"on day 31":     change("2026-09-10", newAccount, oldAccount),
				"earlier":       change("2026-08-05", thirdAccount, oldAccount),
				"with a zero":   change("2026-08-12", newAccount, "0"+oldAccount),
				"only the bank": all(change("2026-08-12", newAccount, newAccount), func(d *data) { d.Changes[0].OldAccount = newAccount }),
			}},
		controls.PaidSoon: {
			map[string]edit{"on day 7": paid("2026-08-17", newAccount), "on the day": paid("2026-08-10", newAccount)},
			map[string]edit{
				"on day 8": paid("2026-08-18", newAccount), "old account": paid("2026-08-10", oldAccount), "undated": paid("?", newAccount),
				"proposed":              all(paid("2026-08-12", newAccount), func(d *data) { d.Payments[1].Status = controls.Proposed }),
				"after the next change": all(change("2026-08-11", "", thirdAccount), paid("2026-08-12", newAccount)),
			}},
		controls.PaidUnapproved: {
			map[string]edit{
				"no approval":       noApprovals,
				"approved too late": approvedAt("2026-09-01"),
				"revoked first":     decide("", controls.Revoked, approver, "2026-08-20"),
				"in a gap":          all(decide("", controls.Revoked, approver, "2026-08-20"), decide("", controls.Approved, approver, "2026-09-02")),
				"a stage pending":   decide("2", controls.Pending, approver, "2026-08-05"),
			}, map[string]edit{
				"late, but before payment": approvedAt("2026-08-20"),
				"on the day of payment":    approvedAt("2026-08-31 18:00"),
				"unreadable time":          approvedAt("?"),
				"approved again":           all(decide("", controls.Revoked, approver, "2026-08-20"), decide("", controls.Approved, approver, "2026-08-25")),
				"no file":                  func(d *data) { d.Approvals = nil },
			}},
		controls.PaidOtherAccount: {
			map[string]edit{
				"the old account":              paid("2026-08-11", oldAccount),
				"a stranger's":                 paid("2026-08-11", thirdAccount),
				"masked and different":         paid("2026-08-11", "***-***-999999"),
				"before it was added":          all(paid("2026-08-11", thirdAccount), change("2026-08-20", "", thirdAccount), master(newAccount, thirdAccount)),
				"old, with a masked master":    all(paid("2026-08-11", oldAccount), master("****2222")),
				"old, with a blank master row": all(paid("2026-08-11", oldAccount), master(newAccount, "")),
				"old, masked only later":       all(paid("2026-08-11", oldAccount), change("2026-08-20", newAccount, "****3333")),
				"old, by the log alone":        all(paid("2026-08-11", oldAccount), master(newAccount, oldAccount)),
			}, map[string]edit{
				"on the day":               paid("2026-08-10 18:00", oldAccount),
				"a second account":         all(paid("2026-08-11", thirdAccount), master(newAccount, thirdAccount)),
				"held until removed":       all(paid("2026-08-11", thirdAccount), change("2026-08-20", thirdAccount, "")),
				"on the day of the next":   all(noPayments, paid("2026-08-20", thirdAccount), change("2026-08-20 14:00", newAccount, thirdAccount)),
				"old, perhaps restored":    all(change("2026-08-10", "", "****1111"), noPayments, paid("2026-08-11", oldAccount)),
				"a zero apart":             paid("2026-08-11", "0"+newAccount),
				"blank":                    paid("2026-08-11", ""),
				"the same day in the zone": all(func(d *data) { d.Settings.Timezone = "America/New_York" }, paid("2026-08-11T01:00:00Z", oldAccount)),
			}},
		controls.SharedAccount: {
			map[string]edit{
				"in the master": otherVendor("", "220000222222"),
				"in the log":    all(change("2026-08-20", newAccount, thirdAccount), func(d *data) { d.Changes[1].VendorID = "V2" }),
				"an employee's": all(allow, func(d *data) { d.Users[0].Account = newAccount }),
			}, map[string]edit{
				"allowed":      all(otherVendor("", newAccount), allow),
				"a zero apart": otherVendor("", "0"+newAccount),
				"another bank": all(otherVendor("088", newAccount), func(d *data) { d.Changes[0].NewBank = "004" }),
				"its own":      change("2026-08-20", newAccount, newAccount),
			}},
		controls.ApproverUnauthorized: {
			map[string]edit{
				"unknown":       approvedBy("stranger"),
				"no permission": approvedBy(controlstest.Verifier),
				"inactive":      user(func(u *controls.User) { u.Status = controls.Inactive }),
				"left before":   user(func(u *controls.User) { u.ValidTo = at("2026-08-08") }),
				"joined after":  user(func(u *controls.User) { u.ValidFrom = at("2026-08-10") }),
			}, map[string]edit{
				"on the last day": user(func(u *controls.User) {
					u.Status, u.ValidFrom, u.ValidTo = controls.Inactive, at("2026-08-09"), at("2026-08-09")
				}),
				"not governing": decide("", controls.Approved, "stranger", "2026-08-05"),
				"no file":       all(approvedBy("stranger"), func(d *data) { d.Users = nil }),
			}},
		controls.Unverified: {
			map[string]edit{
				"none":              func(d *data) { d.Evidence = []controls.Evidence{} },
				"pending":           func(d *data) { d.Evidence[0].Status = "pending" },
				"by the keyer":      func(d *data) { d.Evidence[0].VerifiedBy = "KEYER" },
				"a zero apart":      func(d *data) { d.Evidence[0].Account = "0" + newAccount },
				"on the day of pay": func(d *data) { d.Evidence[0].VerifiedAt = at("2026-08-31 09:00") },
			}, map[string]edit{
				"no file":           func(d *data) { d.Evidence = nil },
				"late but unpaid":   all(noPayments, func(d *data) { d.Evidence[0].VerifiedAt = at("2026-12-31") }),
				"linked by account": func(d *data) { d.Evidence[0].ChangeID, d.Evidence[0].VendorID = "", controlstest.VendorID },
			}},
		controls.HolderMismatch: {
			map[string]edit{"a person": names("(주)한빛상사", "김철수"), "a syllable that is no form": names("한빛 주", "한빛")},
			map[string]edit{
				"bracketed": names("(주)한빛상사", "한빛 상사"), "enclosed": names("한빛상사㈜", "주식회사한빛상사"), "half a bracket": names("주)한빛", "한빛 주식회사"),
				"English": names("Gaon Co., Ltd.", "GAON"), "joined": names("Ace Co", "AceCo"), "blank": names("한빛", ""),
			}},
		controls.DormantVendor: {
			map[string]edit{"366 days": paid("2025-08-09", oldAccount)},
			map[string]edit{"365 days": paid("2025-08-10", oldAccount), "paid since": all(paid("2024-01-01", oldAccount), paid("2026-01-01", oldAccount))}},
		controls.FrequentChanges: {
			map[string]edit{"third": all(change("2026-05-12", "", thirdAccount), change("2026-08-05", thirdAccount, ""))},
			map[string]edit{
				"spread out": all(change("2026-05-11", "", thirdAccount), change("2026-08-05", thirdAccount, "")),
				"second":     all(change("2026-08-05", "", thirdAccount), change("2026-08-15", thirdAccount, "")),
			}},
	} {
		for want, edits := range map[bool]map[string]edit{true: cases.raised, false: cases.quiet} {
			for name, e := range edits {
				t.Run(signal+"/"+name, func(t *testing.T) {
					c := openEdited(t, e)
					if got := slices.Contains(c.Row.Signals, signal); got != want {
						t.Errorf("raised = %v, want %v: %+v", got, want, c.Signals)
					}
				})
			}
		}
	}
}

func TestRevertedSumsByCurrency(t *testing.T) {
	c := openEdited(t, all(noPayments, change("2026-08-20 09:00", newAccount, oldAccount), master(oldAccount),
		pay("2026-08-12", newAccount, "48000000", "KRW"), pay("2026-08-13", newAccount, "500000", "krw"), pay("2026-08-14", newAccount, "0.1", "USD"),
		pay("2026-08-14", newAccount, "0.2", "USD"), pay("2026-08-20", oldAccount, "7", "KRW"), pay("2026-08-25", oldAccount, "9", "KRW")))
	if diff := cmp.Diff([]controls.Money{{Amount: "48500000", Currency: "KRW"}, {Amount: "0.3", Currency: "USD"}}, c.Signals[0].Paid); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(c.Row.Reason, "48,500,000 KRW, 0.3 USD") || len(c.Related) != 1 || c.PaymentCount != 5 {
		t.Errorf("reason %q, %d related changes, %d payments", c.Row.Reason, len(c.Related), c.PaymentCount)
	}
}

func TestRevertedSumsAllThatWasPaidInBetween(t *testing.T) {
	c := openEdited(t, all(noPayments, change("2026-08-12", newAccount, thirdAccount), change("2026-08-20", thirdAccount, oldAccount),
		pay("2026-08-11", newAccount, "1", "KRW"), pay("2026-08-15", thirdAccount, "20", "KRW"), pay("2026-08-16", oldAccount, "300", "KRW")))
	if diff := cmp.Diff([]controls.Money{{Amount: "321", Currency: "KRW"}}, c.Signals[0].Paid); diff != "" {
		t.Error(diff)
	}
}

func TestCompleteness(t *testing.T) {
	opening := func(accounts ...string) edit {
		return func(d *data) {
			d.Opening = []controls.VendorAccount{}
			for _, account := range accounts {
				d.Opening = append(d.Opening, controls.VendorAccount{VendorID: controlstest.VendorID, Account: account})
			}
		}
	}
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"complete":                   {opening(oldAccount), nil},
		"added":                      {all(opening(oldAccount), master(newAccount, thirdAccount)), []string{"added vendors.csv:3"}},
		"removed":                    {opening(oldAccount, thirdAccount), []string{"removed vendors_opening.csv:3"}},
		"swapped afterwards":         {all(opening(oldAccount), master(thirdAccount)), []string{"added vendors.csv:2", "removed vendor_changes.csv:2"}},
		"swapped before":             {opening(thirdAccount), []string{"removed vendors_opening.csv:2"}},
		"old one left":               {all(opening(oldAccount), master(newAccount, oldAccount)), []string{"added vendors.csv:3"}},
		"there and back":             {all(opening(oldAccount), master(oldAccount), change("2026-08-10", newAccount, oldAccount)), nil},
		"a lost zero":                {all(opening(oldAccount, "0"+thirdAccount), master(newAccount, thirdAccount)), nil},
		"no old column":              {all(opening(oldAccount), noOldAccounts), nil},
		"masked, with no old column": {all(opening("***-***-111111"), noOldAccounts), nil},
		"masked, and never listed":   {all(opening(oldAccount), change("2026-08-20", "", "***-***-333333")), []string{"removed vendor_changes.csv:3"}},
		"added twice at one time, and never listed": {all(opening(oldAccount), change("2026-08-10 14:00:00", newAccount, newAccount), master(thirdAccount)),
			[]string{"added vendors.csv:2", "removed vendor_changes.csv:2"}},
		"a vendor of its own": {all(opening(oldAccount), func(d *data) { d.Vendors = append(d.Vendors, controls.VendorAccount{VendorID: "V2", Account: "5"}) }), []string{"added vendors.csv:3"}},
		"another bank": {all(opening(oldAccount, thirdAccount), master(newAccount, thirdAccount), func(d *data) { d.Opening[1].Bank, d.Vendors[1].Bank = "004", "088" }),
			[]string{"added vendors.csv:3", "removed vendors_opening.csv:3"}},
		"a synthetic row": {all(opening(oldAccount), change("2026-08-20", newAccount, thirdAccount),
			func(d *data) { d.Settings.Training, d.Changes[1].Origin = true, controls.Synthetic }), nil},
	} {
		t.Run(name, func(t *testing.T) {
			d := controlstest.Clean()
			c.edit(&d)
			var got []string
			for _, entry := range testAll(t, d, controls.Options{}).Unlogged {
				got = append(got, entry.Kind+" "+entry.SourceID)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
