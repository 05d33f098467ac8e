package sampling

import (
	"bytes"
	"cmp"
	"container/heap"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A ranked item holds only the head of its rank, which nearly always decides.
type ranked struct {
	head  uint64
	index int
}

// A ranker orders items by the SHA-256 of the seed, a newline and their id.
type ranker struct {
	id     func(int) string
	prefix []byte
}

func newRanker(seed string, id func(int) string) *ranker {
	// The spare room takes each id in turn without an allocation.
	return &ranker{id, slices.Grow([]byte(seed+"\n"), 256)}
}

func (r *ranker) digest(index int) [sha256.Size]byte {
	return sha256.Sum256(append(r.prefix, r.id(index)...))
}

func (r *ranker) rank(index int) ranked {
	digest := r.digest(index)
	return ranked{binary.BigEndian.Uint64(digest[:]), index}
}

func (r *ranker) compare(a, b ranked) int {
	if a.head != b.head {
		return cmp.Compare(a.head, b.head)
	}
	first, second := r.digest(a.index), r.digest(b.index)
	return bytes.Compare(first[:], second[:])
}

// lowest returns the n indexes of lowest rank, in that order.
func (r *ranker) lowest(indexes []int, n int) []ranked {
	kept := &queue[ranked]{make([]ranked, n), func(a, b ranked) bool { return r.compare(a, b) > 0 }}
	for at, index := range indexes[:n] {
		kept.items[at] = r.rank(index)
	}
	heap.Init(kept)
	for _, index := range indexes[n:] {
		if item := r.rank(index); r.compare(item, kept.items[0]) < 0 {
			kept.items[0] = item
			heap.Fix(kept, 0)
		}
	}
	slices.SortFunc(kept.items, r.compare)
	return kept.items
}

// start returns the random start, in units of 2^-64.
func start(seed string) uint64 {
	digest := sha256.Sum256([]byte(seed))
	return binary.BigEndian.Uint64(digest[:])
}

// A queue is a heap whose top is the item that comes before all others.
type queue[T any] struct {
	items  []T
	before func(a, b T) bool
}

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.before(q.items[i], q.items[j]) }
func (q *queue[T]) Swap(i, j int)      { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue[T]) Push(item any)      { q.items = append(q.items, item.(T)) }
func (q *queue[T]) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}
