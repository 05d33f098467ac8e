package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// MaxSize is the largest sample that is planned, drawn or evaluated.
const MaxSize = 10_000_000

// maxPopulation keeps counts exact in a float64.
const maxPopulation int64 = 1e15

// A Goal is the assurance that a sample is to give.
type Goal struct {
	// Distribution, if blank, is Hypergeometric for a known population, else Binomial.
	Distribution Distribution `json:"distribution"`
	// Confidence is above 0 and at most 0.999999.
	Confidence Rate `json:"confidence"`
	// Tolerable is the deviation rate at which the control cannot be relied on.
	Tolerable Rate `json:"tolerable_rate"`
	// Expected is the deviation rate that the sample should have room for.
	Expected Rate `json:"expected_rate"`
	// Population is the number of items. Only Hypergeometric needs it.
	Population int `json:"population_size,omitempty"`
}

// A Size is the answer to a [Goal].
type Size struct {
	Items int `json:"sample_size"`
	// Model is the distribution that was used.
	Model Distribution `json:"-"`
	// AllowedDeviations is the number that the sample has room for.
	AllowedDeviations int `json:"allowed_deviations"`
	// Explanation says the same in a sentence.
	Explanation string `json:"explanation"`
}

// Plan returns the smallest sample that meets the goal, or an error that says
// why none does.
func Plan(goal Goal) (Size, error) {
	usual := Binomial
	if goal.Population > 0 {
		usual = Hypergeometric
	}
	var err error
	if goal.Distribution, err = ParseDistribution(string(cmp.Or(goal.Distribution, usual))); err != nil {
		return Size{}, err
	}
	if err := goal.check(); err != nil {
		return Size{}, err
	}
	items, found := goal.search()
	switch {
	case !found && goal.Distribution == Hypergeometric && goal.Population <= MaxSize:
		return Size{}, fmt.Errorf("no sample can meet this plan: among %s the expected rate %s and the tolerable rate %s both round up to %s; lower the expected rate, raise the tolerable rate, or test every item",
			count(goal.Population, "item"), goal.Expected.percent(), goal.Tolerable.percent(), count(goal.Tolerable.ceilOf(goal.Population), "deviation"))
	case !found:
		return Size{}, fmt.Errorf("this plan needs a sample of more than %d items: lower the expected rate or the confidence, raise the tolerable rate, or test every item", MaxSize)
	case goal.Population > 0 && items > goal.Population:
		return Size{}, fmt.Errorf("the %s plan needs %d items but the population has %d: use the hypergeometric distribution, or test every item", goal.Distribution, items, goal.Population)
	}
	allowed := goal.Expected.ceilOf(items)
	if goal.Distribution == Poisson {
		allowed = items - goal.Expected.complement().ceilOf(items) // rounded down
	}
	outcome := "no deviation"
	if allowed > 0 {
		outcome = "at most " + count(allowed, "deviation")
	}
	return Size{items, goal.Distribution, allowed, fmt.Sprintf("Test %s. Finding %s shows with %s confidence that the deviation rate does not exceed %s (%s).",
		count(items, "item"), outcome, goal.Confidence.percent(), goal.Tolerable.percent(), goal.Distribution)}, nil
}

func (g Goal) check() error {
	switch {
	case g.Tolerable.IsZero() || g.Tolerable == Percent(100):
		return errors.New("the tolerable rate must be above 0 and below 1, such as 0.05; to tolerate no deviation, test every item")
	case g.Expected.parts >= g.Tolerable.parts:
		return fmt.Errorf("no sample can meet this plan: the expected rate %s must be below the tolerable rate %s", g.Expected.percent(), g.Tolerable.percent())
	}
	return checkModel(g.Distribution, g.Confidence, g.Population)
}

func checkModel(distribution Distribution, confidence Rate, population int) error {
	switch {
	case confidence.IsZero() || confidence.complement().parts < rateUnit/1_000_000:
		return errors.New("the confidence must be above 0 and at most 0.999999, such as 0.95; for certainty, test every item")
	case population < 0 || int64(population) > maxPopulation:
		return fmt.Errorf("the population size must be from 1 to %d, not %d", maxPopulation, population)
	case population == 0 && distribution == Hypergeometric:
		return errors.New("the hypergeometric distribution needs the population size: give it, or use binomial")
	}
	return nil
}

func (g Goal) search() (size int, found bool) {
	risk := g.Confidence.complement().Float64()
	switch g.Distribution {
	case Poisson:
		expected, tolerable := g.Expected.Float64(), g.Tolerable.Float64()
		size = 1 + sort.Search(MaxSize, func(i int) bool {
			n := float64(i + 1)
			return mathext.GammaIncRegComp(1+expected*n, tolerable*n) <= risk
		})
		return size, size <= MaxSize
	case Hypergeometric:
		bad := g.Tolerable.ceilOf(g.Population)
		// A sample with room for every bad item shows nothing, nor does a larger one.
		limit := sort.Search(min(g.Population, MaxSize), func(i int) bool { return g.Expected.ceilOf(i+1) >= bad })
		return hypergeometricUrn(g.Population, bad).firstSafeSize(g.Expected, risk, limit)
	default:
		return binomialUrn(g.Tolerable).firstSafeSize(g.Expected, risk, MaxSize)
	}
}
