package controls

import "strings"

// serials finds the number of an id that ends in two digits. ERPs count their ids
// up, so a hundred share each stem, and the table of stems stays in the cache.
type serials struct {
	blocks map[string][]uint32
	// The last stem, which is the next one too in a file that is in order.
	stem  []byte
	block []uint32
}

// maxStems bounds the memory lost on ids that are not serial, to about 30 MB.
const maxStems = 1 << 16

// start enters the texts that d already has.
func (s *serials) start(d *dictionary) {
	s.blocks = map[string][]uint32{}
	for number := range d.size() {
		if place := s.place(d.text(number)); place != nil {
			*place = number
		}
	}
}

// place returns where a text's number is kept, or nil for a text that never has a place.
func (s *serials) place(text string) *uint32 {
	end := len(text) - 2
	if end < 0 || text[end]-'0' > 9 || text[end+1]-'0' > 9 {
		return nil
	}
	if stem := text[:end]; s.block == nil || stem != string(s.stem) {
		found, known := s.blocks[stem]
		if !known {
			if len(s.blocks) == maxStems {
				return nil
			}
			found = make([]uint32, 100)
			s.blocks[strings.Clone(stem)] = found
		}
		s.stem, s.block = append(s.stem[:0], stem...), found
	}
	return &s.block[(text[end]-'0')*10+text[end+1]-'0']
}
