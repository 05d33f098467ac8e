package controls

import (
	"strings"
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

// commonPrefix starts every text but the blank one.
func (d *dictionary) commonPrefix() string {
	prefix := d.text(d.size() - 1)
	for number := uint32(1); number < d.size(); number++ {
		for !strings.HasPrefix(d.text(number), prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return prefix
}

func (d *dictionary) fork() dictionary { return dictionary{d.texts.fork(), d.ends.fork()} }
