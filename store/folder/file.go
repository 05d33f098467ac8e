package folder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/stamp"
)

// file is one table of an export.
type file struct {
	entry
	export *export
	// tail is a checksum of the last bytes, which tells an append from a rewrite.
	tail  uint32
	spool *spool

	mutex    sync.Mutex
	layout   *layout
	scanned  atomic.Pointer[state]
	saves    atomic.Pointer[saves]
	decoders sync.Pool
}

// state is what a whole scan learned. It is never modified once it is stored.
type state struct {
	Layout  *layout
	Choices *choices
	Info    controls.TableInfo
	Records int
	// End is the size of the text, and NextLine the line after it.
	End      int64
	NextLine int
	// The first time that has a zone, and the first that has none.
	Zoned, Bare place
	// SawField says that a field-level log has rows, for whatever fields.
	SawField bool

	blocks blocks
}

func newFile(e *export, entry entry) (*file, error) {
	f := &file{entry: entry, export: e, spool: &spool{}}
	raw, err := f.openRaw()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	f.tail, _, err = f.ending(raw)
	return f, err
}

func (f *file) openRaw() (*os.File, error) {
	raw, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.changed()
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.name, err)
	}
	return raw, nil
}

func (f *file) changed() error {
	return fmt.Errorf("%s: %w; try again once it is fully saved", f.name, controls.ErrChanged)
}

// ending returns a checksum of the last bytes, and whether a line ends there.
func (f *file) ending(raw io.ReaderAt) (sum uint32, lineEnds bool, err error) {
	length := min(f.Size, 4096)
	buffer := make([]byte, length+2)
	n, err := raw.ReadAt(buffer, f.Size-length)
	if int64(n) < length {
		return 0, false, f.readFailed(err)
	}
	for _, b := range buffer[max(length-2, 0):n] { // two bytes each way, for UTF-16
		lineEnds = lineEnds || b == '\n' || b == '\r'
	}
	return checksum(0, buffer[:length]), lineEnds, nil
}

func (f *file) readFailed(err error) error {
	if errors.Is(err, io.EOF) {
		return f.changed()
	}
	return fmt.Errorf("cannot read %s: %w", f.name, err)
}

// intact fails unless the file is as it was opened, or has only had rows added.
// If it was read, hash is that of the bytes read.
func (f *file) intact(ctx context.Context, hash string) error {
	now, err := stamp.Of(f.path)
	if err == nil && now == f.Stamp {
		return nil
	}
	if err != nil || !now.SameFile(f.Stamp) || now.Size <= f.Size {
		return f.changed()
	}
	raw, err := f.openRaw()
	if err != nil {
		return err
	}
	defer raw.Close()
	if tail, lineEnds, err := f.ending(raw); err != nil || tail != f.tail || !lineEnds {
		return f.changed()
	}
	if hash == "" {
		return nil
	}
	return f.hasHash(ctx, raw, hash)
}

func (f *file) hasHash(ctx context.Context, raw io.ReaderAt, want string) error {
	hash := sha256.New()
	if err := copyStart(ctx, hash, raw, f.Size); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != want {
		return f.changed()
	}
	return nil
}

// blame returns err, unless the file changed, which would explain any fault.
func (f *file) blame(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if changed := f.intact(ctx, ""); changed != nil {
		return changed
	}
	return err
}

// prepare finds the file's layout, once.
func (f *file) prepare(ctx context.Context) (*layout, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.layout != nil {
		return f.layout, nil
	}
	l, err := f.findLayout(ctx)
	if err == nil {
		err = f.require(ctx, l)
	}
	if err != nil {
		return nil, f.blame(ctx, err)
	}
	f.layout = l
	return l, nil
}

// adopt takes a state that was made from the same bytes and settings.
func (f *file) adopt(s *state) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.layout = s.Layout
	f.scanned.Store(s)
}

// Info implements part of [controls.Table].
func (f *file) Info() controls.TableInfo {
	if s := f.scanned.Load(); s != nil {
		return s.Info
	}
	info := controls.TableInfo{Table: f.table.Name, File: f.name, Columns: []string{}}
	if l, err := f.prepare(context.Background()); err == nil { // Scan reports the error
		info.Columns = l.columns(f.table)
	}
	return info
}

// setting words the advice to add a line to the file's table in the settings.
func (f *file) setting(line, subtable string) string {
	return fmt.Sprintf("add %s under [%s%s] in %s", line, f.table.Name, subtable, f.export.config.Name)
}

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data) // the table is made once
}

// copyStart copies the first size bytes, or as many as there are.
func copyStart(ctx context.Context, to io.Writer, from io.ReaderAt, size int64) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, cancellable{ctx, io.NewSectionReader(from, 0, size)}, make([]byte, min(size+1, chunkBytes)))
	return err
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

func (f *file) untouched() bool {
	now, err := stamp.Of(f.path)
	return err == nil && now == f.Stamp
}
