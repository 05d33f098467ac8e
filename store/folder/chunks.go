package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	vector "github.com/segmentio/asm/utf8"

	"github.com/tieout/tieout/store/folder/internal/split"
)

// chunkBytes is small enough for hashing, checking and splitting to find the
// bytes in the processor's cache.
const chunkBytes = 128 << 10

// chunks feeds a file's text to rows, some whole lines at a time.
type chunks struct {
	file *file
	form form
	text *text
	rows *split.Rows
	// data is the current chunk, which starts at offset. Its last row may be
	// unfinished, so only data[:rows.End] is used up.
	data   []byte
	offset int64
	err    error
}

func (f *file) chunks(t *text, l *layout, rows *split.Rows, offset int64, line int) *chunks {
	rows.Reset(nil, line)
	return &chunks{file: f, form: l.Form, text: t, rows: rows, offset: offset}
}

// next reads on from where rows stopped.
func (c *chunks) next(ctx context.Context) bool {
	if c.err = ctx.Err(); c.err != nil {
		return false
	}
	if err := c.rows.Err; errors.Is(err, split.ErrAfterQuote) || err != nil && c.offset+int64(len(c.data)) == c.text.size {
		c.err = c.brokenQuote(err)
		return false
	}
	c.offset += int64(c.rows.End)
	left, want := c.text.size-c.offset, int64(max(chunkBytes, cap(c.data)))
	if left == 0 {
		return false
	}
	for stuck := c.rows.Err != nil && c.rows.End == 0; ; stuck = true {
		if stuck && want > maxRowBytes {
			c.err = c.rowTooLong()
			return false
		} else if stuck {
			want = maxRowBytes + 2
		}
		if int64(cap(c.data)) < min(want, left) {
			c.data = make([]byte, min(want, left))
		}
		c.data = c.data[:min(want, left)]
		if _, err := c.text.ReadAt(c.data, c.offset); err != nil {
			c.err = c.file.readFailed(err)
			return false
		}
		if want < left {
			c.data = wholeLines(c.data)
		}
		if len(c.data) > 0 {
			break
		}
	}
	c.err = c.file.checkEncoding(c.form, c.data, c.rows.NextLine)
	c.rows.Reset(c.data, c.rows.NextLine)
	return c.err == nil
}

// wholeLines cuts data after its last line ending. A CR at the very end may be
// half of one.
func wholeLines(data []byte) []byte {
	end := len(bytes.TrimSuffix(data, []byte("\r")))
	for end > 0 && data[end-1] != '\n' && data[end-1] != '\r' {
		end--
	}
	return data[:end]
}

func (c *chunks) brokenQuote(err error) error {
	return fmt.Errorf("%s:%d: broken quoting: %w; a cell that starts with a quote must end with one, and a quote inside it is written twice",
		c.file.name, c.rows.NextLine, err)
}

func (c *chunks) rowTooLong() error {
	if c.rows.Err != nil && c.rows.End == 0 {
		return c.brokenQuote(fmt.Errorf("%w within the limit of 1 MiB for a row", c.rows.Err))
	}
	return c.file.rowTooLong(c.rows.NextLine)
}

func (f *file) rowTooLong(line int) error {
	return fmt.Errorf("%s:%d: the row is longer than the limit of 1 MiB for a row or a cell: export it without its long text", f.name, line)
}

// checkEncoding looks for the marks that a wrong encoding leaves in text that
// starts on the given line.
func (f *file) checkEncoding(form form, data []byte, line int) error {
	at := bytes.IndexByte(data, 0)
	problem, fix := "holds a NUL byte", `if it is UTF-16, add encoding = "utf-16le" to %[1]s or pass --encoding utf-16le; otherwise export it again`
	switch {
	case at >= 0 || form.Workbook:
	case form.Encoding != "":
		at = bytes.Index(data, []byte("\ufffd"))
		problem, fix = "is not valid "+form.Encoding, `give this file's real encoding, as in encoding = "utf-8" or encoding = "cp949", under [%[2]s] in %[1]s`
	case !vector.Valid(data):
		for at = 0; ; {
			r, size := utf8.DecodeRune(data[at:])
			if r == utf8.RuneError && size == 1 {
				break
			}
			at += size
		}
		problem, fix = "is not valid UTF-8", `Korean Excel saves CP949, so add encoding = "cp949" to %[1]s (at the top, or under [%[2]s] for this file alone) `+
			`or pass --encoding cp949; Western Excel saves "windows-1252"`
	}
	if at < 0 {
		return nil
	}
	fix = fmt.Sprintf(fix, f.export.config.Name, f.table.Name)
	return encodingError{fmt.Errorf("%s:%d: the text %s: %s", f.name, line+split.Lines(string(data[:at])), problem, fix)}
}

type encodingError struct{ error }
