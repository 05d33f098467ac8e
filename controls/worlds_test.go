package controls_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tieout/tieout/controls"
)

// dice makes small exports that are dense in edge cases.
type dice struct {
	*rand.Rand
	// mess is the chance, in percent, that a value is an awkward one.
	mess int
}

func pick[T any](r dice, values ...T) T { return values[r.IntN(len(values))] }

func (r dice) chance(percent int) bool { return r.IntN(100) < percent }

func (r dice) usually(plain string, awkward ...string) string {
	if r.chance(r.mess) {
		return pick(r, awkward...)
	}
	return plain
}

// time is near 10 August 2026 14:00, or a day count of the rules away from it.
func (r dice) time() controls.Time {
	day := pick(r, "2026-08-09", "2026-08-10", "2026-08-10", "2026-08-11", "2026-08-12",
		pick(r, "2026-08-17", "2026-08-18", "2026-09-09", "2026-09-10", "2026-05-12", "2026-05-11", "2025-08-10", "2025-08-09"))
	clock := pick(r, "", " 14:00", " 14:00:00", " 14:00:01", " 09:00:00", " 18:30:00")
	return at(day + r.usually(clock, " 14:00:00.500", " 14:01", " 00:00:00", " 23:59:59", "T23:00:00+09:00", " 14:00:59"))
}

func (r dice) roughTime() controls.Time {
	if r.chance(r.mess / 3) {
		return at(pick(r, "", "soon"))
	}
	return r.time()
}

func (r dice) account() string {
	return r.spell(pick(r, "111111", "222222", "333333", pick(r, "444444", "555555")))
}

func (r dice) spell(number string) string {
	if len(number) != 6 {
		return number
	}
	return r.usually(number, number[:3]+"-"+number[3:], "00"+number, "***"+number[3:], "*"+number[3:], "1.11E+5", "")
}

func (r dice) like(account string) string {
	if r.chance(85) {
		return r.spell(account)
	}
	return r.account()
}

func (r dice) bank() string { return r.usually("", "4", "004", "88", "KB") }

func (r dice) person(usual ...string) string {
	return r.usually(pick(r, usual...), "", "ANN", "ann.lee", "bob", "cy", "Dee", "zed")
}

func (r dice) change(line int) controls.Change {
	c := controls.Change{ID: fmt.Sprint("C", line), VendorID: pick(r, "V1", "V1", "V1", "V2"), Source: controls.SourceID{File: "vendor_changes.csv", Line: line},
		RequestedBy: r.person("ann"), ChangedBy: r.person("bob"), ChangedAt: r.time(),
		OldAccount: pick(r, r.account(), r.account(), r.account(), ""), NewAccount: r.account(), NewBank: r.bank(), Origin: r.usually("", controls.Synthetic)}
	if r.chance(20) {
		c.RequestedAt = r.roughTime()
	}
	switch r.IntN(40) {
	case 0:
		c.ID = pick(r, "", "C2", "C3")
	case 1:
		c.VendorID = pick(r, "", "V3")
	case 2:
		c.ChangedAt = at("soon")
	case 3, 4, 5:
		c.NewAccount = ""
	}
	return c
}

func (r dice) master(changes []controls.Change) []controls.VendorAccount {
	rows := []controls.VendorAccount{}
	for range r.IntN(4) {
		c := pick(r, changes...)
		rows = append(rows, controls.VendorAccount{VendorID: pick(r, "V1", "V1", "V2"), Name: "Gaon Ltd", Account: r.like(c.NewAccount), Bank: r.bank(),
			Holder: r.usually("GAON", "(주) Gaon", "Kim", "")})
	}
	return rows
}

func world(seed uint64) data {
	r := dice{Rand: rand.New(rand.NewPCG(seed, 1))}
	r.mess = pick(r, 0, 5, 25)
	d := data{Approvals: []controls.Approval{}, Evidence: []controls.Evidence{}, Payments: []controls.Payment{}}
	for i := range 1 + r.IntN(4) {
		c := r.change(i + 2)
		d.Changes = append(d.Changes, c)
		for range pick(r, 0, 1, 1, 1, 2, 2, 3, 4) {
			if c.ID != "" && len(oracle{d}.decisions(c)) < 4 {
				d.Approvals = append(d.Approvals, controls.Approval{ID: fmt.Sprint("A", len(d.Approvals)), ChangeID: c.ID, Stage: pick(r, "", "", "2"),
					Decision:  controls.Decision(r.usually(pick(r, "approved", "approved", "approved", pick(r, "rejected", "revoked", "pending")), "approved", "pending", "later")),
					DecidedBy: r.person("cy", "dee", "eve"), DecidedAt: pick(r, r.roughTime(), at("2026-08-09")), Account: r.like(c.NewAccount), Bank: r.bank()})
			}
		}
		if c.ID != "" && r.chance(60) {
			d.Evidence = append(d.Evidence, controls.Evidence{ID: fmt.Sprint("E", i), ChangeID: c.ID, Status: r.usually(controls.Verified, "pending"),
				VerifiedBy: r.person("cy"), VerifiedAt: r.roughTime(), Account: r.like(c.NewAccount)})
		}
		for range r.IntN(3) {
			d.Payments = append(d.Payments, controls.Payment{ID: fmt.Sprint("P", len(d.Payments)), VendorID: pick(r, "V1", "V1", "V2"),
				Account: r.like(c.NewAccount), Amount: "10", PaidAt: r.roughTime(), Status: r.usually("paid", controls.Cancelled, controls.Proposed)})
		}
	}
	d.Vendors, d.Opening = r.master(d.Changes), r.master(d.Changes)
	for _, id := range []string{"ann", "cy", "dee", "eve"} {
		d.Users = append(d.Users, controls.User{ID: id, Status: r.usually(controls.Active, controls.Inactive), Permissions: []string{r.usually("vendor:approve", "audit:read")},
			ValidFrom: at(r.usually("", "2026-08-10", "2026-08-09 12:00")), ValidTo: at(r.usually("", "2026-08-10", "2026-08-09")), Account: r.usually("", "444444", "999999")})
	}
	r.configure(&d)
	return d
}

func (r dice) configure(d *data) {
	for _, change := range []edit{
		twoApprovers, noOldAccounts,
		func(d *data) { d.Settings.Training = true },
		func(d *data) { d.Settings.SystemApplied = true },
		func(d *data) { d.Settings.Aliases = map[string]string{"ann.lee": "ann", "eve": "dee"} },
		func(d *data) { d.Settings.Waive = []string{pick(r, "R-02", "R-03", "R-04")} },
		func(d *data) { d.Settings.Escalate = pick(r, []string{}, []string{controls.PaidSoon}) },
		func(d *data) { d.Settings.SharedAccountsAllowed = []string{"111-111", "444444"} },
		func(d *data) { d.Settings.PeriodStart, d.Settings.PeriodEnd = at("2026-08-10"), at("2026-08-11") },
		func(d *data) {
			pick(r, func() { d.Approvals = nil }, func() { d.Vendors = nil }, func() { d.Evidence = nil }, func() { d.Payments = nil }, func() { d.Users = nil })()
		},
		without("approvals.account"), without("vendor_changes.requested_by"), without("vendor_changes.changed_by"),
	} {
		if r.chance(12) {
			change(d)
		}
	}
	blank := func(column string, cell *string) {
		if slices.Contains(d.Without, column) {
			*cell = ""
		}
	}
	for i := range d.Changes {
		blank("vendor_changes.requested_by", &d.Changes[i].RequestedBy)
		blank("vendor_changes.changed_by", &d.Changes[i].ChangedBy)
	}
	for i := range d.Approvals {
		blank("approvals.account", &d.Approvals[i].Account)
	}
}
