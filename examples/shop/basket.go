package main

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// maxSteps bounds the search at one seller. Its first answer is the cheapest
// product for each item, so stopping early still gives a sound basket.
const maxSteps = 200_000

// A basket is one seller's answer to a list of items.
type basket struct {
	seller   *seller
	chosen   []*product // for each item; nil if the seller lacks it
	missing  int
	subtotal money
	// upgraded is set if a dearer product was chosen to reach free delivery.
	upgraded bool
	// unproven is set if the search stopped at maxSteps.
	unproven bool
}

func (b basket) delivery() money {
	if b.missing == len(b.chosen) {
		return 0
	}
	return b.seller.delivery(b.subtotal)
}

func (b basket) total() money { return b.subtotal + b.delivery() }

func compareBaskets(a, b basket) int {
	return cmp.Or(a.missing-b.missing, cmp.Compare(a.total(), b.total()), strings.Compare(a.seller.id, b.seller.id))
}

// baskets returns each seller's best basket, best first, and the items that
// match no product at all.
func (c *catalog) baskets(items []string) (baskets []basket, unknown []string) {
	options := map[*seller][][]*product{}
	for _, s := range c.sellers {
		options[s] = make([][]*product, len(items))
	}
	matches := map[string][]*product{}
	for i, item := range items {
		if _, known := matches[item]; !known {
			if matches[item] = c.named(item); len(matches[item]) == 0 {
				unknown = append(unknown, item)
			}
		}
		for _, p := range matches[item] {
			if p.stock > 0 {
				options[p.seller][i] = append(options[p.seller][i], p)
			}
		}
	}
	for s, choices := range options {
		baskets = append(baskets, bestBasket(s, choices))
	}
	slices.SortFunc(baskets, compareBaskets)
	return baskets, unknown
}

// bestBasket picks one unit for as many items as the stock allows, at the lowest
// total with delivery. That is not always the cheapest product for each: a
// dearer one may reach free delivery, or leave the last unit to another item.
func bestBasket(s *seller, options [][]*product) basket {
	// Items that compete for the same products are decided one after another.
	order := make([]int, len(options))
	for i, choices := range options {
		slices.SortFunc(choices, comparePrices)
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.CompareFunc(options[a], options[b], comparePrices) })
	search := basketSearch{
		options: make([][]*product, len(options)), rest: make([]outlook, len(options)+1),
		taken: map[*product]int64{}, wantedBy: map[*product]uint64{}, tried: map[position]bool{},
		now:  basket{seller: s, chosen: make([]*product, len(options))},
		best: basket{missing: len(options) + 1},
	}
	for i, item := range slices.Backward(order) {
		choices := options[item]
		for _, p := range choices {
			search.wantedBy[p] |= 1 << i
		}
		if search.options[i], search.rest[i] = choices, search.rest[i+1]; len(choices) == 0 {
			search.rest[i].missing++
		} else {
			search.rest[i].least += choices[0].price
			search.rest[i].most += choices[len(choices)-1].price
		}
	}
	search.choose(0)
	best, least := search.best, search.rest[0].least
	best.chosen = make([]*product, len(options))
	for i, item := range order {
		best.chosen[item] = search.best.chosen[i]
	}
	best.upgraded = best.missing == search.rest[0].missing && best.total() < least+s.delivery(least) && best.subtotal > least
	best.unproven = search.steps > maxSteps
	return best
}

// An outlook sums up the items from some point on, whatever the stock.
type outlook struct {
	least, most money
	missing     int
}

type basketSearch struct {
	options   [][]*product
	rest      []outlook
	taken     map[*product]int64
	wantedBy  map[*product]uint64 // a bit for each item that it would do for; there are at most 50
	tried     map[position]bool
	now, best basket
	steps     int
}

// A position is all that the choices so far mean for the items that remain.
// Very many choices lead to the same few positions.
type position struct {
	item, missing int
	subtotal      money
	scarce        string // the chosen products that a remaining item may find sold out
}

func (s *basketSearch) position(item int) position {
	var scarce []string
	for _, p := range s.now.chosen[:item] {
		if p != nil && p.stock-s.taken[p] < int64(bits.OnesCount64(s.wantedBy[p]>>item)) {
			scarce = append(scarce, p.key)
		}
	}
	slices.Sort(scarce)
	return position{item, s.now.missing, s.now.subtotal, strings.Join(scarce, "\x00")}
}

func (s *basketSearch) choose(item int) {
	if item == len(s.options) {
		if s.best.seller == nil || compareBaskets(s.now, s.best) < 0 {
			s.best = s.now
			s.best.chosen = slices.Clone(s.now.chosen)
		}
		return
	}
	here := s.position(item)
	if s.tried[here] {
		return
	}
	s.tried[here] = true
	rest := s.rest[item+1]
	for _, p := range s.options[item] {
		if s.best.seller != nil {
			if s.now.missing+rest.missing >= s.best.missing && s.now.subtotal+p.price+rest.least >= s.best.total() {
				break // the others cost more still
			}
			if s.steps++; s.steps > maxSteps {
				return
			}
		}
		if s.taken[p] == p.stock {
			continue
		}
		s.now.chosen[item], s.now.subtotal = p, s.now.subtotal+p.price
		s.taken[p]++
		if s.mayImprove(item + 1) {
			s.choose(item + 1)
		}
		s.taken[p]--
		s.now.chosen[item], s.now.subtotal = nil, s.now.subtotal-p.price
	}
	s.now.missing++
	if s.mayImprove(item + 1) {
		s.choose(item + 1)
	}
	s.now.missing--
}

// mayImprove reports whether the choices so far could lead to a better basket
// than the best one yet.
func (s *basketSearch) mayImprove(next int) bool {
	rest, seller := s.rest[next], s.now.seller
	if missing := s.now.missing + rest.missing; missing != s.best.missing {
		return missing < s.best.missing
	}
	least := s.now.subtotal + rest.least
	bound := least + seller.delivery(least)
	if seller.freeFrom != nil && s.now.subtotal+rest.most >= *seller.freeFrom {
		bound = min(bound, max(least, *seller.freeFrom))
	}
	return bound < s.best.total()
}
