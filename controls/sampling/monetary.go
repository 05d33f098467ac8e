package sampling

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"github.com/shopspring/decimal"
)

// Amounts describes the population of a monetary-unit sample. Zero, Negative and
// Unreadable list, in order, the ids of the items that had no chance of selection.
// The evaluation says nothing about those, so they need a test of their own.
type Amounts struct {
	// Total is the sum of the positive amounts.
	Total string `json:"total"`
	// Interval is Total over the sample size, rounded for display.
	Interval      string   `json:"interval"`
	NegativeTotal string   `json:"negative_total"`
	Zero          []string `json:"zero"`
	Negative      []string `json:"negative"`
	Unreadable    []string `json:"unreadable"`
}

// A stretch holds the items whose ranks start with the same bits. Few stretches
// are hit, and only those need sorting.
type stretch struct {
	items []ranked
	sum   decimal.Decimal
}

func drawMonetary(p Population, order []int, request Request) ([]Item, *Amounts, error) {
	amounts := &Amounts{Zero: []string{}, Negative: []string{}, Unreadable: []string{}}
	ranks := newRanker(request.Seed, p.ID)
	width := bits.Len(uint(len(order))) / 2
	stretches := make([]stretch, 1<<width)
	var total, negativeTotal decimal.Decimal
	for _, i := range order {
		switch amount, ok := parseDecimal(p.Amount(i)); {
		case !ok:
			amounts.Unreadable = append(amounts.Unreadable, p.ID(i))
		case amount.IsZero():
			amounts.Zero = append(amounts.Zero, p.ID(i))
		case amount.IsNegative():
			amounts.Negative = append(amounts.Negative, p.ID(i))
			negativeTotal = negativeTotal.Add(amount)
		default:
			item := ranks.rank(i)
			s := &stretches[item.head>>(64-width)]
			s.items, s.sum = append(s.items, item), s.sum.Add(amount)
		}
	}
	for _, s := range stretches {
		total = total.Add(s.sum)
	}
	if total.IsZero() {
		return nil, nil, fmt.Errorf("no item has a positive amount (%d zero, %d negative, %d unreadable): use another method",
			len(amounts.Zero), len(amounts.Negative), len(amounts.Unreadable))
	}
	size := decimal.NewFromInt(int64(request.Size))
	amounts.Total, amounts.NegativeTotal = total.String(), negativeTotal.String()
	amounts.Interval = total.DivRound(size, 2-min(0, total.Exponent())).String()

	points := newPoints(total, request)
	var items []Item
	end, after := new(big.Int), new(big.Int)
	for _, s := range stretches {
		if after.Add(end, points.units(s.sum)); points.next.Cmp(after) >= 0 {
			end.Set(after)
			continue
		}
		slices.SortFunc(s.items, ranks.compare)
		for _, item := range s.items {
			amount, _ := parseDecimal(p.Amount(item.index))
			if hits := points.passTo(end.Add(end, points.units(amount))); hits > 0 {
				items = append(items, p.item(item.index, hits))
			}
		}
	}
	return items, amounts, nil
}

// points walks along the selection points (j+u)*T/n, counting in the smallest
// decimal place of any amount. Item boundaries are whole in that unit, so a
// point may be rounded down without changing the item that it hits.
type points struct {
	exponent            int32
	total, size, offset *big.Int // T, n and floor(u*T)
	passed              int64
	next                big.Int
}

func newPoints(total decimal.Decimal, request Request) *points {
	p := &points{exponent: total.Exponent(), total: total.Coefficient(), size: big.NewInt(int64(request.Size))}
	p.offset = new(big.Int).SetUint64(start(request.Seed))
	p.offset.Mul(p.offset, p.total).Rsh(p.offset, 64)
	p.locateNext()
	return p
}

func (p *points) units(amount decimal.Decimal) *big.Int { return amount.Shift(-p.exponent).BigInt() }

func (p *points) locateNext() {
	p.next.SetInt64(p.passed).Mul(&p.next, p.total).Add(&p.next, p.offset).Quo(&p.next, p.size)
}

// passTo moves past the points that lie before end, and returns their number.
func (p *points) passTo(end *big.Int) (hits int) {
	for ; p.next.Cmp(end) < 0; hits++ {
		p.passed++
		p.locateNext()
	}
	return hits
}
