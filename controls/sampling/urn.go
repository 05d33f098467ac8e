package sampling

// An urn is a population from which items are drawn one at a time. It gives the
// binomial and the hypergeometric distribution from ratios of neighbouring
// terms. The usual log-gamma formulas lose eight digits at ten million items,
// enough to move a sample size.
type urn struct {
	bad, good float64
	// kept is 1 if a drawn item stays out of the urn, and 0 if it goes back.
	kept float64
}

func binomialUrn(rate Rate) urn {
	return urn{bad: rate.Float64(), good: rate.complement().Float64()}
}

func hypergeometricUrn(population, bad int) urn {
	return urn{bad: float64(bad), good: float64(population - bad), kept: 1}
}

// odds are the chances of a number of bad items among those drawn.
type odds struct{ exactly, atMost float64 }

// odds returns the chances of k bad items among n. It sums outwards from the
// most likely count until the terms no longer matter.
func (u urn) odds(n, k int) odds {
	const negligible = 1e-24
	draws, limit := float64(n), float64(k)
	mode := min(draws, float64(int((draws+1)*(u.bad+u.kept)/(u.bad+u.good+2*u.kept))))
	var sum odds
	var total float64
	add := func(x, term float64) {
		total += term
		if x <= limit {
			sum.atMost += term
		}
		if x == limit {
			sum.exactly = term
		}
	}
	add(mode, 1)
	for x, term := mode, 1.0; x < draws && term > negligible; x++ {
		term *= (draws - x) * (u.bad - u.kept*x) / ((x + 1) * (u.good - u.kept*(draws-x-1)))
		add(x+1, term)
	}
	for x, term := mode, 1.0; x > 0 && term > negligible; x-- {
		term *= x * (u.good - u.kept*(draws-x)) / ((draws - x + 1) * (u.bad - u.kept*(x-1)))
		add(x-1, term)
	}
	return odds{sum.exactly / total, sum.atMost / total}
}

// firstSafeSize returns the smallest n up to limit for which the chance of at
// most ceil(expected*n) bad items is within risk. That chance rises whenever the
// ceiling does, so every n is tried, each derived from the one before.
func (u urn) firstSafeSize(expected Rate, risk float64, limit int) (size int, found bool) {
	// Rounding errors build up from step to step. Starting afresh every stretch
	// keeps them under drift, and a size within drift of safe is computed afresh.
	const stretch, drift = 1 << 16, 1e-11
	now := odds{1, 1}
	for size < limit {
		size = u.advance(now, size, min(size+stretch, limit), expected, risk+drift)
		if now = u.odds(size, expected.ceilOf(size)); within(now.atMost, risk) {
			return size, true
		}
	}
	return 0, false
}

// advance steps from a size with known odds to the first later one whose chance
// is at most risk, or to the last.
func (u urn) advance(now odds, from, last int, expected Rate, risk float64) int {
	allowed := expected.ceilOf(from)
	// The products may wrap around, but their difference is under rateUnit.
	spare := uint64(allowed)*rateUnit - uint64(from)*expected.parts
	n, k, end := float64(from), float64(allowed), float64(last)
	for n < end {
		left, badLeft := u.bad+u.good-u.kept*n, u.bad-u.kept*k
		if spare < expected.parts {
			spare += rateUnit
			step := badLeft / (left * (k + 1))
			now.atMost += now.exactly * (step * (n - k))
			now.exactly *= step * (n + 1)
			k++
		} else {
			step := 1 / (left * (n + 1 - k))
			now.atMost -= now.exactly * (step * badLeft * (n + 1 - k))
			now.exactly *= step * (u.good - u.kept*(n-k)) * (n + 1)
		}
		spare -= expected.parts
		if n++; now.atMost <= risk {
			break
		}
	}
	return int(n)
}

// within reports whether value is at most limit, counting as equal what differs
// only by rounding. Ties are common: 19 of 20 items miss one with a chance of 5%.
func within(value, limit float64) bool { return value <= limit*(1+1e-12) }
