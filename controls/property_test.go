package controls_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tieout/tieout/controls"
)

func TestAgreesWithOracle(t *testing.T) {
	for seed := range uint64(1500) {
		if found := disagreements(t, world(seed)); len(found) > 0 {
			t.Fatalf("seed %d: %v in %+v", seed, found, world(seed))
		}
	}
}

// disagreements lists where the tested population differs from the oracle, and for which change or vendor.
func disagreements(t *testing.T, d data) map[string]string {
	population := must(controls.Test(t.Context(), d, controls.Options{}))
	view := population.View(controls.English)
	defer view.Close()
	o, found := oracle{d}, map[string]string{}
	inPeriod := where(d.Changes, func(c controls.Change) bool {
		return !c.ChangedAt.Before(d.Settings.PeriodStart) && !d.Settings.PeriodEnd.Before(c.ChangedAt)
	})
	if len(inPeriod) != population.Summary().Total {
		found["the size of the population"] = "all"
	}
	for position := range population.Summary().Total {
		got := must(view.Case(position, controls.Window{}))
		for _, problem := range o.check(got, population.Settings()) {
			found[problem] = got.Change.ID + "."
		}
	}
	unlogged := must(view.Unlogged(controls.Window{}))
	for _, vendor := range []string{"V1", "V2", "V3"} {
		var got []string
		for _, u := range where(unlogged, func(u controls.Unlogged) bool { return u.VendorID == vendor }) {
			got = append(got, u.Kind+" "+controls.NormalizeAccount(u.Account))
		}
		if !o.replayable(vendor) {
			continue
		}
		replays := o.replays(vendor)
		for _, entry := range slices.Concat(got, replays[0]) {
			times := len(where(replays, func(list []string) bool { return slices.Contains(list, entry) }))
			if reported := slices.Contains(got, entry); reported && times == 0 || !reported && times == len(replays) {
				found[fmt.Sprint("unlogged ", entry[:5], " is ", reported)] = vendor + " " + entry
			}
		}
	}
	return found
}

func (o oracle) check(got *controls.Case, settings controls.Settings) (problems []string) {
	c, status := got.Change, controls.Normal
	for i, want := range o.rules(c) {
		id := fmt.Sprint("R-0", i+1)
		result := got.Row.Rules[id]
		if result != want || got.Rules[i].Result != result {
			problems = append(problems, fmt.Sprintf("%s is %s, want %s", id, result, want))
		}
		if result == fail || result == unsure || result == untried && !slices.Contains(settings.Waive, id) {
			status = controls.Review
		}
	}
	signals := o.signals(c)
	for _, name := range controls.SignalNames() {
		raised := slices.Contains(got.Row.Signals, name)
		if signals[name] == not(is(raised)) {
			problems = append(problems, fmt.Sprint(name, " is ", raised))
		}
		if raised && slices.Contains(settings.Escalate, name) {
			status = controls.Review
		}
	}
	var payments []controls.Payment
	if got.Row.Rules[controls.WellFormed] == fail {
		status = controls.Error
	} else {
		payments = o.payments(c)
	}
	if got.Row.Status != status {
		problems = append(problems, fmt.Sprintf("the status is %s, want %s", got.Row.Status, status))
	}
	if len(got.Payments) != len(payments) || slices.ContainsFunc(payments, func(p controls.Payment) bool {
		return !slices.ContainsFunc(got.Payments, func(q controls.Payment) bool { return p.ID == q.ID })
	}) {
		problems = append(problems, "the payments differ")
	}
	return problems
}
