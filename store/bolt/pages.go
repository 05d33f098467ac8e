package bolt

import (
	"bytes"
	"encoding/binary"
	"io"

	"go.etcd.io/bbolt"
)

// bbolt's file format, version 2. A page starts with its id (8 bytes), flags (2),
// a count of elements (2) and a count of the pages that it runs over into (4).
const (
	headerSize  = 16
	elementSize = 16
	branchFlag  = 0x01
	leafFlag    = 0x02
	// freelistAt is where a meta page names the freelist's page.
	freelistAt = headerSize + 32
	maxDepth   = 64
)

// pages checks the pages that a commit will replace. bbolt frees as many as each
// one's header says, so a flipped bit there would lose entries or use all memory.
// It must run under [Ledger.guard], as other damage makes it panic.
type pages struct {
	ledger *Ledger
	file   io.ReaderAt
	page   []byte
}

// checkCommon checks what every commit replaces, and the place of the next entry.
func (p *pages) checkCommon(stored *bbolt.Tx) error {
	err := p.load(uint64(stored.ID()-1) % 2) // the meta page in force
	if err == nil {
		err = p.checkPath(binary.NativeEndian.Uint64(p.page[freelistAt:]), nil)
	}
	if err == nil {
		err = p.checkPath(uint64(stored.Cursor().Bucket().RootPage()), nil)
	}
	if err == nil {
		err = p.checkPath(uint64(stored.Bucket([]byte(entriesBucket)).RootPage()), []byte{0xFF})
	}
	return err
}

// checkPath checks the pages from a bucket's root down to the place of key.
func (p *pages) checkPath(id uint64, key []byte) error {
	for depth := 0; id != 0; depth++ { // a small bucket has no page of its own
		if err := p.load(id); err != nil {
			return err
		}
		overflow := p.word(12)
		// The freelist is given room for its own pages' ids too.
		if depth > maxDepth || binary.NativeEndian.Uint64(p.page) != id || overflow*len(p.page) > p.used()+8*(overflow+2) {
			return p.ledger.damaged("the header of page %d is wrong", id)
		}
		id = p.child(key)
	}
	return nil
}

func (p *pages) load(id uint64) error {
	if _, err := p.file.ReadAt(p.page, int64(id)*int64(len(p.page))); err != nil {
		return p.ledger.damaged("page %d cannot be read (%v)", id, err)
	}
	return nil
}

func (p *pages) word(at int) int { return int(binary.NativeEndian.Uint32(p.page[at:])) }
func (p *pages) flags() uint16   { return binary.NativeEndian.Uint16(p.page[8:]) }
func (p *pages) count() int      { return int(binary.NativeEndian.Uint16(p.page[10:])) }

// used is the number of bytes that the page's contents take.
func (p *pages) used() int {
	switch last := headerSize + (p.count()-1)*elementSize; {
	case p.count() == 0:
		return headerSize
	case p.flags() == branchFlag: // an element is the key's offset and size, and a page id
		return last + p.word(last) + p.word(last+4)
	case p.flags() == leafFlag: // flags, the key's offset and size, and the value's size
		return last + p.word(last+4) + p.word(last+8) + p.word(last+12)
	case p.count() == 0xFFFF: // a long freelist starts with its length
		return headerSize + 8*int(binary.NativeEndian.Uint64(p.page[headerSize:]))
	}
	return headerSize + 8*p.count()
}

// child is the page under a branch that holds key, or 0 if this is no branch.
// Keys are short, so a branch never runs over.
func (p *pages) child(key []byte) uint64 {
	if p.flags() != branchFlag {
		return 0
	}
	at := headerSize + (p.count()-1)*elementSize
	for at > headerSize && bytes.Compare(p.page[at+p.word(at):][:p.word(at+4)], key) > 0 {
		at -= elementSize
	}
	return binary.NativeEndian.Uint64(p.page[at+8:])
}
