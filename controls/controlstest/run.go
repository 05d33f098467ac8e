package controlstest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
)

// Case is one row of a table-driven test.
type Case struct {
	Name string
	// Edit turns [Clean] into the case to test. Nil leaves it clean.
	Edit func(*controls.Data)
	// ChangeID is the change to look at, [ChangeID] if blank.
	ChangeID string

	// Want holds results by rule id. Rules that it leaves out are not compared.
	Want Results
	// Status is compared unless it is blank.
	Status controls.Status
	// Signals are compared unless they are nil.
	Signals []string
}

// Results are results by rule id.
type Results map[string]controls.Result

// Run tests each case in a subtest, under the built-in rules and the given ones.
func Run(t *testing.T, cases []Case, rules ...controls.Rule) {
	t.Helper()
	for _, want := range cases {
		t.Run(want.Name, func(t *testing.T) {
			t.Helper()
			if len(want.Want) == 0 && want.Status == "" && want.Signals == nil {
				t.Fatal("the case expects nothing: set Want, Status or Signals")
			}
			data := Clean()
			if want.Edit != nil {
				want.Edit(&data)
			}
			want.Edit = nil
			id := want.ChangeID
			if id == "" {
				id = ChangeID
			}
			row := Open(t, data, id, rules...).Row
			got := Case{Name: want.Name, ChangeID: want.ChangeID}
			if want.Want != nil {
				got.Want = Results{}
			}
			for rule := range want.Want {
				got.Want[rule] = row.Rules[rule]
			}
			if want.Status != "" {
				got.Status = row.Status
			}
			if want.Signals != nil {
				got.Signals = row.Signals
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s\n(-want +got):\n%s", id, row.Reason, diff)
			}
		})
	}
}

// Open tests a source and returns one change's case, or fails the test.
func Open(t testing.TB, source controls.Source, changeID string, rules ...controls.Rule) *controls.Case {
	t.Helper()
	population, err := controls.Test(t.Context(), source, controls.Options{Rules: rules})
	if err != nil {
		t.Fatal(err)
	}
	view := population.View(controls.English)
	defer view.Close()
	position, found, err := view.Seek(changeID)
	if err != nil || !found {
		t.Fatalf("the population has no change %q (error: %v)", changeID, err)
	}
	c, err := view.Case(position, controls.Window{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}
