package controls

import (
	"hash/maphash"
	"math/bits"
	"sync"
)

// interner fills a dictionary during a load, for several goroutines.
type interner struct {
	mutex sync.Mutex
	*dictionary
	// serials has most ids, and slots the texts that it has no place for.
	serials serials
	seed    maphash.Seed
	// slots is an open-addressed table. A slot holds a text's number in the bits
	// that mask covers, and more of its hash in the rest.
	slots []uint32
	mask  uint32
	// entered is the last number in slots. Later texts wait until a search needs them.
	entered uint32
	// touched uses what was read only to fill the cache.
	touched byte
}

func newInterner(d *dictionary) *interner {
	if d.size() == 0 {
		d.add("")
	}
	return &interner{dictionary: d, seed: maphash.MakeSeed()}
}

func (in *interner) number(text string) uint32 {
	var number [1]uint32
	return in.numbers([]string{text}, number[:0])[0]
}

// lookups is how many searches overlap.
const lookups = 64

// numbers appends the numbers of a batch of texts.
func (in *interner) numbers(texts []string, numbers []uint32) []uint32 {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.serials.blocks == nil {
		in.serials.start(in.dictionary)
	}
	var blank uint32
	for len(texts) > 0 {
		some := texts[:min(lookups, len(texts))]
		var places [lookups]*uint32
		var hashes [lookups]uint64
		hashed := hashes[:0]
		for i, text := range some {
			if text == "" {
				places[i] = &blank
			} else if places[i] = in.serials.place(text); places[i] == nil {
				hashed = append(hashed, maphash.String(in.seed, text))
			}
		}
		for _, place := range places[:len(some)] {
			if place != nil {
				in.touched += byte(*place)
			}
		}
		if len(hashed) > 0 {
			in.reserve(uint32(len(some)))
			in.touch(hashed)
		}
		for i, text := range some {
			if places[i] == nil {
				numbers, hashed = append(numbers, in.find(text, hashed[0])), hashed[1:]
				continue
			}
			if *places[i] == 0 && text != "" {
				*places[i] = in.size()
				in.add(text)
			}
			numbers = append(numbers, *places[i])
		}
		texts = texts[len(some):]
	}
	return numbers
}

// touch brings into the cache what find will read, one step of every search at a time.
func (in *interner) touch(hashes []uint64) {
	var found [lookups]uint32
	for i, hash := range hashes {
		found[i] = in.slots[uint32(hash)&in.mask]
	}
	hits := 0
	for _, hash := range hashes {
		if slot := in.slots[in.probe(uint32(hash), in.tag(hash))]; slot != 0 {
			found[hits] = slot & in.mask
			hits++
		}
	}
	var ends [lookups]uint32
	for i, number := range found[:hits] {
		ends[i] = in.ends.pages[number>>pageShift].items[number%pageSize]
	}
	for i, number := range found[:hits] {
		in.touched += in.texts.pages[number>>pageShift].items[ends[i]-1]
	}
}

func (in *interner) tag(hash uint64) uint32 { return uint32(hash>>32) &^ in.mask }

// probe returns the first slot from i on that is empty or has the tag.
func (in *interner) probe(i, tag uint32) uint32 {
	for i &= in.mask; in.slots[i] != 0 && in.slots[i]&^in.mask != tag; {
		i = (i + 1) & in.mask
	}
	return i
}

func (in *interner) find(text string, hash uint64) uint32 {
	for i := in.probe(uint32(hash), in.tag(hash)); ; i = in.probe(i+1, in.tag(hash)) {
		if in.slots[i] == 0 {
			in.entered = in.size() // any text that this passes over is in serials
			in.slots[i] = in.tag(hash) | in.entered
			in.add(text)
		} else if in.text(in.slots[i]&in.mask) != text {
			continue
		}
		return in.slots[i] & in.mask
	}
}

// reserve enters the waiting texts, and makes room for more. A small table grows
// fourfold, to leave less garbage and be filled again less often.
func (in *interner) reserve(more uint32) {
	if in.size()+more >= in.mask/4*3 {
		size := uint32(1) << bits.Len32((in.size()+more)/2*3+4)
		if size < 1<<21 {
			size <<= 1 - bits.TrailingZeros32(size)%2
		}
		in.slots, in.mask, in.entered = written[uint32](size), size-1, 0
	}
	var hashes [lookups]uint64
	for first := in.entered + 1; first < in.size(); first += lookups {
		some := hashes[:min(lookups, in.size()-first)]
		for i := range some {
			some[i] = maphash.String(in.seed, in.text(first+uint32(i)))
		}
		for _, hash := range some {
			in.touched += byte(in.slots[uint32(hash)&in.mask])
		}
		for i, hash := range some {
			free := uint32(hash) & in.mask
			for in.slots[free] != 0 {
				free = (free + 1) & in.mask
			}
			in.slots[free] = in.tag(hash) | (first + uint32(i))
		}
	}
	in.entered = in.size() - 1
}
