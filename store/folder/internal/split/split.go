// Package split cuts delimited text into rows of trimmed cells without copying it.
package split

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"golang.org/x/text/unicode/norm"
)

// The ways in which quoting can be broken.
var (
	ErrOpenQuote  = errors.New("a quoted cell is never closed")
	ErrAfterQuote = errors.New("text follows the closing quote of a cell")
)

// Rows walks over text in which LF, CRLF or CR ends a row.
type Rows struct {
	Separator byte
	// OneLine counts each row as one line, whatever its cells hold.
	OneLine bool

	// Cells is the current row. The slice is reused, and its strings view the text.
	Cells []string
	// Start and End are the current row's offsets, its line ending included.
	Start, End int
	// Line is where the current row starts, and NextLine where the next one does.
	Line, NextLine int
	// Err is why Next last returned false, or nil at the end of the text.
	Err error

	text []byte
	// The next of each of these bytes, so that no stretch is searched twice.
	quote, cr, lf int
	decomposed    bool
	widths        []int
}

// Reset starts on text, whose first row is on the given line. The text must not
// change while its cells are in use.
func (r *Rows) Reset(text []byte, line int) {
	r.text, r.Start, r.End, r.NextLine, r.Err = text, 0, 0, line, nil
	r.quote, r.cr, r.lf = -1, -1, -1
	r.decomposed = mayBeDecomposed(view(text))
}

// Next moves to the next row.
func (r *Rows) Next() bool {
	start := r.End
	if start >= len(r.text) {
		return false
	}
	r.Start, r.Line = start, r.NextLine
	end := r.lineEnd(start)
	if r.quote < start {
		r.quote = r.find('"', start)
	}
	if r.quote >= end {
		r.splitPlain(start, end)
	} else if end, r.Err = r.splitQuoted(start, end); r.Err != nil {
		return false
	}
	if end+1 < len(r.text) && r.text[end] == '\r' && r.text[end+1] == '\n' {
		end++
	}
	r.End = min(end+1, len(r.text))
	r.NextLine++
	if r.decomposed {
		r.compose()
	}
	return true
}

func (r *Rows) find(b byte, from int) int {
	if i := strings.IndexByte(view(r.text)[from:], b); i >= 0 {
		return from + i
	}
	return len(r.text)
}

func (r *Rows) lineEnd(from int) int {
	if r.lf < from {
		r.lf = r.find('\n', from)
	}
	if r.cr < from {
		r.cr = r.find('\r', from)
	}
	return min(r.lf, r.cr)
}

func (r *Rows) splitPlain(start, end int) {
	line := view(r.text[start:end])
	count := bytes.Count(r.text[start:end], []byte{r.Separator})
	if count >= len(r.widths) {
		r.widths = make([]int, count+1)
	}
	r.Cells = slices.Grow(r.Cells[:0], count+1)[:count+1]
	if !r.cut(line) {
		clear(r.widths[:count])
		r.cut(line)
	}
}

// cut fills Cells, trying first the widths of the row before, as ids and times
// keep theirs. If that jumps over a separator, too few are left and it fails.
func (r *Rows) cut(line string) bool {
	cells, widths := r.Cells, r.widths[:len(r.Cells)-1]
	for i, width := range widths {
		if uint(width) >= uint(len(line)) || line[width] != r.Separator {
			if width = strings.IndexByte(line, r.Separator); width < 0 {
				return false
			}
			widths[i] = width
		}
		cell := line[:width]
		if wrapped(cell) {
			cell = unwrap(cell)
		}
		cells[i], line = cell, line[width+1:]
	}
	if cells[len(widths)] = line; wrapped(line) {
		cells[len(widths)] = unwrap(line)
	}
	return true
}

// splitQuoted returns the end of the row, which lies beyond end if a cell holds
// a line break. A quote inside an unquoted cell is ordinary text.
func (r *Rows) splitQuoted(at, end int) (int, error) {
	text, cells, breaks := view(r.text), r.Cells[:0], 0
	if strings.HasPrefix(text[at:], "\ufeff\"") { // where two files were joined
		at += len("\ufeff")
	}
	for ; ; at++ {
		open := r.skipPadding(at, end)
		if open == end || text[open] != '"' {
			length := r.unquotedLength(text[open:end])
			cells, at = append(cells, text[open:open+length]), open+length
		} else {
			closing, escaped := r.find('"', open+1), false
			for closing+1 < len(text) && text[closing+1] == '"' {
				closing, escaped = r.find('"', closing+2), true
			}
			if closing == len(text) {
				return 0, ErrOpenQuote
			}
			cell := text[open+1 : closing]
			if closing > end {
				breaks += Lines(cell)
				end, cell = r.lineEnd(closing), strings.ReplaceAll(cell, "\r\n", "\n")
			}
			if escaped {
				cell = strings.ReplaceAll(cell, `""`, `"`)
			}
			if cells, at = append(cells, cell), r.skipPadding(closing+1, end); at < end && text[at] != r.Separator {
				return 0, ErrAfterQuote
			}
		}
		if at == end {
			break
		}
	}
	if !r.OneLine {
		r.NextLine += breaks
	}
	r.setCells(cells)
	return end, nil
}

// unquotedLength finds the end of the line's first cell. ="1,200" is one cell.
func (r *Rows) unquotedLength(line string) int {
	if strings.HasPrefix(line, `="`) {
		if end := strings.IndexByte(line[2:], '"') + 3; end > 2 && (end == len(line) || line[end] == r.Separator) {
			return end
		}
	}
	if length := strings.IndexByte(line, r.Separator); length >= 0 {
		return length
	}
	return len(line)
}

func (r *Rows) skipPadding(at, end int) int {
	for at < end && (r.text[at] == ' ' || r.text[at] == '\t') && r.text[at] != r.Separator {
		at++
	}
	return at
}

func (r *Rows) setCells(cells []string) {
	for i, cell := range cells {
		if wrapped(cell) {
			cells[i] = unwrap(cell)
		}
	}
	r.Cells = cells
}

func wrapped(cell string) bool {
	return len(cell) > 0 && (edges[cell[0]]&opens|edges[cell[len(cell)-1]]&closes) != 0
}

// edges marks the first and last bytes of whatever unwrap removes.
var edges = func() (table [256]uint8) {
	for b := range ' ' + 1 {
		table[b] = opens | closes
	}
	for _, b := range []byte("='\xc2\xe2\xe3\xef") {
		table[b] |= opens
	}
	for _, b := range []byte("\x80\x87\x89\x8b\xa0\xaf\xbf") {
		table[b] |= closes
	}
	return table
}()

const opens, closes = 1, 2

// Trim removes padding, which includes invisible and no-break spaces.
func Trim(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if text == "" || text[0] < 0x80 && text[len(text)-1] < 0x80 {
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool {
		return r <= ' ' || r == 0xa0 || r == 0x2007 || r == 0x2009 || r == 0x200b || r == 0x202f || r == 0x3000 || r == 0xfeff
	})
}

// unwrap removes padding, and the marks that make a spreadsheet keep a cell as
// text: ="00123" and '00123.
func unwrap(cell string) string {
	cell = Trim(cell)
	switch {
	case len(cell) < 2:
	case cell[0] == '=' && len(cell) > 2 && cell[1] == '"' && cell[len(cell)-1] == '"':
		if text := cell[2 : len(cell)-1]; strings.IndexByte(text, '"') < 0 {
			return Trim(text)
		} else if strings.Count(text, `"`) == 2*strings.Count(text, `""`) {
			return Trim(strings.ReplaceAll(text, `""`, `"`))
		}
	case cell[0] == '\'' && (needsGuard(cell[1]) || unicode.IsDigit(rune(cell[1])) && cell[len(cell)-1] != '\''):
		return cell[1:]
	}
	return cell
}

// Guard returns trimmed text in a form that no spreadsheet takes for a formula,
// and that [Rows] reads back unchanged.
func Guard(text string) string {
	if text != "" && needsGuard(text[0]) {
		return "'" + text
	}
	return text
}

func needsGuard(first byte) bool { return strings.IndexByte("=+-@'", first) >= 0 }

// mayBeDecomposed looks for the lead bytes of combining accents and of Hangul
// letters that stand apart, as macOS writes them.
func mayBeDecomposed(text string) bool {
	return strings.IndexByte(text, 0xcc) >= 0 || strings.IndexByte(text, 0xe1) >= 0
}

func (r *Rows) compose() {
	for i, cell := range r.Cells {
		if mayBeDecomposed(cell) {
			r.Cells[i] = norm.NFC.String(cell)
		}
	}
}

// Lines counts the line endings in text.
func Lines(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
