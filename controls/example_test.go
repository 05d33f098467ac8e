package controls_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

func ExampleTest() {
	data := controlstest.Clean()
	data.Approvals[0].DecidedAt = controlstest.At("2026-08-11 09:00")

	population, err := controls.Test(context.Background(), data, controls.Options{})
	if err != nil {
		log.Fatal(err)
	}
	view := population.View(controls.English)
	defer view.Close()
	row, _ := view.Row(0)
	fmt.Println(row.ChangeID, row.Status, row.SourceID)
	fmt.Println(row.Reason)
	// Output:
	// CHG-1 review vendor_changes.csv:2
	// R-02: APR-1 was approved on 2026-08-11 09:00, after the change on 2026-08-10 14:00:00.
}

func reasonGiven() controls.Rule {
	return controls.Rule{ID: "ACME-1", Title: "A reason is given", Version: "1", Test: func(c *controls.Case) controls.Finding {
		if c.Change.Reason == "" {
			return controls.Finding{Result: controls.Fail, Detail: "The change gives no reason."}
		}
		return controls.Finding{Result: controls.Pass}
	}}
}

func ExampleRule() {
	data := controlstest.Clean()
	data.Changes[0].Reason = ""

	population, err := controls.Test(context.Background(), data, controls.Options{Rules: []controls.Rule{reasonGiven()}})
	if err != nil {
		log.Fatal(err)
	}
	row, _ := population.View(controls.English).Row(0)
	fmt.Println(row.Status, population.Tally().Rules["ACME-1"][controls.Fail], row.Reason)
	// Output: review 1 ACME-1: The change gives no reason.
}

func TestHostRule(t *testing.T) {
	controlstest.Run(t, []controlstest.Case{
		{Name: "given", Want: controlstest.Results{"ACME-1": controls.Pass}, Status: controls.Normal},
		{Name: "blank", Edit: func(d *controls.Data) { d.Changes[0].Reason = "" },
			Want: controlstest.Results{"ACME-1": controls.Fail}, Status: controls.Review},
		{Name: "error row", Edit: func(d *controls.Data) { d.Changes[0].VendorID = "" },
			Want: controlstest.Results{"ACME-1": controls.NotApplicable}},
	}, reasonGiven())
}
