package folder

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// isRecord tells the current row from those that a report puts around its
// records. In doubt a row is a record, so that it is reported and not dropped.
func (d *decoder) isRecord() bool {
	cells := d.rows.Cells
	if isAnchor(d.cell(d.anchor)) && d.layout.Titles == nil && !d.fieldLog {
		return true
	}
	first := slices.IndexFunc(cells, func(text string) bool { return text != "" })
	if first < 0 || d.repeatsHeader() || d.repeatsTitle(cells[first]) || isRuled(cells) || !d.holdsData(first) && d.isSummary(first) {
		return false
	}
	if d.err == nil && d.movesColumns() {
		d.err = fmt.Errorf("%s:%d: this row is a header with other columns than that on line %d: export all the rows with the same columns",
			d.file.name, d.rows.Line, d.layout.HeaderLine)
	}
	return !d.fieldLog || d.isBankField()
}

// movesColumns reports whether the row has headers in new places, as where two
// exports were pasted together. The rows below it would be misread.
func (d *decoder) movesColumns() bool {
	if text := d.cell(d.anchor); text != "" && text[0]-'0' <= 9 {
		return false
	}
	moved := 0
	for _, at := range d.telling {
		if text := d.cell(at); text != "" && text != d.layout.Header[at] && slices.Contains(d.layout.Header, text) {
			moved++
		}
	}
	return moved > 1
}

// isAnchor reports whether text looks like a time or an account: it starts with
// a digit, and ends with one or with the m of pm.
func isAnchor(text string) bool {
	return len(text) > 7 && text[0]-'0' <= 9 && (text[len(text)-1]-'0' <= 9 || text[len(text)-1]|0x20 == 'm')
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool { return text != "" })
}

// isRuled reports whether the row is a line drawn across the table, or a code fence.
func isRuled(cells []string) bool {
	drawn := false
	for _, text := range cells {
		if text != "" && (strings.IndexByte("-=_+*`", text[0]) < 0 || strings.Trim(strings.TrimSuffix(text, "csv"), "-=_+*`| ") != "") {
			return false
		}
		drawn = drawn || len(text) > 2
	}
	return drawn
}

func (d *decoder) repeatsHeader() bool {
	for i, header := range d.layout.Header {
		if !strings.EqualFold(d.cell(i), header) {
			return false
		}
	}
	return true
}

func (d *decoder) repeatsTitle(first string) bool {
	for _, title := range d.layout.Titles {
		if strings.HasPrefix(title, first[:min(len(first), 4)]) {
			return slices.Contains(d.layout.Titles, titleKey(d.rows.Cells))
		}
	}
	return false
}

// titleKey is the same for a title on every page.
func titleKey(cells []string) string {
	key := strings.Join(slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return text == "" }), " ")
	return pageNumber().ReplaceAllString(key, "${1}${2}")
}

// holdsData reports whether a cell other than the label gives a key, a person, a
// time or an account. A count does not, unless it stands where a list of vendors
// or users has its key, and nor does a sum in a row with no time.
func (d *decoder) holdsData(label int) bool {
	if key := max(d.at[schema.VendorID], d.at[schema.UserID]); !d.timed && key > label && d.cell(key) != "" && !isTally(d.cell(key)) {
		return true
	}
	sums := d.timed && (d.anchor == label || d.cell(d.anchor) == "")
	for _, at := range d.telling {
		if text := d.cell(at); at != label && text != "" && (len(text) > 6 && !sums || !isFigure(text)) && !isTally(text) {
			return true
		}
	}
	return false
}

func isFigure(text string) bool {
	var amount cell.Amount
	return text == "-" || strings.IndexByte("0123456789-(\xe2", text[0]) >= 0 && amount.Read(text)
}

// isTally reports whether text is a count, or a formula that was never calculated.
func isTally(text string) bool { return isCount(text) || cell.Lost(text) }

// isCount reports whether text is a number of rows, such as 총 30건 or 30 records.
func isCount(text string) bool {
	if text = strings.TrimLeft(strings.TrimPrefix(text, "총"), " "); text == "" || text[0]-'0' > 9 {
		return false
	}
	unit := strings.TrimLeft(text, "0123456789, ")
	return slices.ContainsFunc(countUnits, func(known string) bool { return strings.EqualFold(unit, known) })
}

var countUnits = []string{"건", "명", "개", "row", "rows", "record", "records", "items", "entries"}

var (
	pageNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(page|페이지)[ :]*\d+|\d+ *(페이지|쪽)`)
	})
	totalLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\[(<*=\- ]*(?:(?:.{1,40} )?(?:(?:grand |sub ?-?)?totals?|(?:총 *)?합 *계|소 *계|총 *계|누 *계)|계|sum|summe|gesamt|count|(?:총 *)?건 *수|총액|총합|전체)` +
			`(?: (?:rows|records|count|amount)| ?금액| ?건수)?(?:[\]>)*=\- :(]+[\d,. ]*(?:건|rows|records)?\)?)?$`)
	})
	footer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\[(<*=\- ]*(?:※|(?:page|페이지|쪽)[ :]+\d|\d+ *(?:/ *\d+ *)?(?:페이지|쪽)|(?:총 *)?[\d,]+ *(?:건|명|rows?\b|records?\b)|\d+ +-$|` +
			`end of (?:report|list|file)|(?:printed|generated|exported) (?:on|by|at)\b|(?:출력|인쇄|조회)(?:일|자)|이하 *여백|끝[\]>)*=\-. ]*$)`)
	})
)

// isSummary reports whether a row that holds no data is labelled as a page's
// footer, or as a total with only figures beside it.
func (d *decoder) isSummary(label int) bool {
	text, others := d.cell(label), d.rows.Cells[label+1:]
	if slices.ContainsFunc(others, func(other string) bool {
		return other != "" && !isFigure(other) && !isTally(other) && !new(cell.Amount).Read(other) && cell.Currency(other) == ""
	}) {
		return false
	}
	return isCount(text) || len(text) <= 200 && totalLabel().MatchString(text) || isBlank(others) && footer().MatchString(text)
}

// resemblesRecord reports whether a row is unmistakably a record.
func (d *decoder) resemblesRecord() bool {
	filled, anchored := 0, false
	for _, spec := range d.file.table.Columns {
		text := d.text(spec.Column)
		if text != "" {
			filled++
		}
		var reading cell.Reading
		switch c := spec.Column; {
		case c.IsTime() && slices.Contains(d.file.table.Required, c):
			if !reading.Read(text) {
				return false
			}
		case c.IsAccount():
			anchored = anchored || len(text) > 7 && strings.Trim(text, "0123456789- ") == "" && !reading.Read(text)
		case c == schema.Decision || c == schema.Status:
			anchored = anchored || d.dictionary(c).known[schema.FoldWord(text)] != ""
		}
	}
	return anchored && 2*filled > d.layout.matches()
}
