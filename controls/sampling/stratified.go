package sampling

import (
	"cmp"
	"container/heap"
	"fmt"
	"maps"
	"slices"
)

// A Stratum is one group of a stratified sample.
type Stratum struct {
	Name       string `json:"name"`
	Population int    `json:"population_size"`
	Size       int    `json:"sample_size"`
}

func drawStratified(p Population, request Request) ([]Item, []Stratum, error) {
	members := map[string][]int{}
	for i := range p.Count {
		name := p.Stratum(i)
		members[name] = append(members[name], i)
	}
	if request.Size < len(members) {
		return nil, nil, fmt.Errorf("a sample of %d cannot cover %d strata: ask for at least %[2]d", request.Size, len(members))
	}
	var strata []Stratum
	for _, name := range slices.Sorted(maps.Keys(members)) {
		strata = append(strata, Stratum{Name: name, Population: len(members[name])})
	}
	allocate(strata, request.Size)
	items := make([]Item, 0, request.Size)
	for _, s := range strata {
		items = append(items, drawRandom(p, members[s.Name], request.Seed, s.Size)...)
	}
	return items, strata, nil
}

// allocate gives each place to the most thinly sampled stratum. That is as near
// to proportional as whole items allow, leaves no stratum out, and makes the
// upper limit as low as it can be.
func allocate(strata []Stratum, places int) {
	waiting := &queue[*Stratum]{before: func(a, b *Stratum) bool {
		return cmp.Or(
			cmp.Compare(int64(a.Size)*int64(b.Population), int64(b.Size)*int64(a.Population)),
			cmp.Compare(b.Population, a.Population),
			cmp.Compare(a.Name, b.Name),
		) < 0
	}}
	for i := range strata {
		heap.Push(waiting, &strata[i])
	}
	for range places {
		waiting.items[0].Size++
		heap.Fix(waiting, 0)
	}
}
