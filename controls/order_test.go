package controls_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
)

func TestRowsComeInOrderOfID(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for round := range 60 {
		var data controls.Data
		var want []string
		for range random.IntN(1500) {
			id := strings.Repeat("CHG-2608-", round%3)
			for range random.IntN(14) {
				id += []string{"0", "1", "\x00", "가"}[random.IntN(2+round%3)]
			}
			id = strings.Repeat(id, min(random.IntN(50), 1))
			data.Changes, want = append(data.Changes, controls.Change{ID: id}), append(want, id)
		}
		slices.Sort(want)
		view := must(controls.Test(t.Context(), data, controls.Options{})).View(controls.English)
		for position, id := range want {
			if got := must(view.ChangeID(position)); got != id {
				t.Fatalf("round %d: row %d is %q, want %q", round, position, got, id)
			}
		}
	}
}
