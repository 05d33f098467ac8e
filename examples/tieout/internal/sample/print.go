package sample

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const shownExclusions = 20

// table aligns lines of cells.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

// line quotes any cell that could move the cursor or break the line.
func (t table) line(cells ...string) {
	for i, cell := range cells {
		if strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			cells[i] = strconv.QuoteToGraphic(cell)
		}
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func drawnBy(d evidence.Draw) string { return cmp.Or(d.DrawnBy, "(not named)") }

func printDraws(out io.Writer, draws []evidence.Draw) error {
	t := newTable(out)
	if len(draws) == 0 {
		t.line("No sample has been drawn. Draw one with: tieout sample draw DIR --size N --seed TEXT")
		return t.Flush()
	}
	t.line("DRAW", "DRAWN AT", "BY", "METHOD", "SIZE", "POPULATION", "REVIEW", "SEED")
	for _, d := range draws {
		t.line(d.ID, d.DrawnAt.Format(time.RFC3339), drawnBy(d), strings.TrimSpace(string(d.Method)+" "+d.Currency),
			strconv.Itoa(d.Size), strconv.Itoa(d.PopulationSize), strconv.Itoa(d.ReviewCount), strconv.QuoteToGraphic(d.Seed))
	}
	return t.Flush()
}

func (d *wholeDraw) print(a *app.App, asJSON bool) error {
	if asJSON {
		return app.PrintJSON(a, d)
	}
	t := newTable(a.Out)
	d.printFacts(t)
	t.line()
	if d.Amounts == nil {
		t.line("#", "CHANGE", "STATUS", "SOURCE", "VENDOR")
	} else {
		t.line("#", "CHANGE", "STATUS", "SOURCE", "AMOUNT", "HITS", "VENDOR")
	}
	for i, row := range d.Rows {
		cells := []string{strconv.Itoa(i + 1), row.ChangeID, string(row.Status), row.SourceID}
		if d.Amounts != nil {
			cells = append(cells, row.Amount, strconv.Itoa(row.Hits))
		}
		t.line(append(cells, cmp.Or(row.VendorName, row.VendorID))...)
	}
	if len(d.Excluded) > 0 {
		t.line()
		t.line("Left out, to be tested on their own:")
	}
	for _, e := range d.Excluded[:min(len(d.Excluded), shownExclusions)] {
		t.line("", cmp.Or(e.ChangeID, evidence.BlankChangeID), e.SourceID, strings.TrimSpace(strings.ReplaceAll(e.Why, "_", " ")+" "+e.PaymentID+" "+e.Amount))
	}
	if more := len(d.Excluded) - shownExclusions; more > 0 {
		t.line(fmt.Sprintf("  and %d more, which --json lists", more))
	}
	return t.Flush()
}

func (d *wholeDraw) printFacts(t table) {
	t.line("Draw", d.ID)
	t.line("Stored", d.DrawnAt.Format(time.RFC3339)+" by "+drawnBy(d.Draw))
	t.line("Method", string(d.Method)+", seed "+strconv.QuoteToGraphic(d.Seed))
	t.line("Selected", fmt.Sprintf("%d of %d changes, %d with the status review", d.RowCount, d.PopulationSize, d.ReviewCount))
	for _, s := range d.Strata {
		t.line("Stratum "+s.Name, fmt.Sprintf("%d of %d", s.Size, s.Population))
	}
	if m := d.Amounts; m != nil {
		t.line("Amount", fmt.Sprintf("%s (currency %s), with %d hits at intervals of %s", m.Total, d.Currency, d.Size, m.Interval))
		t.line("Unpaid changes", strconv.Itoa(m.Unpaid))
		t.line("Payments left out", fmt.Sprintf("%d zero, %d negative (%s in all), %d unreadable, %d in other currencies",
			m.Zero, m.Negative, m.NegativeTotal, m.Unreadable, m.OtherCurrency))
	}
	t.line("Population hash", d.PopulationHash)
	t.line("Test run", d.RunID)
}
