package sampling_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls/sampling"
)

var methods = []sampling.Method{sampling.Random, sampling.Systematic, sampling.Stratified, sampling.MonetaryUnit}

type row struct{ id, stratum, amount string }

func population(rows []row) sampling.Population {
	return sampling.Population{
		Count:   len(rows),
		ID:      func(i int) string { return rows[i].id },
		Stratum: func(i int) string { return rows[i].stratum },
		Amount:  func(i int) string { return rows[i].amount },
	}
}

func makeRows(n int) []row {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{fmt.Sprintf("CHG-%03d", i+1), "normal", fmt.Sprintf("%d.%02d", i*37%101*10, i%100)}
		if i%5 == 0 {
			rows[i].stratum = "review"
		}
	}
	rows[3].amount, rows[7].stratum = "90000", "late"
	return rows
}

func draw(t testing.TB, rows []row, method sampling.Method, size int, seed string) sampling.Sample {
	t.Helper()
	sample, err := sampling.Draw(population(rows), sampling.Request{Method: method, Size: size, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return sample
}

// hitIDs lists an id once for each hit.
func hitIDs(sample sampling.Sample) (ids []string) {
	for _, item := range sample.Items {
		ids = append(ids, slices.Repeat([]string{item.ID}, item.Hits)...)
	}
	return ids
}

// These values were worked out in Python from the package documentation.
// Stored draws depend on them: they must never change.
func TestDrawsNeverChangeInAnyRowOrder(t *testing.T) {
	const hash = "19fa33d70bfb5cf1a39c26d524397f2ec7668cc045c423a58210009ef9e1ffa9"
	want := map[sampling.Method]string{
		sampling.Random:       "CHG-040 CHG-022 CHG-031 CHG-023 CHG-024 CHG-009 CHG-005",
		sampling.Systematic:   "CHG-005 CHG-011 CHG-017 CHG-022 CHG-028 CHG-034 CHG-040",
		sampling.Stratified:   "CHG-008 CHG-040 CHG-022 CHG-023 CHG-024 CHG-031 CHG-016",
		sampling.MonetaryUnit: "CHG-010 CHG-004 CHG-004 CHG-004 CHG-004 CHG-004 CHG-004",
	}
	rows, random := makeRows(40), rand.New(rand.NewPCG(3, 4))
	for range 20 {
		for _, method := range methods {
			sample := draw(t, rows, method, 7, "FY26 감사")
			if got := strings.Join(hitIDs(sample), " "); got != want[method] || sample.PopulationHash != hash {
				t.Fatalf("%s: got %s with hash %s", method, got, sample.PopulationHash)
			}
			for _, item := range sample.Items {
				if rows[item.Index] != (row{item.ID, item.Stratum, item.Amount}) {
					t.Fatalf("%s: %+v is not the row at its index", method, item)
				}
			}
		}
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
}

func TestHashTellsPopulationsApart(t *testing.T) {
	seen := map[string]bool{}
	for _, ids := range [][]string{nil, {""}, {"a", "b"}, {"a\nb"}, {`a\nb`}, {"ab"}, {"a\tb"}} {
		hash, err := sampling.IDs(ids).Hash()
		if err != nil || seen[hash] {
			t.Errorf("%q: hash %s is taken, or %v", ids, hash, err)
		}
		seen[hash] = true
	}
}

func TestEachItemIsDrawnAsOftenAsItShould(t *testing.T) {
	const seeds, size = 3000, 9
	rows := makeRows(23)
	rows[3].amount = "4000"
	for _, method := range methods {
		hits := map[string]float64{}
		var sample sampling.Sample
		for seed := range seeds {
			sample = draw(t, rows, method, size, strconv.Itoa(seed))
			if n := len(hitIDs(sample)); n != size {
				t.Fatalf("%s, seed %d: %d hits", method, seed, n)
			}
			for _, item := range sample.Items {
				hits[item.ID] += float64(item.Hits)
			}
		}
		for _, r := range rows {
			want := float64(size) / float64(len(rows))
			for _, s := range sample.Strata {
				if s.Name == r.stratum {
					want = float64(s.Size) / float64(s.Population)
				}
			}
			if method == sampling.MonetaryUnit {
				amount, _ := strconv.ParseFloat(r.amount, 64)
				total, _ := strconv.ParseFloat(sample.Amounts.Total, 64)
				want = size * amount / total
			}
			_, chance := math.Modf(want)
			if got := hits[r.id] / seeds; math.Abs(got-want) > 4*math.Sqrt(chance*(1-chance)/seeds) {
				t.Errorf("%s: %s has %.3f hits a draw, want %.3f", method, r.id, got, want)
			}
		}
	}
}

func TestDrawingEverythingTakesEachItemOnce(t *testing.T) {
	for _, method := range methods[:3] {
		ids := hitIDs(draw(t, makeRows(31), method, 31, "all"))
		slices.Sort(ids)
		if len(slices.Compact(ids)) != 31 {
			t.Errorf("%s: got %v", method, ids)
		}
	}
}

// Among equal amounts, the points fall at even steps along the random order.
func TestMonetaryUnitFollowsTheRanksOfALargePopulation(t *testing.T) {
	const count, step = 5000, 250
	rows := makeRows(count)
	for i := range rows {
		rows[i].amount = []string{"7", "7.00"}[i%2]
	}
	for _, seed := range []string{"a", "b", "c"} {
		ranked, hit := hitIDs(draw(t, rows, sampling.Random, count, seed)), hitIDs(draw(t, rows, sampling.MonetaryUnit, count/step, seed))
		var want []string
		for at := slices.Index(ranked, hit[0]) % step; at < count; at += step {
			want = append(want, ranked[at])
		}
		if diff := cmp.Diff(want, hit); diff != "" {
			t.Errorf("seed %s: %s", seed, diff)
		}
	}
}

func TestMonetaryUnitReportsWhatItCannotSelect(t *testing.T) {
	rows := []row{
		{id: "a", amount: "0.1"}, {id: "b", amount: "0.20"}, {id: "z", amount: "-5.5"}, {id: "d", amount: "0.00"},
		{id: "e"}, {id: "f", amount: "1e999999999"}, {id: "g", amount: "-1"}, {id: "h", amount: "99999999999999999999999"},
	}
	sample := draw(t, rows, sampling.MonetaryUnit, 10, "x")
	want := &sampling.Amounts{
		Total: "99999999999999999999999.3", Interval: "9999999999999999999999.93", NegativeTotal: "-6.5",
		Zero: []string{"d"}, Negative: []string{"g", "z"}, Unreadable: []string{"e", "f"},
	}
	if diff := cmp.Diff(want, sample.Amounts); diff != "" {
		t.Error(diff)
	}
	finding, err := sample.Finding("h", "h")
	if err != nil || finding.Deviations != 10 {
		t.Errorf("got %+v, %v; want a deviation for each hit", finding, err)
	}
	if _, err := sample.Finding("d"); err == nil {
		t.Error("an item outside the sample counted as a deviation")
	}
}

func TestDrawNamesWhatIsWrong(t *testing.T) {
	two, request := sampling.IDs([]string{"a", "b"}), func(method sampling.Method, size int) sampling.Request {
		return sampling.Request{Method: method, Size: size, Seed: "s"}
	}
	for _, c := range []struct {
		population sampling.Population
		request    sampling.Request
		want       string
	}{
		{two, request("", 3), "ask for at most 2"},
		{two, request("", 0), "sample size must be"},
		{two, sampling.Request{Size: 1, Seed: " "}, "needs a seed"},
		{two, request("haphazard", 1), "unknown method"},
		{two, request(sampling.Targeted, 1), "chosen, not drawn"},
		{two, request(sampling.Stratified, 1), "Stratum function"},
		{two, request("MUS", 1), "Amount function"},
		{sampling.Population{Count: 2}, request("", 1), "ID function"},
		{sampling.IDs(nil), request("", 1), "empty"},
		{sampling.IDs([]string{"a", "b", "a"}), request("", 1), `"a" occurs more than once`},
		{population(makeRows(10)), request(sampling.Stratified, 2), "ask for at least 3"},
		{population([]row{{id: "a", amount: "-1"}}), request(sampling.MonetaryUnit, 1), "no item has a positive amount"},
	} {
		if _, err := sampling.Draw(c.population, c.request); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.request, err, c.want)
		}
	}
}

func BenchmarkDrawFromAMillion(b *testing.B) {
	rows := makeRows(1_000_000)
	for _, method := range methods {
		b.Run(string(method), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				draw(b, rows, method, 60, "bench")
			}
		})
	}
}
