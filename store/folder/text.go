package folder

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tieout/tieout/store/folder/internal/config"
)

// form is how a table is stored. Everything after this file reads UTF-8 text.
type form struct {
	Workbook bool
	// Encoding is blank for UTF-8.
	Encoding string
}

func (f form) spooled() bool { return f != form{} }

func (f *file) findForm() (form, error) {
	raw, err := f.openRaw()
	if err != nil {
		return form{}, err
	}
	defer raw.Close()
	buffer := make([]byte, min(f.Size, 8))
	if _, err := raw.ReadAt(buffer, 0); err != nil {
		return form{}, f.readFailed(err)
	}
	switch start := string(buffer); {
	case strings.HasPrefix(start, "PK\x03\x04"):
		return form{Workbook: true}, nil
	case strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return form{}, fmt.Errorf("%s has a password or is in the old .xls format: save it as .xlsx with no password, or as .csv", f.name)
	case isWorkbook(f.path):
		return form{}, fmt.Errorf("%s is no workbook, or is locked by document security: open it and save it as .xlsx or .csv", f.name)
	case strings.HasPrefix(start, byteOrderMark):
		return form{}, nil
	case strings.HasPrefix(start, "\xff\xfe"):
		return form{Encoding: "utf-16le"}, nil
	case strings.HasPrefix(start, "\xfe\xff"):
		return form{Encoding: "utf-16be"}, nil
	}
	if named, err := config.Encoding(f.options.Encoding); named == nil {
		return form{}, err
	}
	return form{Encoding: f.options.Encoding}, nil
}

const byteOrderMark = "\ufeff"

func (f form) encoding() encoding.Encoding {
	if named, _ := config.Encoding(f.Encoding); named != nil { // the name was checked with the settings
		return named
	}
	return encoding.Nop
}

// text is a table's UTF-8 form, open for reading.
type text struct {
	io.ReaderAt
	size  int64
	close func() error
}

func (t *text) Close() error { return t.close() }

// spool is the UTF-8 form of a file that has another. A small one stays in memory.
type spool struct {
	mutex  sync.Mutex
	memory []byte
	path   string
	// hash is that of the file that it was made from.
	hash string
}

const memorySpoolBytes = 512 << 10

func (f *file) openText(ctx context.Context, form form) (*text, error) {
	if !form.spooled() {
		raw, err := f.openRaw()
		if err != nil {
			return nil, err
		}
		return &text{raw, f.Size, raw.Close}, nil
	}
	s := f.spool
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if t := s.open(); t != nil {
		return t, nil
	}
	return f.writeSpool(ctx, form)
}

func (s *spool) open() *text {
	if s.memory != nil {
		return &text{bytes.NewReader(s.memory), int64(len(s.memory)), func() error { return nil }}
	}
	file, err := os.Open(s.path)
	if err != nil {
		return nil
	}
	return fileText(file)
}

func fileText(file *os.File) *text {
	size, _ := file.Seek(0, io.SeekEnd) // a wrong size fails the checksums
	return &text{file, size, file.Close}
}

// discard makes the next use write the spool again.
func (s *spool) discard() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.memory, s.path = nil, ""
}

// expect says where an earlier process left the spool. Blocks check what is there.
func (s *spool) expect(path, hash string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.path, s.hash = path, hash
}

func (s *spool) sourceHash() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.hash
}

func (f *file) writeSpool(ctx context.Context, form form) (*text, error) {
	s := f.spool
	if f.Size <= memorySpoolBytes {
		out := bytes.NewBuffer([]byte{})
		if err := f.convert(ctx, form, out); err != nil {
			return nil, err
		}
		s.memory = out.Bytes()
		return s.open(), nil
	}
	path := f.spoolPath()
	err := replaceFile(path, false, func(out io.Writer) error { return f.convert(ctx, form, out) })
	if err != nil {
		return nil, err
	}
	s.path = path
	if t := s.open(); t != nil {
		return t, nil
	}
	return nil, f.changed() // another process saw a newer file, and cleared up
}

// convert writes the file as UTF-8, and notes its hash in the spool.
func (f *file) convert(ctx context.Context, form form, out io.Writer) error {
	raw, err := f.openRaw()
	if err != nil {
		return err
	}
	defer raw.Close()
	hash := sha256.New()
	out = &limitedWriter{out, maxFileBytes, f.name}
	if form.Workbook {
		if err = f.convertWorkbook(ctx, raw, out); err == nil {
			err = copyStart(ctx, hash, raw, f.Size)
		}
	} else {
		in := bufio.NewReaderSize(io.TeeReader(cancellable{ctx, io.NewSectionReader(raw, 0, f.Size)}, hash), chunkBytes)
		_, err = io.Copy(out, transform.NewReader(in, unicode.BOMOverride(form.encoding().NewDecoder())))
	}
	if err != nil {
		return f.blame(ctx, err)
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if f.spool.hash == "" {
		err = f.intact(ctx, sum)
	} else if f.spool.hash != sum {
		err = f.changed()
	}
	if err == nil {
		f.spool.hash = sum
	}
	return err
}

type limitedWriter struct {
	io.Writer
	room int64
	name string
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.room -= int64(len(p)); w.room < 0 {
		return 0, tooLarge(w.name)
	}
	return w.Writer.Write(p)
}

func (e *export) spoolFolder() string { return filepath.Join(e.source.state, "spool") }

// spoolPrefix is the same in every process that sees this state of the file.
func (f *file) spoolPrefix() string {
	sum := sha256.Sum256(token{Stamp: f.Stamp, Size: f.Size}.append(nil))
	return fmt.Sprintf("%s-%x-", f.table.Name, sum[:8])
}

func (f *file) spoolPath() string {
	return filepath.Join(f.export.spoolFolder(), fmt.Sprintf("%s%x-%d.csv", f.spoolPrefix(), f.export.settings[:8], f.Edits))
}

// removeStaleSpools removes the copies of files that have changed or gone, and
// of those last read under other settings a day ago. A process that still wants
// one writes it again.
func (e *export) removeStaleSpools() {
	entries, _ := os.ReadDir(e.spoolFolder())
	for _, entry := range entries {
		path, keep := filepath.Join(e.spoolFolder(), entry.Name()), false
		for _, f := range e.files {
			keep = keep || path == f.spoolPath() || strings.HasPrefix(entry.Name(), f.spoolPrefix()) && !olderThan(path, 24*time.Hour)
		}
		if !keep && (!strings.HasSuffix(path, temporarySuffix) || olderThan(path, abandonedAfter)) {
			_ = os.Remove(path)
		}
	}
}
