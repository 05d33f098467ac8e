package folder_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tieout/tieout/controls"
)

type sheet struct {
	name string
	rows [][]any
}

// formatted is a cell with a number format.
type formatted struct {
	value  any
	format string
}

// bookOf writes a workbook. A sheet whose name starts with "hidden" is hidden.
func bookOf(t testing.TB, sheets ...sheet) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	must(t, book.SetSheetName("Sheet1", sheets[0].name))
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		must(t, err)
		must(t, book.SetSheetVisible(s.name, !strings.HasPrefix(s.name, "hidden")))
		for y, row := range s.rows {
			for x, value := range row {
				name := fmt.Sprintf("%c%d", 'A'+x, y+1)
				f, styled := value.(formatted)
				if !styled {
					must(t, book.SetCellValue(s.name, name, value))
					continue
				}
				style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &f.format})
				must(t, errors.Join(err, book.SetCellValue(s.name, name, f.value), book.SetCellStyle(s.name, name, name, style)))
			}
		}
	}
	out, err := book.WriteToBuffer()
	must(t, err)
	return out.String()
}

// typed gives times and amounts the cells that a spreadsheet would.
func typed(g grid) (rows [][]any) {
	for _, row := range g {
		var cells []any
		for at, text := range row {
			var value any = text
			if moment, err := time.Parse(time.DateTime, text); err == nil {
				value = formatted{moment, `yyyy"년" m"월" d"일" [$-412]AM/PM h:mm:ss`}
			} else if day, err := time.Parse(time.DateOnly, text); err == nil {
				value = day
			} else if amount, err := strconv.ParseFloat(text, 64); err == nil && g[0][at] == "amount" {
				value = formatted{amount, `#,##0"원";[Red]\(#,##0\)`}
			}
			cells = append(cells, value)
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestWorkbooksReadAsTheCleanFolder(t *testing.T) {
	books, settings := files{}, ""
	var sheets []sheet
	for name, text := range clean(t) {
		table := strings.TrimSuffix(name, ".csv")
		files{name: text}.respelled(t, func(g grid) string {
			rows := append(append([][]any{{"보고서"}, {}}, typed(g)...), []any{}, []any{"합계", nil, nil, 8})
			books[table+".xlsx"] = bookOf(t, sheet{"표지", [][]any{{"대외비"}}}, sheet{"자료", rows}, sheet{"hidden copy", rows})
			sheets = append(sheets, sheet{table, rows})
			return ""
		})
		settings += fmt.Sprintf("[%s]\nfile = \"all.xlsx\"\nsheet = %[1]q\n", table)
	}
	readsAs(t, clean(t), books)
	one := files{"all.xlsx": bookOf(t, sheets...), "tieout.toml": settings}
	readsAs(t, clean(t), one)
	same(t, "vendor_changes.xlsx:4", read(t, books).Changes[0].Source.String())
	source, _ := sourceOf(t, one)
	same(t, "all.xlsx[approvals]:4", loaded(t, source).Approvals[0].Source.String())
}

// LibreOffice saved these from testdata/clean, with its own choice of cell types.
func TestFilesThatLibreOfficeSaved(t *testing.T) {
	source, _ := sourceOf(t, clean(t).with(files{"tieout.toml": "vendor_changes.file = \"vendor_changes.xlsx\"\npayments.file = \"payments.xlsx\""}).
		with(filesIn(t, filepath.Join("testdata", "libreoffice"))))
	original, _ := sourceOf(t, clean(t))
	got, want := loaded(t, source), loaded(t, original)
	same(t, changeTimes(want), changeTimes(got))
	amount := func(p controls.Payment) string { return p.Amount + " " + p.PaidAt.String() }
	same(t, each(want.Payments, amount), each(got.Payments, amount))
	// It took 00220229999 for a number, and the lost zeros leave that account in doubt.
	expected := verdicts(t, original)
	expected[1] = "C2 review pass pass pass undetermined unverified"
	same(t, expected, verdicts(t, source))
}

func logBook(t testing.TB, at, account any) string {
	return bookOf(t, sheet{"Log", [][]any{{"vendor_id", "changed_at", "new_account"}, {"V1", at, account}}})
}

func TestWorkbookCells(t *testing.T) {
	const noon = 46237.5
	for _, c := range []struct {
		at, account any
		want        string
	}{
		{formatted{46237, "yyyy-mm-dd"}, 110222333444, "2026-08-03|110222333444"},
		{formatted{noon, "yyyy-mm-dd"}, 999999999999999, "2026-08-03 12:00|999999999999999"},
		{formatted{noon, "m/d/yy h:mm"}, formatted{1234567, "000-000-0000"}, "2026-08-03 12:00|0001234567"},
		{formatted{noon, "dd/mm/yyyy hh:mm:ss"}, formatted{110222333444, "0.00E+00"}, "2026-08-03 12:00:00|110222333444"},
		{formatted{46237.586805555, "yyyy-mm-dd hh:mm:ss"}, 1234567890123450.0, "2026-08-03 14:05:00|1.234567890123450E+15"},
		{formatted{46237.99999999, "yyyy-mm-dd hh:mm:ss"}, "1234567890123456", "2026-08-04 00:00:00|1234567890123456"},
		{20260803, "00123", "2026-08-03|00123"},
		{"2026. 8. 3. 오후 2:05", "line\nbreak, \"quoted\"", "2026-08-03 14:05|line\nbreak, \"quoted\""},
	} {
		change := read(t, files{"vendor_changes.xlsx": logBook(t, c.at, c.account)}).Changes[0]
		same(t, c.want, change.ChangedAt.String()+"|"+change.NewAccount)
	}
}

// repacked rewrites one part of a workbook.
func repacked(t testing.TB, book, name string, edit func(string) string) string {
	t.Helper()
	in, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	must(t, err)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range in.File {
		if part.Name != name {
			must(t, archive.Copy(part))
			continue
		}
		from, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(from)
		must(t, err)
		to, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(to, edit(string(text)))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func TestAWorkbookThatCountsFrom1904(t *testing.T) {
	book := repacked(t, logBook(t, formatted{46237 - 1462, "yyyy-mm-dd"}, "1"), "xl/workbook.xml",
		strings.NewReplacer(`date1904="false"`, "", "<workbookPr", `<workbookPr date1904="1"`).Replace)
	same(t, []string{"2026-08-03"}, changeTimes(read(t, files{"vendor_changes.xlsx": book})))
}

func TestWorkbookRefusals(t *testing.T) {
	const first = "xl/worksheets/sheet1.xml"
	book, header := logBook(t, "2026-08-03", "1"), [][]any{{"vendor_id", "changed_at", "new_account"}}
	for want, contents := range map[string]string{
		`the sheets ["7월" "8월"] could each be the vendor_changes export: put the rows on one sheet, or add sheet = "7월"`: bookOf(t, sheet{"7월", header}, sheet{"8월", header}),
		"not a valid zip file; export it again":             book[:len(book)/2],
		"is no workbook, or is locked by document security": "<html>",
		`sheet "Log", row 2: unexpected EOF`:                repacked(t, book, first, func(text string) string { return text[:strings.LastIndex(text, "<c ")] }),
		"its cells are out of order":                        repacked(t, book, first, strings.NewReplacer(`<row r="2"`, `<row r="1"`).Replace),
		"a cell names text that the workbook lacks":         repacked(t, book, first, strings.NewReplacer("<v>1<", "<v>99<").Replace),
		"it expands past the limit of 200 times its size":   repacked(t, book, first, func(text string) string { return text + strings.Repeat(" ", 65<<20) }),
		"looks like a spreadsheet's count of days":          logBook(t, 46237, "1"),
	} {
		mentions(t, errors.New(refusal(t, files{"vendor_changes.xlsx": contents})), "vendor_changes.xlsx", want)
	}
	same(t, `vendor_changes.xlsx has no sheet "Data", only ["Log"]: correct sheet under [vendor_changes] in tieout.toml`,
		refusal(t, files{"vendor_changes.xlsx": book, "tieout.toml": `vendor_changes.sheet = "Data"`}))
}
