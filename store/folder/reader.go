package folder

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/tieout/tieout/controls"
)

// blocks is a sparse index. For each run of blockRecords records it holds the
// offset and line of the first, and a checksum of the text up to the next run.
// The first block starts with the file, so that every byte is covered.
type blocks []byte

const (
	blockRecords = 8
	blockBytes   = 12
)

func (b blocks) add(offset int64, line int) blocks {
	return append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, uint32(offset)), uint32(line)), 0, 0, 0, 0)
}

// cover adds text to the last block.
func (b blocks) cover(text []byte) {
	sum := b[len(b)-4:]
	binary.LittleEndian.PutUint32(sum, checksum(binary.LittleEndian.Uint32(sum), text))
}

func (b blocks) count() int         { return len(b) / blockBytes }
func (b blocks) line(block int) int { return int(binary.LittleEndian.Uint32(b[block*blockBytes+4:])) }
func (b blocks) sum(block int) uint32 {
	return binary.LittleEndian.Uint32(b[block*blockBytes+8:])
}

// offset is where a block starts, or where the last one ends.
func (s *state) offset(block int) int64 {
	if block == s.blocks.count() {
		return s.End
	}
	return int64(binary.LittleEndian.Uint32(s.blocks[block*blockBytes:]))
}

// reader reads records again from the file.
type reader[R any] struct {
	table[R]
	ctx     context.Context
	state   *state
	text    *text
	decoder *decoder
	// data holds the blocks from firstBlock up to endBlock.
	data                 []byte
	firstBlock, endBlock int
	// next is the position of the record that the decoder would come to, or -1.
	next   int
	record R
}

// Open implements [controls.Table].
func (t table[R]) Open() (controls.Reader[R], error) {
	r, err := t.open(context.Background())
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (t table[R]) open(ctx context.Context) (*reader[R], error) {
	s := t.scanned.Load()
	if s == nil {
		return nil, fmt.Errorf("%s has not been scanned yet", t.name)
	}
	return &reader[R]{table: t, ctx: ctx, state: s}, nil
}

// At implements [controls.Reader].
func (r *reader[R]) At(position int) (record R, err error) {
	if position < 0 || position >= r.state.Records {
		return record, fmt.Errorf("%s has no record %d", r.name, position)
	}
	if block := position / blockRecords; block < r.firstBlock || block >= r.endBlock {
		count := 1
		if block == r.endBlock { // reading in sequence, so read further ahead each time
			count = min(2*(r.endBlock-r.firstBlock)+1, 64)
		}
		if err := r.load(block, count, false); err != nil {
			return record, err
		}
	}
	r.decoder.made = r.decoder.made[len(r.decoder.made):]
	if err := r.read(position, &r.record); err != nil {
		return record, err
	}
	return r.record, nil
}

// load reads and checks the given block, and as many of the next count-1 as are
// unchanged. Unless it may reuse the buffer, earlier records stay valid.
func (r *reader[R]) load(block, count int, reuse bool) error {
	if r.decoder == nil {
		r.decoder = r.borrowDecoder(r.state)
	}
	for rebuilt := false; ; rebuilt = true {
		if r.text == nil {
			text, err := r.openText(r.ctx, r.state.Layout.Form)
			if err != nil {
				return err
			}
			r.text = text
		}
		if err := r.fetch(block, count, reuse); err != nil || r.endBlock > block {
			return err
		}
		if rebuilt || !r.state.Layout.Form.spooled() {
			r.export.distrust(r.file)
			return r.changed()
		}
		_ = r.text.Close()
		r.text = nil
		r.spool.discard()
	}
}

func (r *reader[R]) fetch(block, count int, reuse bool) error {
	s := r.state
	start, end := s.offset(block), min(block+count, s.blocks.count())
	for end > block+1 && s.offset(end)-start > chunkBytes {
		end--
	}
	if size := int(s.offset(end) - start); reuse && size <= cap(r.data) {
		r.data = r.data[:size]
	} else {
		r.data = make([]byte, size)
	}
	r.firstBlock, r.endBlock, r.next = block, block, -1
	n, err := r.text.ReadAt(r.data, start)
	if err != nil && !errors.Is(err, io.EOF) {
		return r.readFailed(err)
	}
	for r.endBlock < end && s.offset(r.endBlock+1)-start <= int64(n) &&
		checksum(0, r.data[s.offset(r.endBlock)-start:s.offset(r.endBlock+1)-start]) == s.blocks.sum(r.endBlock) {
		r.endBlock++
	}
	return nil
}

// read fills a record of a block that is loaded.
func (r *reader[R]) read(position int, record *R) error {
	s, d, block := r.state, r.decoder, position/blockRecords
	if position < r.next || r.next <= block*blockRecords {
		start := s.offset(r.firstBlock)
		d.rows.Reset(r.data[max(s.offset(block), s.Layout.Start)-start:s.offset(block+1)-start], s.blocks.line(block))
		r.next = block * blockRecords
	}
	for r.next <= position {
		if !d.rows.Next() {
			r.next = -1
			r.export.distrust(r.file)
			return r.changed()
		}
		if d.isRecord() {
			r.next++
		}
	}
	r.fill(d, record)
	return nil
}

// Close implements [controls.Reader].
func (r *reader[R]) Close() (err error) {
	if r.decoder != nil {
		r.decoder.made = nil
		r.decoders.Put(r.decoder)
	}
	if r.text != nil {
		err = r.text.Close()
	}
	r.decoder, r.text, r.firstBlock, r.endBlock = nil, nil, 0, 0
	return err
}

// borrowDecoder saves each call of a server the making of a calendar and word lists.
func (f *file) borrowDecoder(s *state) *decoder {
	if d, ok := f.decoders.Get().(*decoder); ok {
		return d
	}
	if s.Choices == nil {
		return f.decoder(s.Layout, &choices{})
	}
	return f.decoder(s.Layout, s.Choices)
}
