package controls

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

const (
	pageShift = 10
	pageSize  = 1 << pageShift
)

// column is a list in pages. It grows without copying, shares full pages with
// its forks, and after a restart reads each page from the index on first use.
// T holds no pointer, so the collector skips it and its bytes can be stored.
type column[T any] struct {
	pages  []page[T]
	length uint32
	saved  *savedPages
}

type page[T any] struct {
	missing atomic.Bool
	items   []T
}

func columnOf[T any](items []T) column[T] {
	c := column[T]{length: uint32(len(items)), pages: make([]page[T], 0, len(items)/pageSize+1)}
	for chunk := range slices.Chunk(items, pageSize) {
		c.pages = append(c.pages, page[T]{items: chunk})
	}
	return c
}

func (c *column[T]) at(i uint32) *T {
	p := &c.pages[i>>pageShift]
	if p.missing.Load() {
		c.fetch(i >> pageShift)
	}
	return &p.items[i%pageSize]
}

// touch starts to bring an item into the processor's cache. A loop of touches
// waits for many items at once, where a loop of real work would wait for each in
// turn. The caller must use the result, or the compiler drops the read.
func (c *column[T]) touch(i uint32) byte {
	if p := &c.pages[i>>pageShift]; !p.missing.Load() {
		return *(*byte)(unsafe.Pointer(&p.items[i%pageSize]))
	}
	return 0
}

func (c *column[T]) page(number uint32) []T {
	if c.pages[number].missing.Load() {
		c.fetch(number)
	}
	return c.pages[number].items
}

// slice copies the items only if they span pages.
func (c *column[T]) slice(from, to uint32) (items []T) {
	for from < to {
		some := c.page(from >> pageShift)[from%pageSize:]
		if some = some[:min(uint32(len(some)), to-from)]; items == nil {
			items = slices.Clip(some)
		} else {
			items = append(items, some...)
		}
		from += uint32(len(some))
	}
	return items
}

func (c *column[T]) add(item T) {
	if c.length%pageSize == 0 {
		c.pages = append(c.pages, page[T]{items: make([]T, 0, pageSize)})
	}
	last := &c.pages[len(c.pages)-1]
	last.items = append(last.items, item)
	c.length++
}

// all yields each item with its position.
func (c *column[T]) all(yield func(uint32, *T) bool) {
	for number := range uint32(len(c.pages)) {
		items := c.page(number)
		for i := range items {
			if !yield(number<<pageShift+uint32(i), &items[i]) {
				return
			}
		}
	}
}

// fork returns a column that can grow while c is being read.
func (c *column[T]) fork() column[T] {
	fork := column[T]{length: c.length, pages: make([]page[T], len(c.pages))}
	for number := range fork.pages {
		fork.pages[number].items = slices.Clip(c.page(uint32(number)))
	}
	return fork
}

func (c *column[T]) fetch(number uint32) {
	c.saved.mutex.Lock()
	defer c.saved.mutex.Unlock()
	if p := &c.pages[number]; p.missing.Load() {
		items := make([]T, uintptr(c.saved.pages[number].size)/unsafe.Sizeof(*new(T)))
		c.saved.read(number, bytesOf(items))
		p.items = items
		p.missing.Store(false)
	}
}

// storable is a column of any type, as the index sees it.
type storable interface {
	pageBytes() [][]byte
	restore(*savedPages)
}

func (c *column[T]) pageBytes() [][]byte {
	pages := make([][]byte, len(c.pages))
	for number := range pages {
		pages[number] = bytesOf(c.page(uint32(number)))
	}
	return pages
}

func (c *column[T]) restore(saved *savedPages) {
	*c = column[T]{saved: saved, pages: make([]page[T], len(saved.pages))}
	for number, stored := range saved.pages {
		c.pages[number].missing.Store(true)
		c.length += uint32(uintptr(stored.size) / unsafe.Sizeof(*new(T)))
	}
}

// written returns zeros on pages that are already the process's own. A fresh page
// that is read before it is written costs two faults.
func written[T any](length uint32) []T {
	items := make([]T, length)
	clear(items)
	return items
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(*new(T)))
}

// groups lists the rows of a table under each key.
type groups struct{ starts, rows column[uint32] }

// groupBy is a counting sort. Rows whose key is 0 are left out.
func groupBy[T any](table *column[T], keys uint32, keyOf func(row uint32, item *T) uint32) groups {
	if table.length == 0 {
		return groups{}
	}
	starts := make([]uint32, keys+2)
	for row, item := range table.all {
		if key := keyOf(row, item); key != 0 {
			starts[key+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	rows := make([]uint32, starts[keys+1])
	for row, item := range table.all {
		if key := keyOf(row, item); key != 0 {
			rows[starts[key+1]] = row
			starts[key+1]++
		}
	}
	return groups{columnOf(starts[:keys+1]), columnOf(rows)}
}

// bounds returns where a key's rows lie in g.rows.
func (g *groups) bounds(key uint32) (from, to uint32) {
	if key+1 >= g.starts.length {
		return 0, 0
	}
	if starts, i := g.starts.page(key>>pageShift), key%pageSize; i+1 < pageSize {
		return starts[i], starts[i+1]
	}
	return *g.starts.at(key), *g.starts.at(key + 1)
}

func (g *groups) count(key uint32) int {
	from, to := g.bounds(key)
	return int(to - from)
}

// of returns a key's rows, which must not be modified.
func (g *groups) of(key uint32) []uint32 { return g.rows.slice(g.bounds(key)) }

// touchGroups touches a table's rows under the keys from first to last.
func touchGroups[T any](table *column[T], g *groups, first, last uint32) (sum byte) {
	from, _ := g.bounds(first)
	_, to := g.bounds(last)
	for _, row := range g.rows.slice(from, min(to, from+pageSize)) {
		sum += table.touch(row)
	}
	return sum
}

// touchFirst touches a table's first row under each of up to pageSize keys.
func touchFirst[T any](table *column[T], g *groups, keys []uint32) (sum byte) {
	if g.rows.length == 0 {
		return 0
	}
	var found [pageSize]uint32
	for i, key := range keys {
		found[i] = min(*g.starts.at(key), g.rows.length-1)
	}
	for i := range keys {
		found[i] = *g.rows.at(found[i])
	}
	for _, row := range found[:len(keys)] {
		sum += table.touch(row)
	}
	return sum
}
