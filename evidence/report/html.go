package report

import (
	"bufio"
	"cmp"
	_ "embed" // the style sheet
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

//go:embed paper.css
var styleSheet string

// markup is text that is written as it is. A string reaches the page only
// through page.text, which escapes it.
type markup string

// page writes HTML by hand, as a template costs too much for a million rows.
type page struct {
	*document
	out *bufio.Writer
	// sections lists what has been written, for the contents.
	sections []table
}

func (p *page) raw(m markup)  { put(p.out, string(m)) }
func (p *page) text(s string) { put(p.out, html.EscapeString(s)) }

func (p *page) element(open markup, content string, end markup) {
	p.raw(open)
	p.text(content)
	p.raw(end)
}

func writePage(out *bufio.Writer, d *document) error {
	p := &page{document: d, out: out}
	p.head()
	for _, t := range d.tables() {
		if t.id == conclusionTable {
			break // from here on, the page goes case by case
		}
		if err := p.section(t); err != nil {
			return err
		}
	}
	if err := p.caseFiles(); err != nil {
		return err
	}
	p.element(`</main><nav aria-label="`, p.say("Contents", "목차"), `">`)
	for _, t := range p.sections {
		p.element(`<a href="#`, t.id, `">`)
		p.element("", t.title, "</a>")
	}
	p.element("</nav>\n<footer>", p.say("End of the working paper.", "조서 끝."), "</footer></body></html>\n")
	return nil
}

func (p *page) head() {
	mark, _ := p.state()
	p.element("<!doctype html>\n<html lang=\"", p.say("en", "ko"), `"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">`)
	p.element("\n<title>", p.title()+", "+p.period(), "</title>\n<style>\n")
	p.raw(markup(styleSheet))
	// These hold only our own words and dates.
	p.raw(markup(`@page { @top-right { content: "` + mark.text + `" } @bottom-left { content: "` + p.title() + ", " + p.period() + `" } }`))
	p.element("\n</style></head><body><main>\n<header><div><h1>", p.title(), "</h1>")
	p.element("<p>", p.period(), "</p></div>")
	p.cell("strong", mark)
	p.raw("</header>\n<dl class=\"counts\">")
	s := p.Summary
	for _, figure := range [][2]cell{
		{text(p.say("Changes", "전체 변경")), count(s.Total)}, {text(p.say("Valid", "유효")), count(s.Valid)}, {coded(p.document, controls.Normal), count(s.Normal)},
		{coded(p.document, controls.Review), alarm(s.Review, warning)}, {coded(p.document, controls.Error), alarm(s.Error, bad)},
	} {
		p.element("<div><dt>", figure[0].text, "</dt>")
		p.cell("dd", figure[1])
		p.raw("</div>")
	}
	p.raw("</dl>\n")
}

var (
	kindClasses = [...]markup{token: "token", digest: "digest", counted: "number", label: "label"}
	toneClasses = [...]markup{good: " good", warning: " warning", bad: " bad", faint: " faint"}
)

// longestToken is the longest id that is kept on one line.
const longestToken = 32

func (p *page) cell(tag markup, c cell) {
	switch {
	case c.kind == counted:
		c.text = grouped(c.text)
	case c.kind == token && len(c.text) > longestToken:
		c.kind = prose
	}
	p.raw("<" + tag)
	if c.kind != prose || c.tone != neutral {
		p.raw(` class="` + kindClasses[c.kind] + toneClasses[c.tone] + `"`)
	}
	p.element(">", c.text, "</"+tag+">")
}

func (p *page) heading(t table) {
	p.sections = append(p.sections, t)
	p.element(`<h2 id="`, t.id, `">`)
	p.element("", t.title, "</h2>\n")
}

func (p *page) section(t table) error {
	began := false
	err := p.table(t, func() {
		began = true
		if p.heading(t); t.note != "" {
			p.element(`<p class="note">`, t.note, "</p>")
		}
	})
	if !began && t.empty != "" {
		p.heading(t)
		p.element("<p>", t.empty, "</p>\n")
	}
	return err
}

// rowsPerTable lets a browser lay out only the part of a long list that is in view.
const rowsPerTable = 1000

// table calls begin before the first row, and writes nothing if there is none.
func (p *page) table(t table, begin func()) error {
	rows := 0
	err := t.rows(func(cells ...cell) error {
		if rows == 0 {
			begin()
			p.openTable(t, cells, `<div class="table">`)
		} else if rows%rowsPerTable == 0 {
			p.openTable(t, cells, `</tbody></table></div><div class="table more">`)
		}
		rows++
		p.raw("<tr>")
		for _, c := range cells {
			if c.kind == label {
				p.cell("th", c)
			} else {
				p.cell("td", c)
			}
		}
		_, err := p.out.WriteString("</tr>\n")
		return err
	})
	if rows > 0 {
		p.raw("</tbody></table></div>\n")
	}
	return err
}

// openTable aligns each heading as the cell below it.
func (p *page) openTable(t table, firstRow []cell, before markup) {
	p.element(before+`<table class="`, t.id, `">`)
	if len(t.columns) > 0 && t.columns[0].title != "" {
		total := 0
		for _, column := range t.columns {
			total += column.width
		}
		p.raw("<thead><tr>")
		for i, column := range t.columns {
			if p.raw("<th"); firstRow[i].kind == counted {
				p.raw(` class="number"`)
			}
			p.element(` style="width:`, strconv.Itoa(100*column.width/total), `%">`)
			p.element("", column.title, "</th>")
		}
		p.raw("</tr></thead>")
	}
	p.raw("<tbody>\n")
}

// part writes a titled table of a case file, if it has rows.
func (p *page) part(title string, t table, rows [][]cell) error {
	t.rows = each(rows, func(row []cell) []cell { return row })
	return p.table(t, func() { p.element("<h4>", title, "</h4>") })
}

// caseFiles writes each exception and reviewed case, then the reviews of cases that are gone.
func (p *page) caseFiles() error {
	shown := map[string]bool{}
	article := func(name string) {
		if p.sections[len(p.sections)-1].id != "case_file" {
			p.heading(table{id: "case_file", title: p.say("Case files", "건별 검토 내역")})
		}
		p.element("<article><h3><span>", name, "</span>")
	}
	err := p.EachCase(p.ctx, func(file *evidence.CaseFile) error {
		row := file.Row
		name, state := changeID(row.ChangeID).text, p.ReviewOf(row.ChangeID)
		reviewed := state != evidence.ReviewState{} && !shown[name]
		state.Required = row.Status != controls.Normal && !row.Synthetic
		article(name)
		p.element(`<span class="vendor">`, join(" ", row.VendorID, row.VendorName), "</span>")
		p.cell("b", coded(p.document, row.Status))
		p.cell("b", p.verdict(state))
		p.raw("</h3>")
		err := cmp.Or(p.part(p.say("Findings", "발견 사항"), table{columns: p.findingColumns()}, p.findingRows(file)),
			p.part(p.say("Evidence", "증빙 내역"), table{columns: p.recordColumns()}, p.recordRows(file)))
		if reviewed {
			shown[name], err = true, cmp.Or(err, p.review(name))
		}
		p.raw("</article>\n")
		return err
	})
	var gone []string
	for _, draft := range p.Drafts {
		gone = append(gone, draft.ChangeID)
	}
	for _, conclusion := range p.Conclusions {
		gone = append(gone, conclusion.ChangeID)
	}
	slices.Sort(gone)
	for _, name := range slices.Compact(gone) {
		if err == nil && !shown[name] {
			article(name)
			p.cell("b", coded(p.document, evidence.CaseRemoved))
			p.raw("</h3>")
			err = p.review(name)
			p.raw("</article>\n")
		}
	}
	return err
}

func (p *page) review(name string) (err error) {
	for _, draft := range about(p.Drafts, name, func(d evidence.Draft) string { return d.ChangeID }) {
		err = cmp.Or(err, p.part(p.say("AI draft", "AI 초안")+" · "+p.draftStanding(draft).text, table{id: "draft"}, p.draftParts(draft)))
	}
	var rows [][]cell
	for _, conclusion := range about(p.Conclusions, name, func(c evidence.Conclusion) string { return c.ChangeID }) {
		rows = append(rows, p.conclusionRow(conclusion))
	}
	return cmp.Or(err, p.part(p.say("Conclusion", "검토 결론"), table{columns: p.conclusionColumns()}, rows))
}

// about returns the part of a list, sorted by case, that is about one case.
func about[T any](list []T, name string, caseOf func(T) string) []T {
	from, _ := slices.BinarySearchFunc(list, name, func(item T, name string) int { return strings.Compare(caseOf(item), name) })
	to := from
	for to < len(list) && caseOf(list[to]) == name {
		to++
	}
	return list[from:to]
}
