package controls_test

import (
	"slices"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

func TestCoverageSaysWhenFilesNamePeopleDifferently(t *testing.T) {
	madeBy := func(requester, keyer string) edit {
		return func(d *data) { d.Changes[0].RequestedBy, d.Changes[0].ChangedBy = requester, keyer }
	}
	for name, c := range map[string]struct {
		want bool
		edit edit
	}{
		"ids in both":           {false, all()},
		"a Korean name":         {true, approvedBy("김민수")},
		"a full name":           {true, approvedBy("Ann Lee")},
		"an address":            {true, approvedBy("ann@example.com")},
		"a name in the list":    {true, all(approvedBy("ann"), func(d *data) { d.Users[0].Name = "Ann" })},
		"an id that is a name":  {false, func(d *data) { d.Users[2].Name = "Approver" }},
		"names in the log":      {true, madeBy("김민수", "이서연")},
		"names in both":         {false, all(madeBy("김민수", "이서연"), approvedBy("박지훈"))},
		"names, and a system":   {false, all(madeBy("김민수", "BATCH"), approvedBy("박지훈"))},
		"joined by an alias":    {false, all(approvedBy("김민수"), func(d *data) { d.Settings.Aliases = map[string]string{"u7": "김민수"} })},
		"nobody in the log":     {false, all(madeBy("", ""), approvedBy("김민수"))},
		"one stray among three": {false, all(decide("2", controls.Approved, "u8", "2026-08-09"), decide("3", controls.Approved, "Ann Lee", "2026-08-09"))},
	} {
		t.Run(name, func(t *testing.T) {
			d := controlstest.Clean()
			c.edit(&d)
			gaps := testAll(t, d, controls.Options{}).Coverage
			if got := slices.ContainsFunc(gaps, func(gap controls.Gap) bool { return gap.Subject == controls.IndependentApprover }); got != c.want {
				t.Errorf("noted = %v, want %v: %+v", got, c.want, gaps)
			}
		})
	}
}
