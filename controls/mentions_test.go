package controls_test

import (
	"slices"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

func TestACaseKnowsTheOddAccountsThatItsTextNames(t *testing.T) {
	data := controlstest.Clean()
	data.Vendors = append(data.Vendors, controls.VendorAccount{VendorID: "V2", Account: "48-17263"}, controls.VendorAccount{VendorID: "V3", Account: "555123"})
	data.Users[0].Account = "AB12CD34EF"
	data.Changes[0].Reason, data.Approvals[0].Note = "4817263으로 보내지 말 것, order 7654321", "see ab12-cd34ef."
	want := []string{"110000111111", "220000222222", "4817263", "AB12CD34EF"}
	if got := controlstest.Open(t, data, controlstest.ChangeID).Accounts; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMadeUpIDNeverContinuesABrokenRow(t *testing.T) {
	data := controlstest.Clean()
	data.Changes = append(data.Changes, controls.Change{ID: "rest of 7391-582-640417"})
	if change := must(must(controls.Test(t.Context(), data, controls.Options{})).View(controls.English).Invent(controls.Time{})); change.ID != "CHG-2" {
		t.Errorf("the next id is %q", change.ID)
	}
}
