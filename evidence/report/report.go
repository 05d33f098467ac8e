// Package report writes a working paper as a workbook, a printable page, CSV or
// JSON, in the paper's language. Call [Write] inside [evidence.Service.Export].
//
// Every format holds the whole paper, however large, and keeps users' text as
// text: no cell becomes a formula and no name becomes markup.
package report

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tieout/tieout/evidence"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	XLSX Format = "xlsx"
	HTML Format = "html"
	CSV  Format = "csv"
	JSON Format = "json"
)

// FormatOf returns the format that a file name's extension asks for.
func FormatOf(name string) (Format, error) {
	switch format := Format(strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")); format {
	case XLSX, HTML, CSV, JSON:
		return format, nil
	case "htm":
		return HTML, nil
	}
	return "", fmt.Errorf("cannot tell the format of %q: end the name in .xlsx, .html, .csv or .json", name)
}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	switch f {
	case XLSX:
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	case JSON:
		return "application/json"
	}
	return "text/" + string(f) + "; charset=utf-8"
}

// Write writes the paper. If it fails, discard what was written.
//
// A large workbook passes through files in the system's temporary folder, which
// only the user can read and which are gone when Write returns.
func Write(ctx context.Context, w io.Writer, format Format, paper *evidence.WorkingPaper) (err error) {
	out, d := bufio.NewWriterSize(w, 64<<10), newDocument(ctx, paper)
	switch format {
	case XLSX:
		err = writeWorkbook(out, d, sheetRows)
	case HTML:
		err = writePage(out, d)
	case CSV:
		err = writeCSV(out, d)
	case JSON:
		err = writeJSON(out, d)
	default:
		err = fmt.Errorf("%q is no format: give xlsx, html, csv or json", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// put leaves any error to the next write or flush, which returns it too.
func put(out *bufio.Writer, text string) { _, _ = out.WriteString(text) }

// IsSpreadsheet reports whether a file is a workbook or CSV that [Write] wrote,
// and so is no export that a new paper could destroy.
func IsSpreadsheet(file io.ReaderAt, size int64) bool {
	start, mark := io.Reader(io.NewSectionReader(file, 0, int64(len(csvMark)))), csvMark
	if archive, err := zip.NewReader(file, size); err == nil {
		properties, err := archive.Open("docProps/core.xml")
		if err != nil {
			return false
		}
		defer properties.Close()
		start, mark = io.LimitReader(properties, 64<<10), workbookMark
	}
	content, err := io.ReadAll(start)
	return err == nil && bytes.Contains(content, []byte(mark))
}
