package folder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"runtime"
	"slices"

	"github.com/tieout/tieout/controls"
)

const batchRecords = 256

// table is a file whose rows are records of one type.
type table[R any] struct {
	*file
	fill func(*decoder, *R)
}

func tableOf[R any](f *file, fill func(*decoder, *R)) controls.Table[R] {
	if f == nil {
		return nil
	}
	return table[R]{f, fill}
}

// Scan implements [controls.Table].
func (t table[R]) Scan(ctx context.Context, from int, yield func([]R) error, progress func(done, total int64)) error {
	if progress == nil {
		progress = func(_, _ int64) {}
	}
	var err error
	if t.scanned.Load() != nil {
		err = t.replay(ctx, from, yield, progress)
	} else {
		err = t.firstScan(ctx, func(batch []R) error {
			skipped := min(max(from, 0), len(batch))
			if from -= skipped; skipped == len(batch) {
				return nil
			}
			return yield(batch[skipped:])
		}, progress)
	}
	if err != nil {
		return err
	}
	return t.export.checkZones()
}

func (t table[R]) firstScan(ctx context.Context, yield func([]R) error, progress func(done, total int64)) error {
	l, err := t.prepare(ctx)
	if err != nil {
		return err
	}
	text, err := t.openText(ctx, l.Form)
	if err != nil {
		return err
	}
	defer text.Close()
	head := make([]byte, l.Start)
	if _, err := text.ReadAt(head, 0); err != nil {
		return t.readFailed(err)
	}
	hash := sha256.New()
	hash.Write(head)
	titles := l.HeaderLine - 1
	s := &state{
		Layout: l, End: l.Start, NextLine: l.Line, blocks: blocks{}.add(0, l.Line),
		Info: controls.TableInfo{Table: t.table.Name, File: t.name, Columns: l.columns(t.table), Read: titles, Skipped: titles},
	}
	s.blocks.cover(head)
	if err := t.scanOn(ctx, text, s, hash, yield, progress); err != nil {
		return err
	}
	t.scanned.CompareAndSwap(nil, s)
	return nil
}

// scanAlone scans a file for its state and faults, and keeps no record.
func (f *file) scanAlone(ctx context.Context, visit func(*decoder)) error {
	rows := table[struct{}]{f, func(d *decoder, _ *struct{}) {
		d.anyRecord()
		visit(d)
	}}
	return rows.firstScan(ctx, func([]struct{}) error { return nil }, func(_, _ int64) {})
}

// scanOn reads the text from s.End, and brings s up to date. The hash has seen
// the bytes before that.
func (t table[R]) scanOn(ctx context.Context, text *text, s *state, hash hash.Hash, yield func([]R) error, progress func(done, total int64)) error {
	d := t.decoder(s.Layout, nil)
	d.survey = func() (*choices, error) { return t.survey(ctx, text, s.Layout) }
	d.firstTime = [2]place{s.Bare, s.Zoned}
	batch := make([]R, min(batchRecords, (text.size-s.End)/32+1))
	c := t.chunks(text, s.Layout, &d.rows, s.End, s.NextLine)
	for c.next(ctx) {
		covered := 0
		for more := true; more; {
			n := 0
			for d.made = d.made[:0]; n < len(batch); {
				if more = d.rows.Next(); !more {
					break
				}
				if s.Info.Read++; !d.isRecord() {
					s.Info.Skipped++
					continue
				}
				if s.Records%blockRecords == 0 && s.Records > 0 {
					s.blocks.cover(c.data[covered:d.rows.Start])
					s.blocks, covered = s.blocks.add(c.offset+int64(d.rows.Start), d.rows.Line), d.rows.Start
				}
				if t.fill(d, &batch[n]); d.faults != nil {
					s.Info.Unreadable++
				}
				s.Records, n = s.Records+1, n+1
			}
			if d.err != nil {
				return t.blame(ctx, d.err)
			}
			if n > 0 {
				if err := yield(batch[:n]); err != nil {
					return err
				}
			}
		}
		s.blocks.cover(c.data[covered:d.rows.End])
		if !s.Layout.Form.spooled() {
			hash.Write(c.data[:d.rows.End])
		}
		done := c.offset + int64(d.rows.End)
		if c.offset == s.Layout.Start && done > c.offset { // room for the rest, going by the first chunk
			s.blocks = slices.Grow(s.blocks, int(float64(len(s.blocks))*1.05*float64(text.size-done)/float64(done)))
		}
		progress(done, text.size)
		runtime.Gosched() // a collection that waits for a processor slows every pointer write
	}
	if c.err != nil {
		return t.blame(ctx, c.err)
	}
	if d.choices != nil {
		s.Choices = d.choices
	}
	s.End, s.NextLine, s.Bare, s.Zoned, s.SawField = text.size, d.rows.NextLine, d.firstTime[0], d.firstTime[1], d.sawField
	if s.Info.Used, s.Info.SHA256 = s.Records-s.Info.Unreadable, hex.EncodeToString(hash.Sum(nil)); s.Layout.Form.spooled() {
		s.Info.SHA256 = t.spool.sourceHash()
	}
	return t.intact(ctx, s.Info.SHA256)
}

// replay yields again what a scan has yielded, checking each block first.
func (t table[R]) replay(ctx context.Context, from int, yield func([]R) error, progress func(done, total int64)) error {
	r, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	s := r.state
	if err := t.sameOriginal(ctx, s); err != nil {
		return err
	}
	from = max(from, 0)
	batch := make([]R, min(batchRecords, max(s.Records-from, 0)))
	for from < s.Records {
		if err := ctx.Err(); err != nil {
			return err
		}
		block := from / blockRecords
		if err := r.load(block, batchRecords/blockRecords, true); err != nil {
			return err
		}
		batch = batch[:min(r.endBlock*blockRecords, s.Records)-from]
		r.decoder.made = r.decoder.made[:0]
		for i := range batch {
			if err := r.read(from+i, &batch[i]); err != nil {
				return err
			}
		}
		if err := yield(batch); err != nil {
			return err
		}
		from += len(batch)
		progress(s.offset(r.endBlock), s.End)
	}
	return nil
}

// sameOriginal checks the file behind a spool, which the blocks do not.
func (f *file) sameOriginal(ctx context.Context, s *state) error {
	if !s.Layout.Form.spooled() || f.untouched() {
		return nil
	}
	raw, err := f.openRaw()
	if err != nil {
		return err
	}
	defer raw.Close()
	return f.hasHash(ctx, raw, s.Info.SHA256)
}
