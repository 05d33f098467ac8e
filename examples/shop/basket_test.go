package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
)

// A week's shopping has far too many choices to try, but few distinct sums.
func TestLongBasketsReachFreeDeliveryAtLeastCost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		s := &seller{fee: 3000}
		options, sums, least := make([][]*product, 12), map[money]bool{0: true}, money(0)
		for item := range options {
			next, cheapest := map[money]bool{}, maxMoney
			for i := range 8 {
				p := &product{key: fmt.Sprint(item, i), seller: s, price: money(2000 + []int{10, 100}[min(item, 1)]*random.IntN(10)), stock: 1}
				options[item], cheapest = append(options[item], p), min(cheapest, p.price)
				for sum := range sums {
					next[sum+p.price] = true
				}
			}
			sums, least = next, least+cheapest
		}
		s.freeFrom = new(least + money(1000+random.IntN(1900)))
		want := maxMoney
		for sum := range sums {
			want = min(want, sum+s.delivery(sum))
		}
		if got := bestBasket(s, options); got.total() != want {
			t.Errorf("round %d: got %d, want %d", round, got.total(), want)
		}
	}
}

func TestBasketRules(t *testing.T) {
	c := ct.Start(t, server(), "--data", folderWith(t, productsHeader+
		"A,S,tea,drinks,9,5\nB,S,green tea,drinks,10,5\nC,S,milk,dairy,0.1,1\nD,S,oat milk,dairy,0.2,1\nE,S,cheese,milk products,0.05,9\n"))
	equal(t, quotes(c, "tea"), "S 10 B")
	equal(t, quotes(c, "milk", "milk", "milk"), "S 3.3 C D -milk")
	equal(t, quotes(c, "dairy", "c"), "S 3.3 D C")
}

func TestBestBasketAgreesWithTryingEverything(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		s := &seller{fee: money(random.IntN(10)), freeFrom: []*money{nil, new(money(random.IntN(50)))}[min(1, random.IntN(5))]}
		options := make([][]*product, 1+random.IntN(4))
		for i := range 5 {
			p := &product{key: fmt.Sprint(i), seller: s, price: money(random.IntN(20)), stock: 1 + random.Int64N(2)}
			for item := range options {
				if random.IntN(3) == 0 {
					options[item] = append(options[item], p)
				}
			}
		}
		got, want := bestBasket(s, options), basket{seller: s, missing: 99}
		var try func(b basket)
		try = func(b basket) {
			if len(b.chosen) == len(options) {
				want = slices.MinFunc([]basket{want, b}, compareBaskets)
				return
			}
			for _, p := range options[len(b.chosen)] {
				if p.stock--; p.stock >= 0 {
					try(basket{seller: s, chosen: append(slices.Clone(b.chosen), p), missing: b.missing, subtotal: b.subtotal + p.price})
				}
				p.stock++
			}
			try(basket{seller: s, chosen: append(slices.Clone(b.chosen), nil), missing: b.missing + 1, subtotal: b.subtotal})
		}
		try(basket{seller: s})
		for item, p := range got.chosen {
			if p != nil && !slices.Contains(options[item], p) {
				t.Fatalf("item %d got %+v", item, p)
			}
		}
		if compareBaskets(got, want) != 0 {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}
