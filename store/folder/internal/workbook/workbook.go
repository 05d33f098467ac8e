// Package workbook streams a sheet of an .xlsx file as CSV.
//
// excelize reads the workbook's structure and styles. The cells are streamed
// here, because its row iterator does not tell a number from text, which decides
// whether an account has lost digits, and ends without an error at damaged XML,
// which would drop rows in silence.
package workbook

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// The limits. A workbook may expand to whichever of the first two is larger.
const (
	minExpansion   = 64 << 20
	expansionRatio = 200
	maxExpansion   = 2 << 30
	maxPartBytes   = 32 << 20 // for the parts that are read whole
)

// ErrExpansion means that a workbook is far larger unpacked than any real one.
var ErrExpansion = errors.New("it expands past the limit of 200 times its size (at least 64 MiB, at most 2 GiB)")

// Sheet is a worksheet.
type Sheet struct {
	Name   string
	Hidden bool
	part   *zip.File
}

// Book is an open workbook.
type Book struct {
	Sheets []Sheet

	limit   int64
	epoch   time.Time
	formats []format // by style
	strings sharedStrings
}

// Open reads everything but the sheets.
func Open(ctx context.Context, file io.ReaderAt, size int64) (book *Book, err error) {
	defer func() {
		if cause := recover(); cause != nil { // excelize trusts the indexes in a file
			book, err = nil, fmt.Errorf("its structure is damaged (%v)", cause)
		}
	}()
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	b := &Book{limit: min(max(minExpansion, expansionRatio*size), maxExpansion)}
	parts, room := map[string]*zip.File{}, uint64(b.limit)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room { // the reader holds each part to this size
			return nil, ErrExpansion
		}
		room -= part.UncompressedSize64
		parts[partName(part.Name)] = part
	}
	related, sharedPart, err := relationships(parts)
	if err != nil {
		return nil, err
	}
	if err := b.readStructure(parts, related); err != nil {
		return nil, err
	}
	if sharedPart != nil {
		err = walkPart(ctx, sharedPart, &b.strings)
	}
	return b, err
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

const relationshipsPart = "xl/_rels/workbook.xml.rels"

// relationships returns the worksheets by their ids, and the shared strings.
func relationships(parts map[string]*zip.File) (sheets map[string]*zip.File, shared *zip.File, err error) {
	list := parts[relationshipsPart]
	if list == nil {
		return nil, nil, errors.New("it is not an .xlsx workbook")
	}
	in, err := list.Open()
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	var document struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.NewDecoder(io.LimitReader(in, maxPartBytes)).Decode(&document); err != nil {
		return nil, nil, err
	}
	sheets, shared = map[string]*zip.File{}, parts["xl/sharedstrings.xml"]
	for _, r := range document.Relationship {
		if !strings.HasPrefix(r.Target, "/") {
			r.Target = path.Join("xl", r.Target)
		}
		switch part := parts[partName(r.Target)]; path.Base(r.Type) {
		case "worksheet":
			if sheets[r.ID] = part; part == nil {
				return nil, nil, errors.New("a sheet is missing from it")
			}
		case "sharedStrings":
			shared = part
		}
	}
	return sheets, shared, nil
}

// readStructure hands excelize only the small parts, as it unpacks all that it gets.
func (b *Book) readStructure(parts, related map[string]*zip.File) error {
	var small bytes.Buffer
	archive := zip.NewWriter(&small)
	for _, name := range []string{"[content_types].xml", "_rels/.rels", relationshipsPart, "xl/workbook.xml", "xl/styles.xml"} {
		if part := parts[name]; part == nil {
			continue
		} else if max(part.UncompressedSize64, part.CompressedSize64) > maxPartBytes {
			return fmt.Errorf("its part %s is past the limit of 32 MiB", name)
		} else if err := archive.Copy(part); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	file, err := excelize.OpenReader(&small)
	if err != nil {
		return err
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return err
	}
	b.epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if properties.Date1904 != nil && *properties.Date1904 {
		b.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, sheet := range file.WorkBook.Sheets.Sheet {
		if part := related[sheet.ID]; part != nil { // a chart has none
			b.Sheets = append(b.Sheets, Sheet{sheet.Name, sheet.State != "" && sheet.State != "visible", part})
		}
	}
	if len(b.Sheets) == 0 {
		return errors.New("it has no worksheet")
	}
	b.formats = readFormats(file)
	return nil
}
