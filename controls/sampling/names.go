package sampling

import (
	"fmt"
	"strings"
)

// A Distribution models the number of deviations in a sample.
type Distribution string

// The distributions.
const (
	// Binomial suits a population much larger than the sample.
	Binomial Distribution = "binomial"
	// Poisson is slightly more cautious, and usual for monetary units.
	Poisson Distribution = "poisson"
	// Hypergeometric is exact for a population of known size.
	Hypergeometric Distribution = "hypergeometric"
)

// ParseDistribution reads a distribution's name in any letter case.
func ParseDistribution(name string) (Distribution, error) {
	switch d := Distribution(strings.ToLower(strings.TrimSpace(name))); d {
	case Binomial, Poisson, Hypergeometric:
		return d, nil
	}
	return "", fmt.Errorf("unknown distribution %.40q: use binomial, poisson or hypergeometric", name)
}

// A Method is a way to select items. The package documentation defines each.
type Method string

// The methods.
const (
	Random       Method = "random"
	Systematic   Method = "systematic"
	Stratified   Method = "stratified"
	MonetaryUnit Method = "monetary-unit"
	// Targeted is any choice by judgement or by a rule. [Draw] does not make
	// one and [Evaluate] refuses one.
	Targeted Method = "targeted"
)

// ParseMethod reads a method's name in any letter case. Blank is [Random], and
// "monetary_unit" and "mus" are [MonetaryUnit].
func ParseMethod(name string) (Method, error) {
	switch m := Method(strings.ToLower(strings.TrimSpace(name))); m {
	case Random, Systematic, Stratified, MonetaryUnit, Targeted:
		return m, nil
	case "":
		return Random, nil
	case "monetary_unit", "monetary unit", "mus":
		return MonetaryUnit, nil
	}
	return "", fmt.Errorf("unknown method %.40q: use random, systematic, stratified or monetary-unit", name)
}

// count writes a number with its noun: "1 item", "2 items".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
