package textmatch

import (
	"cmp"
	"math"
	"slices"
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

// A word of a query is one term, or the pairs of characters that spell it.
type word []string

func parse(query string) []word {
	var words []word
	seen := map[string]bool{}
	runs(query, func(run string, kind script) {
		if kind == separator || seen[run] {
			return
		}
		seen[run] = true
		if kind != attached {
			words = append(words, word{wordTerm(run, kind)})
			return
		}
		var pairs word
		characters(run, func(_, pair string) {
			if pair != "" {
				pairs = append(pairs, pair)
			}
		})
		if pairs == nil {
			pairs = word{run}
		}
		words = append(words, pairs)
	})
	return words
}

// HasWords reports whether a query has any letter or digit to search for.
func HasWords(query string) bool { return len(parse(query)) > 0 }

// A Hit is a text that matches, with its BM25 score.
type Hit struct {
	Text  int
	Score float64
}

// All returns the texts that have every word of the query in full, best first.
func (x *Index) All(query string) []Hit {
	words := parse(query)
	return x.search(words, len(words), func(w word, m match) bool { return int(m.terms) == len(w) })
}

// Any returns the texts that have some word of the query, best first. Korean
// puts endings after a stem, so the start of a word counts, as does most of it.
func (x *Index) Any(query string) []Hit {
	return x.search(parse(query), 1, func(w word, m match) bool { return m.first || 2*int(m.terms) > len(w) })
}

// A match is how much of one word a text has.
type match struct {
	score float64
	terms int32
	first bool
}

func (x *Index) search(words []word, needed int, counts func(word, match) bool) []Hit {
	type tally struct {
		score float64
		words int
	}
	matches, tallies := make([]match, len(x.lengths)), make([]tally, len(x.lengths))
	var hits []Hit
	for _, w := range words {
		for _, text := range x.matchWord(w, matches) {
			if t := &tallies[text]; counts(w, matches[text]) {
				t.score += matches[text].score
				if t.words++; t.words == needed {
					hits = append(hits, Hit{Text: text})
				}
			}
			matches[text] = match{}
		}
	}
	for i := range hits {
		hits[i].Score = tallies[hits[i].Text].score
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Text-b.Text) })
	return hits
}

// matchWord fills in matches, and returns the texts whose entries it set.
func (x *Index) matchWord(w word, matches []match) (texts []int) {
	const saturation, lengthWeight = 1.2, 0.75 // BM25's k1 and b
	total := float64(len(x.lengths))
	for at, term := range w {
		list := x.postings[term]
		if list == nil {
			continue
		}
		having := float64(len(*list))
		rarity := math.Log(1 + (total-having+0.5)/(having+0.5))
		for _, p := range *list {
			count := float64(p.count)
			if len(w) > 1 { // a lone pair must not span a space: 우유 is not in 새우 유부
				count += float64(p.bridged)
			}
			if count == 0 {
				continue
			}
			m := &matches[p.text]
			if m.terms++; m.terms == 1 {
				texts, m.first = append(texts, int(p.text)), at == 0 && p.count > 0
			}
			relativeLength := float64(x.lengths[p.text]) * total / x.totalLength
			m.score += rarity * count * (saturation + 1) / (count + saturation*(1-lengthWeight+lengthWeight*relativeLength))
		}
	}
	return texts
}
