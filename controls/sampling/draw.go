package sampling

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// A Request says which sample to draw.
type Request struct {
	// Method is Random if blank.
	Method Method `json:"method"`
	// Size counts items or, for MonetaryUnit, hits.
	Size int `json:"size"`
	// Seed is any text. Fix it before looking at the population.
	Seed string `json:"seed"`
}

// A Sample is the result of a draw, with what is needed to re-perform it.
type Sample struct {
	Request
	Population     int    `json:"population_size"`
	PopulationHash string `json:"population_hash"`
	// Items are in the order of selection.
	Items []Item `json:"items"`
	// Strata are set for Stratified, in order of name.
	Strata []Stratum `json:"strata,omitempty"`
	// Amounts are set for MonetaryUnit.
	Amounts *Amounts `json:"amounts,omitempty"`
}

// An Item is one selected member of the population.
type Item struct {
	// Index depends on the population's order, so it is not stored.
	Index int    `json:"-"`
	ID    string `json:"id"`
	// Stratum and Amount are set if the population has them.
	Stratum string `json:"stratum,omitempty"`
	Amount  string `json:"amount,omitempty"`
	// Hits is 1, except for a large amount in a monetary-unit sample.
	Hits int `json:"hits"`
}

// Draw selects a sample. The same request and items give the same sample, in
// any order of the population and in every release.
func Draw(p Population, request Request) (Sample, error) {
	var err error
	if request.Method, err = ParseMethod(string(request.Method)); err != nil {
		return Sample{}, err
	}
	if err := request.check(p); err != nil {
		return Sample{}, err
	}
	order, err := p.byID()
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Request: request, Population: p.Count, PopulationHash: p.hash(order)}
	switch request.Method {
	case Systematic:
		sample.Items = drawSystematic(p, order, request)
	case Stratified:
		sample.Items, sample.Strata, err = drawStratified(p, request)
	case MonetaryUnit:
		sample.Items, sample.Amounts, err = drawMonetary(p, order, request)
	default:
		sample.Items = drawRandom(p, order, request.Seed, request.Size)
	}
	if err != nil {
		return Sample{}, err
	}
	return sample, nil
}

func (r Request) check(p Population) error {
	switch {
	case r.Method == Targeted:
		return errors.New("a targeted selection is chosen, not drawn: use random, systematic, stratified or monetary-unit")
	case strings.TrimSpace(r.Seed) == "":
		return errors.New("a draw needs a seed: give any text, and keep it to re-perform the draw")
	case r.Size < 1 || r.Size > MaxSize:
		return sizeError(r.Size)
	case p.Count == 0:
		return errors.New("the population is empty, so there is nothing to draw")
	case r.Method != MonetaryUnit && r.Size > p.Count:
		return fmt.Errorf("cannot draw %d items from a population of %d: ask for at most %[2]d", r.Size, p.Count)
	case r.Method == Stratified && p.Stratum == nil:
		return errors.New("a stratified draw needs the population's Stratum function")
	case r.Method == MonetaryUnit && p.Amount == nil:
		return errors.New("a monetary-unit draw needs the population's Amount function")
	}
	return nil
}

func (p Population) item(index, hits int) Item {
	item := Item{Index: index, ID: p.ID(index), Hits: hits}
	if p.Stratum != nil {
		item.Stratum = p.Stratum(index)
	}
	if p.Amount != nil {
		item.Amount = p.Amount(index)
	}
	return item
}

func drawRandom(p Population, indexes []int, seed string, size int) []Item {
	items := make([]Item, size)
	for at, chosen := range newRanker(seed, p.ID).lowest(indexes, size) {
		items[at] = p.item(chosen.index, 1)
	}
	return items
}

func drawSystematic(p Population, order []int, request Request) []Item {
	// floor((j+u)*N/n) equals floor((j*N + floor(u*N))/n), all in integers.
	total, size := uint64(p.Count), uint64(request.Size)
	offset, _ := bits.Mul64(start(request.Seed), total)
	items := make([]Item, size)
	for j := range size {
		items[j] = p.item(order[(j*total+offset)/size], 1)
	}
	return items
}

// Finding returns the finding that the items with the given ids deviate and the
// rest of the sample does not. Set its Confidence, then call [Evaluate].
func (s Sample) Finding(deviating ...string) (Finding, error) {
	hits := make(map[string]int, len(s.Items))
	for _, item := range s.Items {
		hits[item.ID] = item.Hits
	}
	finding := Finding{Method: s.Method, Size: s.Size, Population: s.Population, Strata: s.Strata}
	for _, id := range deviating {
		n, selected := hits[id]
		if !selected {
			return Finding{}, fmt.Errorf("%q is not in the sample: only a deviation in a selected item can be projected", id)
		}
		finding.Deviations += n
		hits[id] = 0 // an id given twice counts once
	}
	return finding, nil
}
