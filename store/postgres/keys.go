package postgres

import (
	"bytes"
	"slices"
	"strconv"
	"unicode"

	"github.com/tieout/tieout/controls"
)

// keys names the rows of a copied table by their lines. A key is the row's id,
// and "ID~2" for the second row with that id.
type keys struct {
	table string
	// The row that starts on lines[i] has the key that ends at text[ends[i]].
	lines, ends []uint32
	text        []byte

	previous         []byte
	repeats, unnamed int
}

// maxID keeps a stray paragraph out of every citation of its row.
const maxID = 100

// add takes the rows in the order of their ids.
func (k *keys) add(line int, id []byte) {
	var number int
	switch {
	case len(id) == 0 || len(id) > maxID || bytes.ContainsFunc(id, unicode.IsControl):
		k.unnamed++
		id, number = nil, k.unnamed
	case bytes.Equal(id, k.previous):
		k.repeats++
		number = k.repeats
	default:
		k.previous, k.repeats, number = append(k.previous[:0], id...), 1, 1
	}
	k.text = append(k.text, id...)
	if number > 1 || id == nil || bytes.IndexByte(id, '~') >= 0 {
		k.text = strconv.AppendInt(append(k.text, '~'), int64(number), 10)
	}
	k.lines, k.ends = append(k.lines, uint32(line)), append(k.ends, uint32(len(k.text)))
}

// sourceID names the row that starts on the line.
func (k *keys) sourceID(line int) (id controls.SourceID, found bool) {
	i, found := slices.BinarySearch(k.lines, uint32(line))
	if !found {
		return controls.SourceID{File: k.table, Line: line}, false
	}
	var start uint32
	if i > 0 {
		start = k.ends[i-1]
	}
	// As parsed, a numeric key is equal to the same id read back from a citation.
	_ = id.UnmarshalText(slices.Concat([]byte(k.table), []byte(":"), k.text[start:k.ends[i]]))
	return id, true
}
