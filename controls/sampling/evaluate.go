package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/mathext"
)

// ErrTargeted is the refusal to project from a [Targeted] selection.
var ErrTargeted = errors.New("a targeted selection cannot be projected, because its items were not chosen by chance: report its deviations as they are, or draw a random sample")

// A Finding is what testing a sample found.
type Finding struct {
	// Method is how the sample was selected. Blank is Random.
	Method Method `json:"method,omitempty"`
	// Distribution, if blank, is the most exact one that is sound for the method.
	Distribution Distribution `json:"distribution,omitempty"`
	Confidence   Rate         `json:"confidence"`
	// Size and Deviations count items or, for MonetaryUnit, hits.
	Size       int `json:"sample_size"`
	Deviations int `json:"deviations"`
	// Population is the number of items. Only Hypergeometric needs it.
	Population int `json:"population_size,omitempty"`
	// Tolerable, unless zero, is compared with the upper limit.
	Tolerable Rate `json:"tolerable_rate,omitzero"`
	// Strata are those of a Stratified sample.
	Strata []Stratum `json:"strata,omitempty"`
}

// An Evaluation is what a [Finding] shows about the population.
type Evaluation struct {
	Distribution Distribution `json:"distribution"`
	SampleRate   float64      `json:"sample_rate"`
	// UpperLimit bounds the population's deviation rate. The Poisson limit of a
	// very small sample can exceed 1.
	UpperLimit float64 `json:"upper_limit"`
	// WithinTolerable is nil if the finding gave no tolerable rate.
	WithinTolerable *bool  `json:"within_tolerable,omitempty"`
	Conclusion      string `json:"conclusion"`
}

// Evaluate projects a finding to the population. It returns [ErrTargeted] for a
// targeted selection.
func Evaluate(f Finding) (Evaluation, error) {
	f, err := f.resolved()
	if err != nil {
		return Evaluation{}, err
	}
	if err := f.check(); err != nil {
		return Evaluation{}, err
	}
	result := Evaluation{Distribution: f.Distribution, SampleRate: float64(f.Deviations) / float64(f.Size), UpperLimit: f.upperLimit()}
	if f.Method == Stratified && f.Distribution != Hypergeometric {
		result.UpperLimit = f.widenForStrata(result.UpperLimit)
	}
	if !f.Tolerable.IsZero() {
		result.WithinTolerable = new(within(result.UpperLimit, f.Tolerable.Float64()))
	}
	result.Conclusion = f.conclusion(result)
	return result, nil
}

// resolved fills in what the finding leaves to be inferred.
func (f Finding) resolved() (Finding, error) {
	var err error
	if f.Method, err = ParseMethod(string(f.Method)); err != nil {
		return f, err
	}
	switch f.Method {
	case Targeted:
		return f, ErrTargeted
	case MonetaryUnit:
		f.Population = 0 // the population is of money, not of items
		f.Distribution = cmp.Or(f.Distribution, Poisson)
	case Stratified:
		if f.Population, err = strataPopulation(f.Strata, f.Size); err != nil {
			return f, err
		}
	}
	if f.allowsHypergeometric() && f.Population > 0 {
		f.Distribution = cmp.Or(f.Distribution, Hypergeometric)
	}
	f.Distribution, err = ParseDistribution(string(cmp.Or(f.Distribution, Binomial)))
	return f, err
}

func strataPopulation(strata []Stratum, size int) (population int, err error) {
	for _, s := range strata {
		if s.Size < 1 || s.Size > s.Population {
			return 0, fmt.Errorf("stratum %q has a sample of %d from %s: to project, each stratum needs at least one item tested and at most all", s.Name, s.Size, count(s.Population, "item"))
		}
		population += s.Population
		size -= s.Size
	}
	if size != 0 {
		return 0, errors.New("a stratified sample needs its strata, with sizes that add up to the sample size")
	}
	return population, nil
}

// allowsHypergeometric reports whether every set of Size items is taken to have
// been equally likely.
func (f Finding) allowsHypergeometric() bool {
	return f.Method == Random || f.Method == Systematic || f.Size == f.Population
}

func (f Finding) check() error {
	switch {
	case f.Size < 1 || f.Size > MaxSize:
		return sizeError(f.Size)
	case f.Deviations < 0 || f.Deviations > f.Size:
		return fmt.Errorf("the deviations must be from 0 to the sample size %d, not %d", f.Size, f.Deviations)
	case f.Population > 0 && f.Size > f.Population:
		return fmt.Errorf("a sample of %d cannot come from a population of %d: check both sizes", f.Size, f.Population)
	case f.Distribution == Hypergeometric && !f.allowsHypergeometric():
		return fmt.Errorf("the hypergeometric distribution does not describe a %s sample: use binomial or poisson", f.Method)
	}
	return checkModel(f.Distribution, f.Confidence, f.Population)
}

func sizeError(size int) error {
	return fmt.Errorf("the sample size must be from 1 to %d, not %d", MaxSize, size)
}

func (f Finding) upperLimit() float64 {
	n, x := float64(f.Size), float64(f.Deviations)
	switch {
	case f.Distribution == Poisson:
		return mathext.GammaIncRegInv(x+1, f.Confidence.Float64()) / n
	case f.Deviations == f.Size:
		return 1
	case f.Distribution == Binomial:
		return mathext.InvRegIncBeta(x+1, n-x, f.Confidence.Float64())
	}
	risk := f.Confidence.complement().Float64()
	untested := sort.Search(f.Population-f.Size, func(i int) bool {
		return within(hypergeometricUrn(f.Population, f.Deviations+i+1).odds(f.Size, f.Deviations).atMost, risk)
	})
	return float64(f.Deviations+untested) / float64(f.Population)
}

// widenForStrata allows for every deviation lying in the most thinly sampled
// stratum. The count in a stratified sample is a sum of independent trials, whose
// tail from one below its mean is no heavier than the binomial's (Hoeffding, 1956).
func (f Finding) widenForStrata(limit float64) float64 {
	thinnest := 1.0
	for _, s := range f.Strata {
		thinnest = min(thinnest, float64(s.Size)/float64(s.Population))
	}
	mean := max(limit*float64(f.Size), float64(f.Deviations+1))
	return min(1, mean/(thinnest*float64(f.Population)))
}

func (f Finding) conclusion(result Evaluation) string {
	unit, subject := "item", "the population's deviation rate"
	if f.Method == MonetaryUnit {
		unit, subject = "monetary unit", "the share of the total amount that lies in deviating items"
	}
	text := fmt.Sprintf("With %s in a %s sample of %s, there is %s confidence that %s is at most %s (%s)",
		count(f.Deviations, "deviation"), f.Method, count(f.Size, unit), f.Confidence.percent(), subject,
		percentRoundedUp(min(1, result.UpperLimit)), f.Distribution)
	switch {
	case result.WithinTolerable == nil:
		text += "."
	case *result.WithinTolerable:
		text += fmt.Sprintf("; that is within the tolerable rate of %s, so the sample supports relying on the control.", f.Tolerable.percent())
	default:
		text += fmt.Sprintf("; that exceeds the tolerable rate of %s, so the sample does not support relying on the control.", f.Tolerable.percent())
	}
	if f.Method == Systematic {
		text += " This assumes that deviations do not recur at the sampling interval."
	}
	return text
}

// percentRoundedUp keeps two decimal places, or three digits of a small limit.
// Rounding down would claim more than the sample shows.
func percentRoundedUp(limit float64) string {
	if limit == 0 {
		return "0%"
	}
	scale := math.Pow(10, max(2, -math.Floor(math.Log10(limit))))
	return strconv.FormatFloat(math.Ceil(limit*100*scale*(1-1e-12))/scale, 'f', -1, 64) + "%"
}
