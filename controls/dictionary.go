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
}

func newInterner(d *dictionary) *interner {
	if d.size() == 0 {
		d.add("")
	}
	return &interner{dictionary: d, seed: maphash.MakeSeed()}
}

func (in *interner) number(text string) uint32 {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return in.find(text)
}

// numbers looks up a batch under one lock.
func (in *interner) numbers(texts []string, numbers []uint32) []uint32 {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	var last uint32
	inOrder := false
	for _, text := range texts {
		// Exports often list ids in the same order, and then the next number is the answer.
		number := last + 1
		if !inOrder || number >= in.size() || in.text(number) != text {
			number = in.find(text)
		}
		inOrder, last = number == last+1, number
		numbers = append(numbers, number)
	}
	return numbers
}

func (in *interner) find(text string) uint32 {
	if text == "" {
		return 0
	}
	if in.size() >= in.mask/4*3 {
		in.grow()
	}
	hash := maphash.String(in.seed, text)
	tag := uint32(hash>>32) &^ in.mask
	for i := uint32(hash) & in.mask; ; i = (i + 1) & in.mask {
		switch slot := in.slots[i]; {
		case slot == 0:
			in.slots[i] = tag | in.size()
			in.add(text)
			return in.size() - 1
		case slot&^in.mask == tag && in.text(slot&in.mask) == text:
			return slot & in.mask
		}
	}
}

// grow quadruples a small table, to leave less garbage and rehash less often.
func (in *interner) grow() {
	size := uint32(2) << bits.Len32(in.size()+4)
	if size < 1<<21 {
		size <<= bits.Len32(size) % 2
	}
	in.slots, in.mask = make([]uint32, size), size-1
	for number := uint32(1); number < in.size(); number++ {
		hash := maphash.String(in.seed, in.text(number))
		i := uint32(hash) & in.mask
		for in.slots[i] != 0 {
			i = (i + 1) & in.mask
		}
		in.slots[i] = uint32(hash>>32)&^in.mask | number
	}
}
