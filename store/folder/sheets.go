package folder

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/tieout/tieout/store/folder/internal/workbook"
)

func (f *file) convertWorkbook(ctx context.Context, raw io.ReaderAt, out io.Writer) error {
	book, err := workbook.Open(ctx, raw, f.Size)
	if err != nil {
		return f.badWorkbook(err)
	}
	sheet, err := f.pickSheet(ctx, book)
	if err != nil {
		return err
	}
	return f.badWorkbook(book.Write(ctx, sheet, out, 0))
}

func (f *file) badWorkbook(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the workbook %s: %w; export it again, or save it as CSV", f.name, err)
}

// pickSheet returns the sheet that the settings name, or else the one visible
// sheet that has the table's columns. To pick one of several would drop rows.
func (f *file) pickSheet(ctx context.Context, book *workbook.Book) (best workbook.Sheet, err error) {
	var names, fitting []string
	for _, sheet := range book.Sheets {
		if names = append(names, sheet.Name); sameName(sheet.Name, f.options.Sheet) {
			return sheet, nil
		}
	}
	if f.options.Sheet != "" {
		return best, fmt.Errorf("%s has no sheet %q, only %q: correct sheet under [%s] in %s", f.name, f.options.Sheet, names, f.table.Name, f.export.config.Name)
	}
	var bestLayout *layout
	best = book.Sheets[0]
	for _, sheet := range book.Sheets {
		if sheet.Hidden || len(book.Sheets) == 1 {
			continue
		}
		head, err := sheetHead(ctx, book, sheet)
		if err != nil {
			return best, f.badWorkbook(err)
		}
		l := f.layoutOf(form{Workbook: true}, head)
		if l == nil {
			continue
		}
		if f.missing(l) == nil {
			fitting = append(fitting, sheet.Name)
		}
		if bestLayout == nil || f.isBetter(l, bestLayout) {
			best, bestLayout = sheet, l
		}
	}
	if len(fitting) > 1 {
		return best, fmt.Errorf("%s: the sheets %q could each be the %s export: put the rows on one sheet, or %s",
			f.name, fitting, f.table.Name, f.setting(fmt.Sprintf("sheet = %q", fitting[0]), ""))
	}
	return best, nil
}

// sheetHead returns the rows among which a header may stand.
func sheetHead(ctx context.Context, book *workbook.Book, sheet workbook.Sheet) ([]byte, error) {
	var head bytes.Buffer
	err := book.Write(ctx, sheet, &head, maxTitleLines+1)
	return head.Bytes(), err
}
