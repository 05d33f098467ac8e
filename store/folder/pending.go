package folder

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tieout/tieout/store/folder/internal/stamp"
)

// pending is the durable note of an append, kept from before its first byte
// until after its last. With it, readers leave out a half row without a lock,
// and the next appender finishes what a crash left.
type pending struct {
	File   string
	Offset int64
	// Bytes are the row, after the line ending that the file lacked, if any.
	Bytes []byte
}

func pendingPath(dir string) string { return filepath.Join(dir, ownFolder, "append.pending") }

// readPending returns nil if no append to the file is under way.
func readPending(dir string, l *located) (*pending, error) {
	var data []byte
	err := patiently(func() (err error) {
		if data, err = os.ReadFile(pendingPath(dir)); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		return err
	})
	if errors.Is(err, fs.ErrPermission) || err == nil && data == nil {
		return nil, err
	}
	p := &pending{}
	if err == nil {
		err = json.Unmarshal(data, p)
	}
	if err != nil || p.Offset < 0 {
		return nil, fmt.Errorf("the note of an interrupted append cannot be read (%w): check the last row of %s, then delete %s", err, l.name, pendingPath(dir))
	}
	if p.File != filepath.Base(l.path) {
		return nil, nil
	}
	return p, nil
}

// torn reports whether a file of the given size ends in a part of the row. After
// a power cut, that part may be zeros.
func (p *pending) torn(file io.ReaderAt, size int64) (bool, error) {
	if size <= p.Offset || size > p.Offset+int64(len(p.Bytes)) {
		return false, nil
	}
	written := make([]byte, size-p.Offset)
	if _, err := file.ReadAt(written, p.Offset); err != nil {
		return false, err
	}
	for i, b := range written {
		if b != p.Bytes[i] && b != 0 {
			return false, nil
		}
	}
	return !bytes.Equal(written, p.Bytes), nil
}

// wholeRows stamps the change log, and returns its size without any half row.
// The note is read between two equal stamps, so it is the one for that size.
func wholeRows(ctx context.Context, dir string, l *located) (stamp.Stamp, int64, error) {
	for ctx.Err() == nil {
		before, err := stamp.Of(l.path)
		if err != nil || !before.Regular {
			return before, 0, err
		}
		size, err := sizeWithoutHalfRow(ctx, dir, l, before.Size)
		if after, _ := stamp.Of(l.path); after == before {
			return before, size, err
		}
	}
	return stamp.Stamp{}, 0, ctx.Err()
}

func sizeWithoutHalfRow(ctx context.Context, dir string, l *located, size int64) (int64, error) {
	p, err := readPending(dir, l)
	if errors.Is(err, fs.ErrPermission) {
		return size, checkLineEnded(l, size, err)
	} else if p == nil || size == p.Offset {
		return size, err
	}
	file, err := os.Open(l.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if torn, err := p.torn(file, size); torn || err != nil {
		return p.Offset, err
	}
	return size, p.checkStranded(ctx, file, size, l.name)
}

// checkLineEnded serves a reader who may not see the note. Only a log that stops
// in the middle of a line could end in a half row.
func checkLineEnded(l *located, size int64, denied error) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	last := make([]byte, min(size, 2)) // two bytes, for UTF-16
	if _, err := file.ReadAt(last, size-int64(len(last))); err != nil || size == 0 || isWorkbook(l.path) {
		return err
	}
	if last = bytes.TrimSuffix(last, []byte{0}); bytes.HasSuffix(last, []byte("\n")) || bytes.HasSuffix(last, []byte("\r")) {
		return nil
	}
	return fmt.Errorf("%s has no last line ending, so it may end in half of an appended row (%w): "+
		"run as the owner of %s, or check that row and end it with a line break", l.name, denied, ownFolder)
}

// checkStranded fails if somebody edited the file after a crash and kept the
// half row, which the offset no longer finds.
func (p *pending) checkStranded(ctx context.Context, file io.ReaderAt, size int64, name string) error {
	there := make([]byte, len(p.Bytes))
	if _, err := file.ReadAt(there, p.Offset); err == nil && bytes.Equal(there, p.Bytes) {
		return nil
	}
	row := bytes.Trim(p.Bytes, "\r\n\x00")
	lines := bufio.NewScanner(cancellable{ctx, io.NewSectionReader(file, 0, size)})
	lines.Buffer(nil, 4*maxRowBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if n := lineLength(data); n < len(data) || atEOF && n > 0 {
			return n, data[:n], nil
		}
		return 0, nil, nil
	})
	for line := 1; lines.Scan(); line++ {
		if string(lines.Bytes()) == "\x00\n" { // the second half of a CRLF in UTF-16
			line--
		}
		// A spreadsheet fills a short row up with separators.
		text := bytes.Trim(bytes.TrimRight(lines.Bytes(), ",;\t|\r\n\x00"), "\x00")
		if len(text) > 0 && bytes.HasPrefix(row, text) && len(bytes.Trim(row[len(text):], ",;\t|\x00")) > 0 {
			return fmt.Errorf("%s:%d: this is half of a row that an interrupted append left: delete the line", name, line)
		}
	}
	return ctx.Err()
}
