package workbook

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tieout/tieout/controls"
)

// walk visits a part's tokens, until visit or the part says io.EOF. Reading to
// the end checks the part's checksum.
func walk(ctx context.Context, part *zip.File, visit func(xml.Token) error) error {
	in, err := part.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	decoder, depth := xml.NewDecoder(bufio.NewReaderSize(in, 64<<10)), 0
	for count := 0; count%4096 != 0 || ctx.Err() == nil; count++ {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && (depth != 0 || count == 0) {
			return io.ErrUnexpectedEOF
		}
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		if err == nil {
			err = visit(token)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// richText gathers the text of a string, leaving out its phonetic guides.
type richText struct {
	text             []byte
	inside, phonetic bool
}

func (r *richText) visit(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		r.inside, r.phonetic = token.Name.Local == "t" || token.Name.Local == "v", r.phonetic || token.Name.Local == "rPh"
	case xml.EndElement:
		r.inside, r.phonetic = false, r.phonetic && token.Name.Local != "rPh"
	case xml.CharData:
		if r.inside && !r.phonetic {
			r.text = append(r.text, token...)
		}
	}
}

// sharedStrings are kept end to end, since a large workbook has millions.
type sharedStrings struct {
	richText
	ends []uint32
}

func (s *sharedStrings) read(ctx context.Context, part *zip.File) error {
	return walk(ctx, part, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			s.ends = append(s.ends, uint32(len(s.text)))
		}
		s.visit(token)
		return nil
	})
}

func (s *sharedStrings) at(index string) ([]byte, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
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
	kind                  string
	format                format
	formula               []byte
	inFormula, hasFormula bool
}

// Write writes a sheet as CSV, up to lastRow if that is not 0.
func (b *Book) Write(ctx context.Context, sheet Sheet, out io.Writer, lastRow int) error {
	w := &sheetWriter{Book: b, out: out, room: b.limit, lastRow: lastRow}
	if err := walk(ctx, sheet.part, w.visit); err != nil {
		return fmt.Errorf("sheet %q, row %d: %w", sheet.Name, w.row, err)
	}
	return nil
}

func (w *sheetWriter) visit(token xml.Token) error {
	w.value.visit(token)
	switch token := token.(type) {
	case xml.StartElement:
		switch token.Name.Local {
		case "row":
			return w.startRow(attribute(token, "r"))
		case "c":
			return w.startCell(token)
		case "f":
			w.inFormula, w.hasFormula = true, true
		}
	case xml.CharData:
		if w.inFormula {
			w.formula = append(w.formula, token...)
		}
	case xml.EndElement:
		switch w.inFormula = false; token.Name.Local {
		case "c":
			return w.endCell()
		case "row":
			w.line = append(w.line, '\n')
			w.room -= int64(len(w.line))
			_, err := w.out.Write(w.line)
			w.line = w.line[:0]
			return err
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

var errOrder = errors.New("its cells are out of order")

func (w *sheetWriter) startRow(number string) (err error) {
	row := w.row + 1
	if number != "" {
		if row, err = strconv.Atoi(number); err != nil || row <= w.row {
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

func (w *sheetWriter) startCell(element xml.StartElement) (err error) {
	column := w.column + 1
	if name := strings.TrimRight(attribute(element, "r"), "0123456789"); name != "" {
		if column, err = excelize.ColumnNameToNumber(name); err != nil || column <= w.column {
			return errOrder
		}
	}
	for ; w.column < column; w.column++ {
		if w.column > 0 {
			w.line = append(w.line, ',')
		}
	}
	w.kind, w.format = attribute(element, "t"), format{}
	if style, _ := strconv.Atoi(cmp.Or(attribute(element, "s"), "0")); style >= 0 && style < len(w.formats) {
		w.format = w.formats[style]
	}
	w.value.text, w.formula, w.hasFormula = w.value.text[:0], w.formula[:0], false
	return nil
}

func (w *sheetWriter) endCell() (err error) {
	text := w.value.text
	switch {
	case len(text) == 0 && bytes.HasPrefix(bytes.TrimPrefix(w.formula, []byte("=")), []byte(`"`)):
		text = append([]byte("="), bytes.TrimPrefix(w.formula, []byte("="))...) // ="00123", never calculated
	case len(text) == 0 && w.hasFormula && w.kind != "str":
		text = []byte("#VALUE!")
	case len(text) == 0:
	case w.kind == "s":
		text, err = w.strings.at(string(text))
	case w.kind == "b":
		text = strconv.AppendBool(nil, text[0] == '1')
	case w.kind == "d" && w.format.precision == controls.Day:
		text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("Z")), []byte("T00:00:00"))
	case w.kind == "d": // a cell has no zone, though some writers add a Z
		text = bytes.TrimSuffix(text, []byte("Z"))
	case w.kind == "" || w.kind == "n":
		text = []byte(w.format.spell(string(text), w.epoch))
	}
	text = bytes.ReplaceAll(text, []byte("_x000D_"), nil) // how a workbook stores the CR of a line break
	if bytes.ContainsAny(text, ",\"\r\n") {
		w.line = append(append(append(w.line, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
	} else {
		w.line = append(w.line, text...)
	}
	if int64(len(w.line)) > w.room {
		return ErrExpansion
	}
	return err
}
