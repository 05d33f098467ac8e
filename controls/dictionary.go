package controls

import (
	"hash/maphash"
	"math/bits"
	"sync"
	"unsafe"
)

// dictionary numbers texts, so that joins compare integers. Number 0 is the
// blank text. Files load in parallel, so no result may depend on the numbers.
type dictionary struct {
	// texts has one page for each page of ends, holding those texts end to end.
	texts column[byte]
	ends  column[uint32]
}

func (d *dictionary) size() uint32 { return d.ends.length }

func (d *dictionary) text(number uint32) string {
	ends, i := d.ends.page(number>>pageShift), number%pageSize
	text := d.texts.page(number >> pageShift)[:ends[i]]
	if i > 0 {
		text = text[ends[i-1]:]
	}
	return unsafe.String(unsafe.SliceData(text), len(text)) // stored bytes never change
}

func (d *dictionary) add(text string) {
	if d.size()%pageSize == 0 {
		likely := 0
		if pages := len(d.texts.pages); pages > 0 {
			likely = len(d.texts.pages[pages-1].items)
		}
		d.texts.pages = append(d.texts.pages, page[byte]{items: make([]byte, 0, likely+likely/64)})
	}
	last := &d.texts.pages[len(d.texts.pages)-1]
	last.items = append(last.items, text...)
	d.ends.add(uint32(len(last.items)))
}

func (d *dictionary) greatest() (greatest string) {
	for number := range d.size() {
		greatest = max(greatest, d.text(number))
	}
	return greatest
}

func (d *dictionary) fork() dictionary { return dictionary{d.texts.fork(), d.ends.fork()} }

// interner fills a dictionary during a load, for several goroutines.
type interner struct {
	mutex sync.Mutex
	*dictionary
	seed maphash.Seed
	// slots is an open-addressed table. A slot holds a text's number in the bits
	// that mask covers, and more of its hash in the rest.
	slots []uint32
	mask  uint32
	// entered is the last number in slots. Later texts wait until a search needs them.
	entered uint32
	// greatest sorts after every other text, so a text beyond it is new.
	greatest string
	// touched uses what was read only to fill the cache.
	touched byte
}

func newInterner(d *dictionary) *interner {
	if d.size() == 0 {
		d.add("")
	}
	return &interner{dictionary: d, seed: maphash.MakeSeed(), greatest: d.greatest()}
}

func (in *interner) number(text string) uint32 {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.reserve(1)
	return in.find(text, maphash.String(in.seed, text))
}

// lookups is how many searches of the table overlap.
const lookups = 64

// numbers appends the numbers of a batch of texts.
func (in *interner) numbers(texts []string, numbers []uint32) []uint32 {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	var next uint32
	for len(texts) > 0 {
		// Exports often list ids in rising order, or in the same order as each other.
		if texts[0] > in.greatest {
			next = in.size()
			in.add(texts[0])
			in.greatest = in.text(next)
		}
		if next < in.size() && in.text(next) == texts[0] {
			numbers, texts, next = append(numbers, next), texts[1:], next+1
			continue
		}
		some := texts[:min(lookups, len(texts))]
		in.reserve(uint32(len(some)))
		var hashes [lookups]uint64
		for i, text := range some {
			hashes[i] = maphash.String(in.seed, text)
		}
		in.touch(hashes[:len(some)])
		for i, text := range some {
			numbers = append(numbers, in.find(text, hashes[i]))
		}
		texts, next = texts[len(some):], numbers[len(numbers)-1]+1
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
	if text == "" {
		return 0
	}
	for i := in.probe(uint32(hash), in.tag(hash)); ; i = in.probe(i+1, in.tag(hash)) {
		if in.slots[i] == 0 {
			in.entered = in.size()
			in.slots[i] = in.tag(hash) | in.entered
			in.add(text)
			in.greatest = max(in.greatest, in.text(in.entered))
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
		in.slots, in.mask, in.entered = make([]uint32, size), size-1, 0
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
