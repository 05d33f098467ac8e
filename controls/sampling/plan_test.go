package sampling_test

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/tieout/tieout/controls/sampling"
)

func rate(t testing.TB, text string) sampling.Rate {
	t.Helper()
	r, err := sampling.ParseRate(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // blank is 0
	return n
}

// goal reads "distribution,confidence,tolerable,expected,population".
func goal(t testing.TB, line string) sampling.Goal {
	t.Helper()
	f := strings.Split(line, ",")
	return sampling.Goal{Distribution: sampling.Distribution(f[0]), Confidence: rate(t, f[1]), Tolerable: rate(t, f[2]), Expected: rate(t, f[3]), Population: number(f[4])}
}

// eachReference checks the rows of a table, then those of the fuller table that
// may lie beside the repository.
func eachReference(t *testing.T, table, file string, check func(t *testing.T, row []string)) {
	for _, line := range strings.Fields(table) {
		check(t, strings.Split(line, ","))
	}
	t.Run(file, func(t *testing.T) {
		data, err := os.ReadFile("../../../shared/sampling/" + file)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("the full reference table is not here")
		}
		rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		if err != nil || len(rows) < 2 {
			t.Fatalf("%d rows, error %v", len(rows), err)
		}
		for _, row := range rows[1:] {
			check(t, row)
		}
	})
}

// Computed with the R package jfa 0.7.2.
const referenceSizes = `
binomial,0.99,0.001,0,,4603 binomial,0.99,0.05,0.01,,165 binomial,0.95,0.02,0,,149
binomial,0.95,0.03,0.02,,846 binomial,0.95,0.04,0.0325,,1936 binomial,0.95,0.07,0.01,,66
binomial,0.95,0.2,0.175,,720 binomial,0.9,0.1,0.05,,78 binomial,0.8,0.1,0,,16
hypergeometric,0.95,0.05,0,12,12 hypergeometric,0.95,0.1,0.01,12,12 hypergeometric,0.9,0.05,0,12,11
hypergeometric,0.95,0.05,0,20,19 hypergeometric,0.95,0.1,0.01,29,25 hypergeometric,0.95,0.07,0,100,34
hypergeometric,0.95,0.2,0.02,250,22 hypergeometric,0.95,0.02,0,5000,147 hypergeometric,0.9,0.1,0,1000000,22
poisson,0.95,0.01,0.002,,463 poisson,0.95,0.05,0,,60 poisson,0.95,0.05,0.025,,231 poisson,0.9,0.01,0.005,,799`

func TestPlanMatchesReference(t *testing.T) {
	eachReference(t, referenceSizes, "plan.csv", func(t *testing.T, row []string) {
		size, err := sampling.Plan(goal(t, strings.Join(row, ",")))
		if err != nil || size.Items != number(row[5]) {
			t.Errorf("%v: got %d, %v", row[:6], size.Items, err)
		}
	})
}

func TestPlanNamesWhatIsImpossible(t *testing.T) {
	for line, want := range map[string]string{
		"binomial,0.95,0.05,0.05,":         "must be below the tolerable",
		"binomial,0.95,0,0,":               "above 0 and below 1",
		"binomial,0.95,1,0,":               "above 0 and below 1",
		"binomial,1,0.05,0,":               "confidence",
		"binomial,0,0.05,0,":               "confidence",
		"normal,0.95,0.05,0,":              "unknown distribution",
		"hypergeometric,0.95,0.05,0,":      "needs the population",
		"hypergeometric,0.95,0.05,0,-3":    "population size must be",
		"hypergeometric,0.95,0.05,0.01,12": "both round up to 1 deviation",
		"binomial,0.95,0.05,0,29":          "needs 59 items but the population has 29",
		"binomial,0.95,0.05,0.049999,":     "more than 10000000",
		"poisson,0.95,0.05,0.049999,":      "more than 10000000",
	} {
		if _, err := sampling.Plan(goal(t, line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

// With one bad item the risk is 1 - n/N, so the answer is an exact tie that
// millions of rounding errors must not move.
func TestPlanFindsTiesInLargePopulations(t *testing.T) {
	for line, want := range map[string]int{
		"hypergeometric,0.95,0.0000001,0,10000000":   9_500_000,
		"hypergeometric,0.999,0.0000001,0,10000000":  9_990_000,
		"hypergeometric,0.999999,0.000001,0,1000000": 999_999,
		"binomial,0.99,0.9,0,":                       2,
	} {
		if size, err := sampling.Plan(goal(t, line)); err != nil || size.Items != want {
			t.Errorf("%s: got %d, %v, want %d", line, size.Items, err, want)
		}
	}
}

func ceilTimes(r sampling.Rate, n int) int {
	product, _ := new(big.Rat).SetString(r.String())
	product.Mul(product, big.NewRat(int64(n), 1))
	floor := int(new(big.Int).Quo(product.Num(), product.Denom()).Int64())
	if product.IsInt() {
		return floor
	}
	return floor + 1
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 { v, _ := math.Lgamma(float64(x + 1)); return v }
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

func hypergeometricTerm(population, bad, n, x int) float64 {
	if x > bad || n-x > population-bad || x > n {
		return 0
	}
	return math.Exp(logChoose(bad, x) + logChoose(population-bad, n-x) - logChoose(population, n))
}

// risk computes a size's risk from the definition, sharing no code with Plan.
func risk(g sampling.Goal, n int) (sum float64) {
	allowed := ceilTimes(g.Expected, n)
	switch {
	case g.Distribution == sampling.Poisson:
		return mathext.GammaIncRegComp(1+g.Expected.Float64()*float64(n), g.Tolerable.Float64()*float64(n))
	case allowed >= n:
		return 1
	case g.Distribution == sampling.Binomial:
		return mathext.RegIncBeta(float64(n-allowed), float64(allowed+1), 1-g.Tolerable.Float64())
	}
	bad := ceilTimes(g.Tolerable, g.Population)
	for x := range allowed + 1 {
		sum += hypergeometricTerm(g.Population, bad, n, x)
	}
	return sum
}

func TestPlannedSizeMeetsItsRiskAndNoSmallerDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	distributions := []sampling.Distribution{sampling.Binomial, sampling.Poisson, sampling.Hypergeometric}
	for round := range 600 {
		tolerable := 1 + random.UintN([]uint{20, 99}[round%2])
		g := sampling.Goal{
			Distribution: distributions[round%3],
			Confidence:   rate(t, []string{"0.5", "0.8", "0.9", "0.95", "0.999"}[random.IntN(5)]),
			Tolerable:    sampling.Percent(tolerable),
			Expected:     rate(t, strconv.Itoa(random.IntN(int(tolerable)*8))+"e-3"),
		}
		if g.Distribution == sampling.Hypergeometric {
			g.Population = 1 + random.IntN([]int{20, 400}[random.IntN(2)])
		}
		allowedRisk := (1 - g.Confidence.Float64()) * (1 + 1e-10)
		size, err := sampling.Plan(g)
		if err != nil {
			if g.Population == 0 {
				t.Fatalf("%+v: %v", g, err)
			}
			size.Items = g.Population + 1 // then no size at all may do
		} else {
			if got := risk(g, size.Items); got > allowedRisk {
				t.Fatalf("%+v: size %d has risk %g", g, size.Items, got)
			}
			result, err := sampling.Evaluate(sampling.Finding{Distribution: g.Distribution, Confidence: g.Confidence, Tolerable: g.Tolerable,
				Population: g.Population, Size: size.Items, Deviations: size.AllowedDeviations})
			if err != nil || !*result.WithinTolerable {
				t.Fatalf("%+v: %s But: %s %v", g, size.Explanation, result.Conclusion, err)
			}
		}
		for n := 1; n < size.Items; n++ {
			if risk(g, n) <= allowedRisk {
				t.Fatalf("%+v: planned %d, but %d is enough", g, size.Items, n)
			}
		}
	}
}

func TestLargePlanIsSmallestNearby(t *testing.T) {
	for _, line := range []string{"binomial,0.95,0.05,0.0495,", "binomial,0.999,0.00001,0.000005,", "poisson,0.999,0.05,0.0495,"} {
		g := goal(t, line)
		size, err := sampling.Plan(g)
		allowedRisk := 1 - g.Confidence.Float64()
		if err != nil || risk(g, size.Items) > allowedRisk {
			t.Fatalf("%s: size %d, %v", line, size.Items, err)
		}
		for n := size.Items - 5000; n < size.Items; n++ {
			if risk(g, n) <= allowedRisk {
				t.Fatalf("%s: planned %d, but %d is enough", line, size.Items, n)
			}
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, line := range []string{
		"binomial,0.95,0.05,0.01,",
		"binomial,0.999,0.05,0.04999,",
		"poisson,0.999,0.05,0.0497,",
		"hypergeometric,0.999,0.0000001,0,10000000",
		"hypergeometric,0.999,0.05,0.04999,10000000",
		"hypergeometric,0.999,0.381966,0.3819659,10000000",
		"hypergeometric,0.999999,0.5,0.4995,10000000",
		"hypergeometric,0.5,0.5,0.4999999,10000000",
	} {
		g := goal(b, line)
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				_, _ = sampling.Plan(g) // a refusal must be quick too
			}
		})
	}
}
