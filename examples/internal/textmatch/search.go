package textmatch

import (
	"cmp"
	"math"
	"slices"
)

// A word of a query is one term, or the pairs of characters that spell it.
type word []term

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
		characters := []rune(run)
		var pairs word
		for i := 1; i < len(characters); i++ {
			pairs = append(pairs, pair(characters[i-1], characters[i]))
		}
		if pairs == nil {
			pairs = word{single(characters[0])}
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
	return ranked(Shards{x}.search(words, len(words), func(w word, m match) bool { return int(m.terms) == len(w) }))
}

// Any returns the texts that have some word of the query, best first. Korean
// puts endings after a stem, so the start of a word counts, as does most of it.
func (x *Index) Any(query string) []Hit { return ranked(Shards{x}.Any(query)) }

func ranked(hits []Hit) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Text-b.Text) })
	return hits
}

// Shards are indexes that are searched and scored as one, with their texts
// numbered on from each to the next. A change rebuilds only its own shard.
type Shards []*Index

// Any is [Index.Any] over all the shards, in no order.
func (xs Shards) Any(query string) []Hit {
	return xs.search(parse(query), 1, func(w word, m match) bool { return m.first || 2*int(m.terms) > len(w) })
}

// A match is how much of one word a text has.
type match struct {
	score float64
	terms int32
	first bool
}

func (xs Shards) search(words []word, needed int, counts func(word, match) bool) []Hit {
	type tally struct {
		score float64
		words int
	}
	total := 0
	for _, x := range xs {
		total += len(x.lengths)
	}
	matches, tallies := make([]match, total), make([]tally, total)
	var hits []Hit
	for _, w := range words {
		for _, text := range xs.matchWord(w, matches) {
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
	return hits
}

// matchWord fills in matches, and returns the texts whose entries it set.
func (xs Shards) matchWord(w word, matches []match) (texts []int) {
	const saturation, lengthWeight = 1.2, 0.75 // BM25's k1 and b
	total, meanLength := float64(len(matches)), 0.0
	for _, x := range xs {
		meanLength += x.totalLength
	}
	meanLength /= total
	for at, t := range w {
		having, first := 0.0, 0
		for _, x := range xs {
			having += float64(x.find(t).left)
		}
		rarity := math.Log(1 + (total-having+0.5)/(having+0.5))
		for _, x := range xs {
			for p := x.find(t); p.next(); {
				count := float64(p.count)
				if len(w) > 1 { // a lone pair must not span a space: 우유 is not in 새우 유부
					count += float64(p.bridged)
				}
				if count == 0 {
					continue
				}
				m := &matches[first+int(p.text)]
				if m.terms++; m.terms == 1 {
					texts, m.first = append(texts, first+int(p.text)), at == 0 && p.count > 0
				}
				relativeLength := float64(x.lengths[p.text]) / meanLength
				m.score += rarity * count * (saturation + 1) / (count + saturation*(1-lengthWeight+lengthWeight*relativeLength))
			}
			first += len(x.lengths)
		}
	}
	return texts
}
