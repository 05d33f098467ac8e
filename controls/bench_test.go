package controls_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

// busy makes clean changes, spread evenly over vendors and over a year.
func busy(changes, vendors int) data {
	d := data{Users: controlstest.Clean().Users}
	account := func(i int) string { return fmt.Sprintf("110-%09d", i+vendors) }
	for i := range changes {
		id, vendor := fmt.Sprintf("-%06d", i), fmt.Sprint("V", i%vendors)
		when := time.Date(2026, 1, 1, 0, 0, i*(360*86400/changes), 0, time.UTC)
		after := func(seconds time.Duration) controls.Time {
			return controls.TimeOf(when.Add(seconds*time.Second), controls.Second)
		}
		d.Changes = append(d.Changes, controls.Change{ID: "CHG" + id, VendorID: vendor, RequestedBy: controlstest.Requester,
			ChangedBy: controlstest.Keyer, ChangedAt: after(0), OldAccount: account(i - vendors), NewAccount: account(i)})
		d.Approvals = append(d.Approvals, controls.Approval{ID: "APR" + id, ChangeID: "CHG" + id, Decision: controls.Approved,
			DecidedBy: controlstest.Approver, DecidedAt: after(-60), Account: account(i)})
		d.Payments = append(d.Payments, controls.Payment{ID: "PAY" + id, VendorID: vendor, Account: account(i), Amount: "1000", PaidAt: after(10)})
		if i >= changes-vendors {
			d.Vendors = append(d.Vendors, controls.VendorAccount{VendorID: vendor, Account: account(i)})
		}
	}
	return d
}

// opened leaves the hashing of a Data out of a benchmark.
type opened struct {
	data
	export *controls.Export
}

func (o opened) Open(context.Context) (*controls.Export, error) { return o.export, nil }

// BenchmarkShapes shows that skewed data costs about as much for each change as even data.
func BenchmarkShapes(b *testing.B) {
	each := func(e func(d *data, i int)) func(int) data {
		return func(n int) data {
			d := busy(n, 1)
			for i := range n {
				e(&d, i)
			}
			d.Opening = d.Vendors
			return d
		}
	}
	for _, shape := range []struct {
		name string
		make func(changes int) data
	}{
		{"even", func(n int) data { return busy(n, n*7/10) }},
		{"one vendor", each(func(*data, int) {})},
		{"one vendor on one day", each(func(d *data, i int) {
			d.Changes[i].ChangedAt, d.Payments[i].PaidAt = at("2026-08-10"), at("2026-08-10")
		})},
		{"one vendor back and forth", each(func(d *data, i int) {
			d.Changes[i].OldAccount, d.Changes[i].NewAccount = fmt.Sprint(10000+i%2), fmt.Sprint(10001-i%2)
		})},
		{"one vendor masked", each(func(d *data, i int) { d.Changes[i].OldAccount = "***" + d.Changes[i].OldAccount[3:] })},
		{"one vendor with no change ids", each(func(d *data, i int) { d.Approvals[i].ChangeID, d.Approvals[i].VendorID = "", "V0" })},
		{"one change with all approvals", each(func(d *data, i int) { d.Approvals[i].ChangeID = d.Changes[0].ID })},
		{"one account", func(n int) data {
			d := busy(n, n)
			for i := range n {
				d.Changes[i].NewAccount, d.Vendors[i].Account = newAccount, newAccount
			}
			return d
		}},
	} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				source := opened{export: must(shape.make(n).Open(b.Context()))}
				for b.Loop() {
					view := must(controls.Test(b.Context(), source, controls.Options{})).View(controls.English)
					for position := range n {
						must(view.Row(position))
					}
				}
			})
		}
	}
}
