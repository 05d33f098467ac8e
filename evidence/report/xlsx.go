package report

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	sheetRows = excelize.TotalRows
	// workbookMark stands in the workbook's properties.
	workbookMark = "tieout working paper"
)

type workbook struct {
	*document
	file    *excelize.File
	styles  map[cellStyle]int
	maxRows int
	sheets  int
}

func writeWorkbook(out io.Writer, d *document, maxRows int) (err error) {
	b := &workbook{document: d, file: excelize.NewFile(), styles: map[cellStyle]int{}, maxRows: maxRows}
	defer func() { err = cmp.Or(err, b.file.Close()) }()
	b.file.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(out) // the writer on offer would hold the whole file in memory
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
		return archive
	})
	at := d.Exported.At.UTC().Format(time.RFC3339)
	if err := b.file.SetDocProps(&excelize.DocProperties{Title: d.title(), Creator: d.Exported.By, Created: at, Modified: at, Category: workbookMark, ContentStatus: string(d.State)}); err != nil {
		return err
	}
	for _, t := range d.tables() {
		if err := b.addTable(t); err != nil {
			return err
		}
	}
	return b.file.Write(out)
}

// sheet is one of the sheets that a table takes.
type sheet struct {
	*workbook
	table  table
	part   int
	name   string
	stream *excelize.StreamWriter
	rows   int
	values []any // excelize's row type
}

func (b *workbook) addTable(t table) error {
	s := &sheet{workbook: b, table: t}
	err := t.rows(s.addRow)
	if err == nil && s.stream == nil && t.empty != "" {
		s.table.columns = []column{{t.title, 110}}
		err = s.addRow(text(t.empty))
	}
	if err != nil || s.stream == nil {
		return err
	}
	return s.finish()
}

// addRow continues a row on further rows, and a table on further sheets, rather
// than lose text. Every further row repeats the first cell.
func (s *sheet) addRow(cells ...cell) error {
	first := cells[0]
	for more := true; more; {
		if s.stream == nil || s.rows == s.maxRows {
			if err := s.next(cells); err != nil {
				return err
			}
		}
		more, s.values = false, s.values[:0]
		tallest := 1
		for i := range cells {
			c, lines := cells[i], 0
			c.text, cells[i].text, lines = fit(c.text, s.table.columns[i].width)
			more = more || cells[i].text != ""
			if i == 0 && c.text == "" {
				c.text, _, lines = fit(first.text, s.table.columns[0].width)
				c.tone = faint
			}
			value, err := s.value(c)
			if err != nil {
				return err
			}
			s.values, tallest = append(s.values, value), max(tallest, lines)
		}
		if err := s.put(s.values, tallest); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheet) put(values []any, lines int) error {
	var options excelize.RowOpts
	if lines > 1 {
		options.Height = rowHeight(lines)
	}
	s.rows++
	return s.stream.SetRow("A"+strconv.Itoa(s.rows), values, options)
}

// next starts the table's next sheet, with each heading aligned as the cell below it.
func (s *sheet) next(firstRow []cell) (err error) {
	if s.stream != nil {
		if err := s.finish(); err != nil {
			return err
		}
	}
	if s.part, s.name, s.rows = s.part+1, s.table.title, 0; s.part > 1 {
		s.name = fmt.Sprintf("%s (%d)", s.name, s.part)
	}
	if s.sheets++; s.sheets == 1 {
		err = s.file.SetSheetName(s.file.GetSheetName(0), s.name)
	} else {
		_, err = s.file.NewSheet(s.name)
	}
	if err = cmp.Or(err, s.setUpPage()); err != nil {
		return err
	}
	if s.stream, err = s.file.NewStreamWriter(s.name); err != nil {
		return err
	}
	titles := make([]any, len(s.table.columns))
	for i, column := range s.table.columns {
		style, styleErr := s.style(cellStyle{role: headerRole, right: firstRow[i].kind == counted})
		titles[i] = excelize.Cell{StyleID: style, Value: column.title}
		err = errors.Join(err, styleErr, s.stream.SetColWidth(i+1, i+1, float64(column.width)))
	}
	if s.table.id == summaryTable {
		style, styleErr := s.style(cellStyle{role: titleRole})
		return errors.Join(err, styleErr, s.put([]any{excelize.Cell{StyleID: style, Value: s.title()}}, 3), s.stream.MergeCell("A1", "B1"))
	}
	panes := &excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}
	return errors.Join(err, s.stream.SetPanes(panes), s.put(titles, 2))
}

// setUpPage makes a sheet print one page wide, with the paper's state on each page.
func (s *sheet) setUpPage() error {
	const a4 = 9
	mark, _ := s.state()
	literal := strings.NewReplacer("&", "&&").Replace
	return errors.Join(
		s.file.SetSheetProps(s.name, &excelize.SheetPropsOptions{FitToPage: new(true), DefaultRowHeight: new(rowHeight(1)), CustomHeight: new(true)}),
		s.file.SetSheetView(s.name, 0, &excelize.ViewOptions{ShowGridLines: new(false)}),
		s.file.SetPageLayout(s.name, &excelize.PageLayoutOptions{Size: new(a4), Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0)}),
		s.file.SetPageMargins(s.name, &excelize.PageLayoutMarginsOptions{Left: new(0.4), Right: new(0.4), Top: new(0.75), Bottom: new(0.7), Header: new(0.35), Footer: new(0.35)}),
		s.file.SetHeaderFooter(s.name, &excelize.HeaderFooterOptions{
			OddHeader: "&L&B&A&R&B" + literal(mark.text),
			OddFooter: "&L&8 " + literal(s.title()+", "+s.period()) + "&R&8 &P / &N",
		}),
	)
}

func (s *sheet) finish() error {
	if s.table.id != summaryTable && len(s.table.columns) > 1 {
		corner, err := excelize.CoordinatesToCellName(len(s.table.columns), s.rows)
		if err = errors.Join(err, s.file.AutoFilter(s.name, "A1:"+corner, nil),
			s.file.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", RefersTo: "'" + s.name + "'!$1:$1", Scope: s.name})); err != nil {
			return err
		}
	}
	if s.table.note != "" && s.rows+2 <= s.maxRows && len(s.table.columns) > 1 {
		style, err := s.style(cellStyle{role: noteRole, tone: faint})
		s.rows++ // a blank row keeps the note out of the filter
		if err = cmp.Or(err, s.put([]any{excelize.Cell{StyleID: style, Value: s.table.note}}, 1)); err != nil {
			return err
		}
	}
	return s.stream.Flush()
}
