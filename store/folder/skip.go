package folder

import (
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
	if d.anchor < len(cells) && len(cells) >= d.needed {
		if text := cells[d.anchor]; len(text) > 7 && text[0]-'0' <= 9 && text[len(text)-1]-'0' <= 9 && d.titles == nil && !d.fieldLog {
			return true
		}
	}
	first := slices.IndexFunc(cells, func(text string) bool { return text != "" })
	switch {
	case first < 0 || d.repeatsHeader() || isRuled(cells):
		return false
	case d.holdsData(first):
		return !d.fieldLog || d.isBankField()
	}
	return !d.titles[titleKey(cells)] && !d.isSummary(first)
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

// titleKey is the same for a title on every page, whatever its numbers.
func titleKey(cells []string) string {
	key := strings.Join(slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return text == "" }), " ")
	if !strings.Contains(key, " ") && strings.ContainsAny(key, "0123456789") {
		return strings.Clone(key) // it could be an id
	}
	return strings.Clone(strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, key))
}

// holdsData reports whether the row has two of the things that only records have:
// a key, a person, a time or an account. The cell that may be a label is left out.
func (d *decoder) holdsData(label int) bool {
	found := 0
	for _, at := range d.telling {
		if at != label && len(d.cell(at)) > 1 {
			if found++; found == 2 {
				return d.titles == nil || d.anchorHasDigits() || !d.titles[titleKey(d.rows.Cells)]
			}
		}
	}
	return false
}

func (d *decoder) anchorHasDigits() bool {
	text := d.cell(d.anchor)
	return len(text) > 5 && text[0]-'0' <= 9 && len(d.rows.Cells) >= d.needed && d.cell(d.telling[0]) != "" && d.telling[0] != d.anchor
}

var (
	totalLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\[(<*=\- ]*(?:(?:.{1,40} )?(?:(?:grand |sub ?-?)?totals?|(?:총 *)?합 *계|소 *계|총 *계|누 *계)|계|sum|summe|gesamt|count|(?:총 *)?건 *수|총액|총합|전체)` +
			`(?: (?:rows|records|count|amount)| ?금액| ?건수)?(?:[\]>)*=\- :(]+[\d,. ]*(?:건|rows|records)?\)?)?$`)
	})
	footer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\[(<*=\- ]*(?:※|(?:page|페이지|쪽) *:? *\d|\d+ *(?:/ *\d+ *)?(?:페이지|쪽)|(?:총 *)?[\d,]+ *(?:건|명|rows?\b|records?\b)|\d+ +-$|` +
			`end of (?:report|list|file)|(?:printed|generated|exported) (?:on|by|at)\b|(?:출력|인쇄|조회)(?:일|자)|이하 *여백|끝[\]>)*=\-. ]*$)`)
	})
)

// isSummary reports whether the row is a total or a page's footer: a label that
// says so, and beside it nothing that names a vendor, a person, a time or an account.
func (d *decoder) isSummary(label int) bool {
	text := d.cell(label)
	if len(text) > 200 {
		return false
	}
	if footer().MatchString(text) {
		return true
	}
	for i := label + 1; i < len(d.rows.Cells); i++ {
		other := d.cell(i)
		var amount cell.Amount
		number := amount.Read(strings.TrimSuffix(other, "건"))
		if slices.Contains(d.telling, i) && (len(other) > 6 || !number) && len(other) > 1 ||
			other != "" && other != "-" && !number && cell.Currency(other) == "" {
			return false
		}
	}
	return totalLabel().MatchString(text)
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
