package textmatch

import (
	"math"
	"strings"
)

// An Index holds texts, numbered from 0 in the order added. The zero Index is
// empty. Once filled, it may be searched from many goroutines.
type Index struct {
	postings    map[string]*[]posting
	lengths     []uint32
	totalLength float64
}

// A posting counts a term in one text.
type posting struct {
	text uint32
	// bridged counts a pair of characters that has a space in the middle.
	count, bridged uint16
}

// Add adds a text.
func (x *Index) Add(text string) {
	var length uint32
	var last string // the character before a single space, if it can start a pair
	runs(text, func(run string, kind script) {
		switch {
		case kind == attached:
			characters(run, func(character, pair string) {
				increment(&x.posting(character).count)
				if pair != "" {
					increment(&x.posting(pair).count)
				} else if last != "" {
					increment(&x.posting(last + character).bridged)
				}
				last = character
				length++
			})
		case kind != separator:
			increment(&x.posting(wordTerm(run, kind)).count)
			length++
			last = ""
		case run != " ":
			last = ""
		}
	})
	x.lengths = append(x.lengths, length)
	x.totalLength += float64(length)
}

func increment(count *uint16) {
	if *count < math.MaxUint16 {
		*count++
	}
}

// posting returns the term's posting for the text being added.
func (x *Index) posting(term string) *posting {
	list := x.postings[term]
	if list == nil {
		if x.postings == nil {
			x.postings = map[string]*[]posting{}
		}
		list = new([]posting)
		x.postings[strings.Clone(term)] = list
	}
	if text := uint32(len(x.lengths)); len(*list) == 0 || (*list)[len(*list)-1].text != text {
		*list = append(*list, posting{text: text})
	}
	return &(*list)[len(*list)-1]
}
