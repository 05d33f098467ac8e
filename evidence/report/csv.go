package report

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

// csvRow is a row of the one table that holds the whole paper. The record "case"
// is the grid, in codes. Every other record is in words, under item and value.
type csvRow struct {
	Record     safeText    `csv:"record"`
	Item       safeText    `csv:"item"`
	Value      safeText    `csv:"value"`
	ChangeID   safeText    `csv:"change_id"`
	VendorID   safeText    `csv:"vendor_id"`
	VendorName safeText    `csv:"vendor_name"`
	ChangedAt  string      `csv:"changed_at"`
	OldAccount accountText `csv:"old_account"`
	NewAccount accountText `csv:"new_account"`
	Status     string      `csv:"status"`
	R01        string      `csv:"R-01"`
	R02        string      `csv:"R-02"`
	R03        string      `csv:"R-03"`
	R04        string      `csv:"R-04"`
	OtherRules safeText    `csv:"other_rules"`
	Signals    string      `csv:"signals"`
	Reason     safeText    `csv:"reason"`
	Conclusion string      `csv:"conclusion"`
	By         safeText    `csv:"concluded_by"`
	Stale      string      `csv:"stale"`
	SourceID   safeText    `csv:"source_id"`
}

// csvMark is how the file starts.
const csvMark = "\uFEFFrecord,item,value,change_id,"

// safeText is text that a spreadsheet must not take for a formula.
type safeText string

// MarshalCSV puts an apostrophe before a formula's sign where a cell may begin. A
// spreadsheet set to another separator begins cells at semicolons, tabs and line
// breaks too.
func (s safeText) MarshalCSV() (string, error) {
	var safe strings.Builder
	copied, start := 0, 0 // start is where a cell could begin, or -1 once it has text
	for at, character := range s {
		switch character {
		case ';', '\t', '\r', '\n':
			start = at + 1
		case ' ', '\f', '"':
		case '=', '+', '-', '@', '＝', '＋', '－', '＠':
			if start >= 0 {
				safe.WriteString(string(s[copied:start]) + "'")
				copied, start = start, -1
			}
		default:
			start = -1
		}
	}
	return safe.String() + string(s[copied:]), nil
}

// accountText is text that a spreadsheet must not take for a number either.
type accountText string

// MarshalCSV puts an apostrophe before an account that starts with a digit.
func (a accountText) MarshalCSV() (string, error) {
	if a != "" && a[0] >= '0' && a[0] <= '9' {
		a = "'" + a
	}
	return safeText(a).MarshalCSV()
}

func writeCSV(out *bufio.Writer, d *document) error {
	put(out, "\uFEFF") // without it, Excel reads UTF-8 as the local code page
	writer := gocsv.NewSafeCSVWriter(csv.NewWriter(out))
	batch := make([]csvRow, 0, 1024)
	if err := gocsv.MarshalCSV(batch, writer); err != nil {
		return err
	}
	add := func(row csvRow) (err error) {
		if batch = append(batch, row); len(batch) == cap(batch) {
			batch, err = batch[:0], gocsv.MarshalCSVWithoutHeaders(batch, writer)
		}
		return err
	}
	for _, t := range d.tables() {
		var err error
		switch t.id {
		case flaggedTable: // the grid has the reasons
		case gridTable:
			err = d.EachRow(d.ctx, func(row evidence.GridRow) error { return add(d.csvCase(row)) })
		default:
			err = d.csvTable(t, add)
		}
		if err != nil {
			return err
		}
	}
	return gocsv.MarshalCSVWithoutHeaders(batch, writer)
}

func (d *document) csvCase(row evidence.GridRow) csvRow {
	builtIn := []string{controls.WellFormed, controls.ApprovedInTime, controls.IndependentApprover, controls.AccountMatches}
	var others []string
	for _, rule := range d.Rules {
		if !slices.Contains(builtIn, rule.ID) {
			others = append(others, rule.ID+"="+string(row.Rules[rule.ID]))
		}
	}
	result := func(i int) string { return string(row.Rules[builtIn[i]]) }
	line := csvRow{Record: gridTable, ChangeID: safeText(row.ChangeID), VendorID: safeText(row.VendorID), VendorName: safeText(row.VendorName),
		ChangedAt: row.ChangedAt.String(), OldAccount: accountText(row.OldAccount), NewAccount: accountText(row.NewAccount), Status: string(row.Status),
		R01: result(0), R02: result(1), R03: result(2), R04: result(3), OtherRules: safeText(strings.Join(others, " ")),
		Signals: strings.Join(row.Signals, " "), Reason: safeText(row.Reason), SourceID: safeText(row.SourceID),
		Conclusion: string(row.Review.Conclusion), By: safeText(row.Review.By), Stale: string(row.Review.Stale)}
	if row.Synthetic {
		line.Item = controls.Synthetic
	}
	return line
}

func (d *document) csvTable(t table, add func(csvRow) error) error {
	change, empty := slices.Index(t.columns, d.changeColumn()), true
	err := t.rows(func(cells ...cell) error {
		empty = false
		row := csvRow{Record: safeText(t.id)}
		var values []string
		for i, c := range cells {
			switch {
			case i == change:
				row.ChangeID = safeText(c.text)
			case i == 0, i == 1 && change == 0:
				row.Item = safeText(c.text)
			case c.text != "":
				values = append(values, join(": ", t.columns[i].title, c.text))
			}
		}
		row.Value = safeText(strings.Join(values, " | "))
		return add(row)
	})
	if err == nil && empty && t.empty != "" {
		return add(csvRow{Record: "note", Item: safeText(t.title), Value: safeText(t.empty)})
	}
	return err
}
