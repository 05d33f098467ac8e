package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

// sketch writes a step as its kind, (order), * if it clashes, !flags:fault, and > if it is exposed.
func sketch(steps []step) string {
	var words []string
	for _, s := range steps {
		name, _ := s.Kind.MarshalText()
		word := string(name)
		if s.Order != "" {
			word += "(" + s.Order + ")"
		}
		if s.Kind == morePaymentsStep {
			word += fmt.Sprint(s.Index)
		}
		if s.PersonClash || s.AccountClash {
			word += "*"
		}
		for _, f := range s.Flags {
			word += strings.TrimSuffix("!"+f.ID+":"+f.Fault, ":")
		}
		if s.Exposed {
			word += ">"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestTimelinePutsEachFaultOnItsRecord(t *testing.T) {
	at := controlstest.At
	for name, c := range map[string]struct {
		edit func(*controls.Data)
		want string
	}{
		"clean": {func(*controls.Data) {}, "request approval check change payment"},
		"no approval": {func(d *controls.Data) { d.Approvals = []controls.Approval{} },
			"request check no_approval!R-02:no_approval change> payment!paid_unapproved"},
		"no approvals file": {func(d *controls.Data) { d.Approvals = nil }, "request check change payment"},
		"one stage late": {func(d *controls.Data) {
			late := d.Approvals[0]
			late.ID, late.Stage, late.DecidedAt = "APR-2", "second", at("2026-08-11 09:00")
			d.Approvals = append(d.Approvals, late)
		}, "request approval check change approval(after)!R-02:late payment"},
		"the same second": {func(d *controls.Data) { d.Approvals[0].DecidedAt = at("2026-08-10 14:00:00.900") }, "request check approval change payment"},
		"all on one day": {func(d *controls.Data) {
			d.Approvals[0].DecidedAt, d.Payments[0].PaidAt = at("2026-08-10"), at("2026-08-10")
		},
			"request check approval(unknown)!R-02:order_unknown change payment"},
		"self-approved":         {func(d *controls.Data) { d.Changes[0].RequestedBy = controlstest.Approver }, "request* approval*!R-03:requester check change payment"},
		"approved by the keyer": {func(d *controls.Data) { d.Changes[0].ChangedBy = strings.ToUpper(controlstest.Approver) }, "request approval*!R-03:keyer check change* payment"},
		"approved under an alias": {func(d *controls.Data) {
			d.Changes[0].RequestedBy, d.Settings.Aliases = "second-login", map[string]string{"second-login": controlstest.Approver}
		}, "request approval*!R-03 check change payment"},
		"rejected":               {func(d *controls.Data) { d.Approvals[0].Decision = "rejected" }, "request approval!R-02:rejected check change> payment!paid_unapproved"},
		"another account agreed": {func(d *controls.Data) { d.Approvals[0].Account = "330-000-333333" }, "request approval*!R-04:account check change* payment"},
		"another account in the master": {func(d *controls.Data) { d.Vendors[0].Account = "330-000-333333" },
			"request approval check change* payment master*!R-04:master"},
		"an employee's account": {func(d *controls.Data) { d.Users[1].Account = controlstest.NewAccount }, "request approval check change!shared_account payment"},
		"changed back": {func(d *controls.Data) {
			back := d.Changes[0]
			back.ID, back.ChangedAt, back.OldAccount, back.NewAccount = "CHG-2", at("2026-09-02"), back.NewAccount, back.OldAccount
			d.Changes, d.Vendors[0].Account = append(d.Changes, back), back.NewAccount
		}, "request approval check change> payment!paid_in_between> other_change!reverted"},
		"one stray among many payments": {func(d *controls.Data) {
			for day := 11; day <= 20; day++ {
				payment := d.Payments[0]
				payment.ID, payment.PaidAt = fmt.Sprint("PAY-", day), at(fmt.Sprint("2026-08-", day))
				d.Payments = append(d.Payments, payment)
			}
			d.Payments[0].Account = "330-000-333333"
		}, "request approval check change> payment> payment> payment!paid_other_account more_payments8"},
	} {
		data := controlstest.Clean()
		c.edit(&data)
		if got := sketch(timeline(controlstest.Open(t, data, controlstest.ChangeID))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestTimelineMeasuresGapsAtTheCoarserPrecision(t *testing.T) {
	const hour, day = 3600, 86400
	steps := timeline(controlstest.Open(t, controlstest.Clean(), controlstest.ChangeID))
	for i, want := range []int64{6*day + hour/2, hour, day + 3*hour, 21 * day, 0} {
		if steps[i].Gap != want {
			t.Errorf("after step %d: got %d seconds, want %d", i, steps[i].Gap, want)
		}
	}
}
