package controls

import "strings"

// spellings remembers the number of each text in a column of few different
// values, so that a repeated one is neither normalized again nor takes a lock.
type spellings struct {
	known map[string]uint32
	// recent is quicker than the map for a text that fits in a word, as most ids do.
	recent *[1 << recentBits]recentSpelling
}

type recentSpelling struct {
	word   uint64
	number uint32
}

const recentBits = 13

// number returns 0 for blank text, and calls encode for a text that is new.
func (s *spellings) number(text string, encode func() uint32) uint32 {
	if text == "" {
		return 0
	}
	if s.known == nil {
		s.known, s.recent = map[string]uint32{}, new([1 << recentBits]recentSpelling)
	}
	if len(text) >= 8 {
		return s.lookUp(text, encode)
	}
	word := uint64(len(text))
	for i := range len(text) {
		word = word<<8 | uint64(text[i])
	}
	recent := &s.recent[word*0x9E3779B97F4A7C15>>(64-recentBits)]
	if recent.word != word {
		*recent = recentSpelling{word, s.lookUp(text, encode)}
	}
	return recent.number
}

func (s *spellings) lookUp(text string, encode func() uint32) uint32 {
	number, ok := s.known[text]
	if !ok {
		number = encode()
		s.known[strings.Clone(text)] = number
	}
	return number
}
