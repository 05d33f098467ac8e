package workbook

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tieout/tieout/controls"
)

// walkPart reads to the end, which checks the part's checksum.
func walkPart(ctx context.Context, part *zip.File, v visitor) error {
	in, err := part.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	return walk(ctx, in, v)
}

// richText gathers the text of a string, leaving out its phonetic guides.
type richText struct {
	text             []byte
	inside, phonetic bool
}

func (r *richText) start(name, _ []byte) error {
	r.inside, r.phonetic = string(name) == "t" || string(name) == "v", r.phonetic || string(name) == "rPh"
	return nil
}

func (r *richText) close(name []byte) {
	r.inside, r.phonetic = false, r.phonetic && string(name) != "rPh"
}

func (r *richText) characters(text []byte) {
	if r.inside && !r.phonetic {
		r.text = append(r.text, text...)
	}
}

// sharedStrings are kept end to end, since a large workbook has millions.
type sharedStrings struct {
	richText
	ends []uint32
}

func (s *sharedStrings) end(name []byte) error {
	if s.close(name); string(name) == "si" {
		s.ends = append(s.ends, uint32(len(s.text)))
	}
	return nil
}

func (s *sharedStrings) at(index []byte) ([]byte, error) {
	i, err := strconv.Atoi(string(bytes.TrimSpace(index)))
	switch {
	case err != nil || i < 0 || i >= len(s.ends):
		return nil, errors.New("a cell names text that the workbook lacks")
	case i == 0:
		return s.text[:s.ends[0]], nil
	}
	return s.text[s.ends[i-1]:s.ends[i]], nil
}

// sheetWriter turns a sheet's tokens into CSV, with one row for each of the
// sheet's, empty ones included, so that rows keep their numbers.
type sheetWriter struct {
	*Book
	out         io.Writer
	room        int64
	lastRow     int
	row, column int
	line        []byte

	// The current cell.
	value                 richText
	kind                  []byte
	format                format
	formula               []byte
	inFormula, hasFormula bool
}

// Write writes a sheet as CSV, up to lastRow if that is not 0.
func (b *Book) Write(ctx context.Context, sheet Sheet, out io.Writer, lastRow int) error {
	w := &sheetWriter{Book: b, out: out, room: b.limit, lastRow: lastRow}
	if err := walkPart(ctx, sheet.part, w); err != nil {
		return fmt.Errorf("sheet %q, row %d: %w", sheet.Name, w.row, err)
	}
	return nil
}

func (w *sheetWriter) start(name, attributes []byte) error {
	switch string(name) {
	case "row":
		return w.startRow(attributes)
	case "c":
		return w.startCell(attributes)
	case "f":
		w.inFormula, w.hasFormula = true, true
	}
	return w.value.start(name, attributes)
}

func (w *sheetWriter) characters(text []byte) {
	if w.value.characters(text); w.inFormula {
		w.formula = append(w.formula, text...)
	}
}

func (w *sheetWriter) end(name []byte) error {
	w.value.close(name)
	switch w.inFormula = false; string(name) {
	case "c":
		return w.endCell()
	case "row":
		w.line = append(w.line, '\n')
		w.room -= int64(len(w.line))
		_, err := w.out.Write(w.line)
		w.line = w.line[:0]
		return err
	}
	return nil
}

// placing returns the reference, type and style that a row or a cell gives.
func placing(attributes []byte) (reference, kind, style []byte) {
	for len(attributes) > 0 {
		var name, value []byte
		switch name, value, attributes = nextAttribute(attributes); string(name) {
		case "r":
			reference = value
		case "t":
			kind = value
		case "s":
			style = value
		}
	}
	return reference, kind, style
}

var errOrder = errors.New("its cells are out of order")

func (w *sheetWriter) startRow(attributes []byte) (err error) {
	row := w.row + 1
	if number, _, _ := placing(attributes); len(number) > 0 {
		if row, err = strconv.Atoi(string(number)); err != nil || row <= w.row {
			return errOrder
		}
	}
	switch {
	case row > excelize.TotalRows:
		return excelize.ErrMaxRows
	case w.lastRow != 0 && row > w.lastRow:
		return io.EOF
	}
	w.line = append(w.line[:0], strings.Repeat("\n", row-w.row-1)...)
	w.row, w.column = row, 0
	return nil
}

func (w *sheetWriter) startCell(attributes []byte) error {
	reference, kind, style := placing(attributes)
	column := 0
	for i := 0; i < len(reference) && reference[i] > '9' && column <= excelize.MaxColumns; i++ {
		column = 26*column + int(reference[i]&0x1f) // A and a are 1
	}
	if column = cmp.Or(column, w.column+1); column <= w.column || column > excelize.MaxColumns {
		return errOrder
	}
	for ; w.column < column; w.column++ {
		if w.column > 0 {
			w.line = append(w.line, ',')
		}
	}
	w.kind, w.format = append(w.kind[:0], kind...), format{}
	index := 0
	if len(style) > 0 {
		index, _ = strconv.Atoi(string(style))
	}
	if index >= 0 && index < len(w.formats) {
		w.format = w.formats[index]
	}
	w.value.text, w.formula, w.hasFormula = w.value.text[:0], w.formula[:0], false
	return nil
}

func (w *sheetWriter) endCell() (err error) {
	text := w.value.text
	switch kind := string(w.kind); {
	case len(text) == 0 && bytes.HasPrefix(bytes.TrimPrefix(w.formula, []byte("=")), []byte(`"`)):
		text = append([]byte("="), bytes.TrimPrefix(w.formula, []byte("="))...) // ="00123", never calculated
	case len(text) == 0 && w.hasFormula && kind != "str":
		text = []byte("#VALUE!")
	case len(text) == 0:
	case kind == "s":
		text, err = w.strings.at(text)
	case kind == "b":
		text = strconv.AppendBool(nil, text[0] == '1')
	case kind == "d" && w.format.precision == controls.Day:
		text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("Z")), []byte("T00:00:00"))
	case kind == "d": // a cell has no zone, though some writers add a Z
		text = bytes.TrimSuffix(text, []byte("Z"))
	case kind == "" || kind == "n":
		text = []byte(w.format.spell(string(text), w.epoch))
	}
	if bytes.IndexByte(text, '_') >= 0 {
		text = bytes.ReplaceAll(text, []byte("_x000D_"), nil) // how a workbook stores the CR of a line break
	}
	if slices.ContainsFunc(text, func(b byte) bool { return b == ',' || b == '"' || b == '\r' || b == '\n' }) {
		w.line = append(append(append(w.line, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
	} else {
		w.line = append(w.line, text...)
	}
	if int64(len(w.line)) > w.room {
		return ErrExpansion
	}
	return err
}
