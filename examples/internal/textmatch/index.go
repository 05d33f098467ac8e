package textmatch

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
)

// A term is a character, a pair of them or, with its top bit set, a word's hash.
type term uint64

var wordSeed = maphash.MakeSeed()

func pair(first, second rune) term { return term(first)<<32 | term(second) }
func single(character rune) term   { return term(character) }
func hashed(word string) term      { return term(maphash.String(wordSeed, word)) | 1<<63 }

// An Index holds texts, numbered from 0. It never changes, so it may be searched
// from many goroutines. It has no pointers within, and is about as large as its texts.
type Index struct {
	terms       []term // sorted
	starts      []int  // of each term's postings
	postings    []byte
	lengths     []uint32
	totalLength float64
}

// A posting counts a term in one text.
type posting struct {
	text uint32
	// bridged counts a pair of characters that has a space in the middle.
	count, bridged uint32
}

// NewIndex indexes texts.
func NewIndex(texts iter.Seq[string]) *Index {
	b, x := builder{places: map[term]int{}}, &Index{}
	for text := range texts {
		length := b.add(text)
		x.lengths = append(x.lengths, length)
		x.totalLength += float64(length)
	}
	size := 0
	for i := range b.lists {
		b.lists[i].encodeOpen()
		size += len(b.lists[i].encoded) + binary.MaxVarintLen16
	}
	x.terms = slices.AppendSeq(make([]term, 0, len(b.lists)), maps.Keys(b.places))
	slices.Sort(x.terms)
	x.starts, x.postings = make([]int, 0, len(x.terms)), make([]byte, 0, size)
	for _, t := range x.terms {
		l := b.lists[b.places[t]]
		x.starts = append(x.starts, len(x.postings))
		x.postings = append(binary.AppendUvarint(x.postings, uint64(l.texts)), l.encoded...)
	}
	return x
}

type builder struct {
	places map[term]int
	lists  []list
	text   uint32 // the number of the text being added
}

// add returns the text's length in words and characters.
func (b *builder) add(text string) (length uint32) {
	var last rune // the character before a single space, if it can start a pair
	runs(text, func(run string, kind script) {
		switch {
		case kind == attached:
			for at, character := range run {
				b.posting(single(character)).count++
				if at > 0 {
					b.posting(pair(last, character)).count++
				} else if last != 0 {
					b.posting(pair(last, character)).bridged++
				}
				last = character
				length++
			}
		case kind != separator:
			b.posting(wordTerm(run, kind)).count++
			length++
			last = 0
		case run != " ":
			last = 0
		}
	})
	b.text++
	return length
}

// posting returns the term's posting for the text being added.
func (b *builder) posting(t term) *posting {
	place, known := b.places[t]
	if !known {
		place = len(b.lists)
		b.places[t], b.lists = place, append(b.lists, list{open: posting{text: b.text}})
	}
	l := &b.lists[place]
	if l.open.text != b.text {
		l.encodeOpen()
		l.open = posting{text: b.text}
	}
	return &l.open
}

// A list is one term's postings. Each is a varint that holds the gap from the
// previous text and one of these forms; only the last is followed by counts.
type list struct {
	encoded         []byte
	open            posting
	previous, texts uint32
}

const (
	once = iota
	twice
	onceBridged
	counted
	forms
)

func (l *list) encodeOpen() {
	p := l.open
	gap := uint64(p.text-l.previous) * forms
	switch [2]uint32{p.count, p.bridged} {
	case [2]uint32{1, 0}:
		l.encoded = binary.AppendUvarint(l.encoded, gap+once)
	case [2]uint32{2, 0}:
		l.encoded = binary.AppendUvarint(l.encoded, gap+twice)
	case [2]uint32{0, 1}:
		l.encoded = binary.AppendUvarint(l.encoded, gap+onceBridged)
	default:
		for _, value := range [...]uint64{gap + counted, uint64(p.count), uint64(p.bridged)} {
			l.encoded = binary.AppendUvarint(l.encoded, value)
		}
	}
	l.previous = p.text
	l.texts++
}

// A cursor reads one term's postings.
type cursor struct {
	posting
	left    int
	encoded []byte
}

func (x *Index) find(t term) (c cursor) {
	if at, found := slices.BinarySearch(x.terms, t); found {
		c.encoded = x.postings[x.starts[at]:]
		c.left = int(c.read())
	}
	return c
}

func (c *cursor) next() bool {
	if c.left == 0 {
		return false
	}
	c.left--
	head := c.read()
	c.text += uint32(head / forms)
	switch head % forms {
	case once:
		c.count, c.bridged = 1, 0
	case twice:
		c.count, c.bridged = 2, 0
	case onceBridged:
		c.count, c.bridged = 0, 1
	case counted:
		c.count = uint32(c.read())
		c.bridged = uint32(c.read())
	}
	return true
}

func (c *cursor) read() uint64 {
	value, size := binary.Uvarint(c.encoded)
	c.encoded = c.encoded[size:]
	return value
}
