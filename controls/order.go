package controls

import (
	"cmp"
	"slices"
)

// sortByID lists the population's rows by change id. previous, if not nil, has
// sorted all but the rows that were added since.
func (p *Population) sortByID(previous *Population) []uint32 {
	var first uint32
	if previous != nil {
		first = previous.changes.length
	}
	order := make([]uint32, 0, p.changes.length)
	for row := first; row < p.changes.length; row++ {
		if *p.marks.at(row)&outside == 0 {
			order = append(order, row)
		}
	}
	if !slices.IsSortedFunc(order, p.compareChanges) {
		keys := make([]sortKey, len(order))
		for i, row := range order {
			keys[i].row = row
		}
		p.sortKeys(keys, len(p.changeIDs.commonPrefix()))
		for i, key := range keys {
			order[i] = key.row
		}
	}
	if previous == nil {
		return order
	}
	added := slices.Clone(order)
	order = order[:0]
	for number := range uint32(len(previous.order.pages)) {
		rows := previous.order.page(number)
		for len(added) > 0 && len(rows) > 0 && p.compareChanges(added[0], rows[len(rows)-1]) < 0 {
			at, _ := slices.BinarySearchFunc(rows, added[0], p.compareChanges)
			order, rows, added = append(append(order, rows[:at]...), added[0]), rows[at:], added[1:]
		}
		order = append(order, rows...)
	}
	return append(order, added...)
}

// sortKey holds eight bytes of a row's id, as the texts lie scattered in memory.
type sortKey struct{ high, low, row uint32 }

func (k sortKey) head() uint64 { return uint64(k.high)<<32 | uint64(k.low) }

// sortKeys sorts rows whose ids are blank or agree in their first depth bytes.
func (p *Population) sortKeys(keys []sortKey, depth int) {
	const fewKeys = 8
	longest := 0
	if len(keys) > fewKeys {
		for some := range slices.Chunk(keys, lookups) {
			longest = max(longest, p.fillKeys(some, depth))
		}
	}
	if longest <= depth {
		slices.SortFunc(keys, func(a, b sortKey) int { return p.compareChanges(a.row, b.row) })
		return
	}
	slices.SortFunc(keys, func(a, b sortKey) int { return cmp.Compare(a.head(), b.head()) })
	for len(keys) > 0 {
		tied := 1
		for tied < len(keys) && keys[tied].head() == keys[0].head() {
			tied++
		}
		if tied > 1 {
			p.sortKeys(keys[:tied], depth+8)
		}
		keys = keys[tied:]
	}
}

// fillKeys goes a step at a time, so that the cache misses overlap.
func (p *Population) fillKeys(keys []sortKey, depth int) (longest int) {
	var ids [lookups]string
	for i := range keys {
		keys[i].low = p.changes.at(keys[i].row).id
	}
	for i := range keys {
		ids[i] = p.changeIDs.text(keys[i].low)
	}
	for i, id := range ids[:len(keys)] {
		var head uint64
		for at := depth; at < min(depth+8, len(id)); at++ {
			head |= uint64(id[at]) << (8 * (depth + 7 - at))
		}
		keys[i].high, keys[i].low, longest = uint32(head>>32), uint32(head), max(longest, len(id))
	}
	return longest
}

// compareChanges orders by id, and rows that share one by their content.
func (p *Population) compareChanges(first, second uint32) int {
	a, b := p.changes.at(first), p.changes.at(second)
	if a.id != b.id {
		return cmp.Compare(p.changeIDs.text(a.id), p.changeIDs.text(b.id))
	}
	return cmp.Or(cmp.Compare(*p.marks.at(first)&madeUp, *p.marks.at(second)&madeUp),
		cmp.Compare(p.vendorIDs.text(a.vendor), p.vendorIDs.text(b.vendor)),
		cmp.Compare(a.changedAt.bits, b.changedAt.bits), cmp.Compare(first, second))
}
