package folder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"

	"github.com/tieout/tieout/controls"
)

const (
	// maxExtensionBytes keeps Open quick. Past it, the folder is scanned afresh.
	maxExtensionBytes = 16 << 20
	maxExtends        = 256
)

// extend takes over what was learned from base, if e differs from it only by
// rows added to the change log. Otherwise it leaves e to be scanned.
func (e *export) extend(ctx context.Context, base *export) {
	sameFile := func(a, b entry) bool {
		return a.table.Name == b.table.Name && a.path == b.path && (a.token == b.token || a.table.Name == controls.ChangesTable)
	}
	if e.settings != base.settings || !slices.EqualFunc(e.entries, base.entries, sameFile) {
		return
	}
	grown := e.log().resume(ctx, base.log())
	if grown == nil {
		return
	}
	for name, f := range e.files {
		if earlier := base.files[name]; f != e.log() {
			f.spool = earlier.spool
			f.adopt(earlier.scanned.Load())
		}
	}
	e.log().adopt(grown)
	e.extends = slices.Concat(base.extends[max(len(base.extends)-maxExtends, 0):], []string{base.version})
}

// resume scans the rows that follow those of an earlier state of the file. It
// returns nil if they could change how any earlier row is read.
func (f *file) resume(ctx context.Context, earlier *file) *state {
	before := earlier.scanned.Load()
	l := before.Layout
	if added := f.Size - earlier.Size; added < 0 || added > maxExtensionBytes || l.Form.Workbook || l.isFieldLog() {
		return nil
	}
	raw, err := f.openRaw()
	if err != nil {
		return nil
	}
	defer raw.Close()
	// An unspooled text is read through the same handle that is hashed.
	text, hash := &text{raw, f.Size, raw.Close}, sha256.New()
	if copyStart(ctx, hash, raw, earlier.Size) != nil || hex.EncodeToString(hash.Sum(nil)) != before.Info.SHA256 {
		return nil
	}
	if l.Form.spooled() {
		if text, err = f.openText(ctx, l.Form); err != nil {
			return nil
		}
		defer text.Close()
	}
	s := *before
	s.blocks = append(make(blocks, 0, len(s.blocks)+blockBytes), s.blocks...)
	if !s.endLastLine(text, hash) {
		return nil
	}
	err = changeLog{f}.plain().scanOn(ctx, text, &s, hash, func([]controls.Change) error { return nil }, func(_, _ int64) {})
	if err != nil || before.Choices != nil && *before.Choices != *s.Choices {
		return nil
	}
	return &s
}

// endLastLine takes in the line ending that the last row lacked, and reports
// whether what follows is a new row.
func (s *state) endLastLine(t *text, hash hash.Hash) bool {
	if s.End >= t.size {
		return s.End == t.size
	}
	joint := make([]byte, min(3, t.size-s.End+1))
	if _, err := t.ReadAt(joint, s.End-1); err != nil {
		return false
	}
	last, next := joint[0], joint[1]
	if last == '\n' || last == '\r' {
		return last == '\n' || next != '\n'
	}
	if next != '\n' && next != '\r' || s.End == s.Layout.Start {
		return false
	}
	ending := joint[1 : 1+lineLength(joint[1:])]
	hash.Write(ending)
	s.blocks.cover(ending)
	s.End += int64(len(ending))
	return true
}
