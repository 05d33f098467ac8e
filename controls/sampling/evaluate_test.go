package sampling_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls/sampling"
)

// Computed with the R package jfa 0.7.2.
const referenceLimits = `
binomial,0.99,90,0,,0.049881 binomial,0.95,1,0,,0.950000 binomial,0.95,25,2,,0.231040
binomial,0.95,25,24,,0.997950 binomial,0.95,500,10,,0.033688 binomial,0.9,20,10,,0.661829
hypergeometric,0.95,2,2,12,1.000000 hypergeometric,0.95,12,0,12,0.000000 hypergeometric,0.95,12,2,12,0.166667
hypergeometric,0.9,2,1,12,0.916667 hypergeometric,0.95,25,2,29,0.137931 hypergeometric,0.95,59,2,1000000,0.102887
poisson,0.99,60,0,,0.076753 poisson,0.95,25,2,,0.251832 poisson,0.9,100,1,,0.038897`

func TestEvaluateMatchesReference(t *testing.T) {
	eachReference(t, referenceLimits, "evaluate.csv", func(t *testing.T, row []string) {
		want, _ := strconv.ParseFloat(row[5], 64)
		got, err := sampling.Evaluate(sampling.Finding{Distribution: sampling.Distribution(row[0]), Confidence: rate(t, row[1]),
			Size: number(row[2]), Deviations: number(row[3]), Population: number(row[4])})
		if err != nil || !(math.Abs(got.UpperLimit-want) <= 1e-6) {
			t.Errorf("%v: got %.7f, %v", row[:6], got.UpperLimit, err)
		}
	})
}

func TestLimitsRiseWithDeviationsAtEveryScale(t *testing.T) {
	for _, distribution := range []sampling.Distribution{sampling.Binomial, sampling.Poisson, sampling.Hypergeometric} {
		for _, confidence := range []string{"0.9", "0.999999"} {
			for _, size := range []int{40, 10_000, sampling.MaxSize} {
				previous := 0.0
				for _, deviations := range []int{0, 1, size / 10, size / 2, size} {
					got, err := sampling.Evaluate(sampling.Finding{Distribution: distribution, Confidence: rate(t, confidence), Size: size, Deviations: deviations, Population: 100 * size})
					if err != nil || !(got.UpperLimit > previous && got.UpperLimit >= got.SampleRate && got.UpperLimit < got.SampleRate+8/math.Sqrt(float64(size))) {
						t.Errorf("%s %s, %d of %d: limit %g after %g, %v", distribution, confidence, deviations, size, got.UpperLimit, previous, err)
					}
					previous = got.UpperLimit
				}
			}
		}
	}
}

func TestLimitWithNoDeviationMatchesItsClosedForm(t *testing.T) {
	for size := 1; size <= sampling.MaxSize; size *= 10 {
		got, err := sampling.Evaluate(sampling.Finding{Confidence: sampling.Percent(95), Size: size})
		if want := -math.Expm1(math.Log(0.05) / float64(size)); err != nil || !(math.Abs(got.UpperLimit/want-1) < 1e-7) {
			t.Errorf("size %d: got %g, %v, want %g", size, got.UpperLimit, err, want)
		}
	}
}

// Wherever the deviations lie and however unevenly the strata are sampled, the
// limit falls below the true rate with a chance of at most 1 - confidence.
func TestStratifiedLimitKeepsItsConfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 400 {
		finding := sampling.Finding{Method: sampling.Stratified, Confidence: sampling.Percent(50 + random.UintN(50))}
		chances, items, bad := []float64{1}, 0, 0
		for range 1 + random.IntN(3) {
			s := sampling.Stratum{Population: 1 + random.IntN(200)}
			s.Size = 1 + random.IntN(min(s.Population, 30))
			deviating := random.IntN(s.Population+1) * random.IntN(2)
			next := make([]float64, len(chances)+s.Size)
			for before, chance := range chances {
				for x := range s.Size + 1 {
					next[before+x] += chance * hypergeometricTerm(s.Population, deviating, s.Size, x)
				}
			}
			chances, items, bad = next, items+s.Population, bad+deviating
			finding.Strata, finding.Size = append(finding.Strata, s), finding.Size+s.Size
		}
		missed := 0.0
		for x, chance := range chances {
			finding.Deviations = x
			result, err := sampling.Evaluate(finding)
			if err != nil {
				t.Fatal(err)
			}
			if result.UpperLimit < float64(bad)/float64(items) {
				missed += chance
			}
		}
		if missed > 1-finding.Confidence.Float64() {
			t.Fatalf("%+v with %d bad items: wrong with a chance of %g", finding, bad, missed)
		}
	}
}

func TestConclusions(t *testing.T) {
	for _, c := range []struct {
		finding sampling.Finding
		want    string
	}{
		{sampling.Finding{Size: 59}, "at most 4.96% (binomial)."},
		{sampling.Finding{Size: 100_000}, "at most 0.003% (binomial)."},
		{sampling.Finding{Size: 12, Population: 12}, "at most 0% (hypergeometric)."},
		{sampling.Finding{Size: 59, Tolerable: sampling.Percent(5)}, "within the tolerable rate of 5%"},
		{sampling.Finding{Size: 58, Tolerable: sampling.Percent(5)}, "exceeds the tolerable rate of 5%"},
		{sampling.Finding{Size: 1, Distribution: "Poisson"}, "at most 100% (poisson)"},
		{sampling.Finding{Size: 60, Population: 9, Method: sampling.MonetaryUnit}, "total amount that lies in deviating items is at most 5% (poisson)"},
		{sampling.Finding{Size: 9, Method: sampling.Systematic}, "do not recur at the sampling interval"},
		{sampling.Finding{Size: 59, Method: sampling.Stratified, Strata: []sampling.Stratum{{Name: "a", Population: 5000, Size: 50}, {Name: "b", Population: 900, Size: 9}}}, "at most 4.96% (binomial)"},
		{sampling.Finding{}, "sample size must be"},
		{sampling.Finding{Size: 5, Deviations: 6}, "deviations must be from 0 to the sample size 5"},
		{sampling.Finding{Size: 5, Population: 4}, "cannot come from a population of 4"},
		{sampling.Finding{Size: 5, Distribution: sampling.Hypergeometric}, "needs the population size"},
		{sampling.Finding{Size: 5, Population: 5, Method: sampling.MonetaryUnit, Distribution: sampling.Hypergeometric}, "does not describe a monetary-unit sample"},
		{sampling.Finding{Size: 5, Method: sampling.Stratified}, "needs its strata"},
		{sampling.Finding{Size: 5, Method: sampling.Stratified, Strata: []sampling.Stratum{{Name: "a", Population: 9, Size: 5}, {Name: "b", Population: 9, Size: 0}}}, `stratum "b"`},
	} {
		c.finding.Confidence = sampling.Percent(95)
		result, err := sampling.Evaluate(c.finding)
		got := result.Conclusion
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.finding, got, c.want)
		}
	}
}

func TestTargetedSelectionIsNotProjected(t *testing.T) {
	_, err := sampling.Evaluate(sampling.Finding{Method: sampling.Targeted, Confidence: sampling.Percent(95), Size: 12})
	if !errors.Is(err, sampling.ErrTargeted) {
		t.Errorf("got %v", err)
	}
}

func TestRateSpellings(t *testing.T) {
	for _, text := range []string{`0.07`, `"7%"`, `" 7.0 % "`, `7e-2`, `".070"`} {
		var got sampling.Rate
		err := json.Unmarshal([]byte(text), &got)
		if written, _ := json.Marshal(got); err != nil || string(written) != "0.07" {
			t.Errorf("%s: got %s, %v", text, written, err)
		}
	}
	if got, err := sampling.RateOf(0.07); err != nil || got != sampling.Percent(7) {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{"", "95", "-0.1", "0,05", "NaN", "1e-19", "1e-999999999", "101%"} {
		if got, err := sampling.ParseRate(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func BenchmarkEvaluate(b *testing.B) {
	for b.Loop() {
		if _, err := sampling.Evaluate(sampling.Finding{Confidence: sampling.Percent(99), Size: 5_000_000, Deviations: 2_000_000, Population: 10_000_000}); err != nil {
			b.Fatal(err)
		}
	}
}
