package folder

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
	"github.com/tieout/tieout/store/folder/internal/split"
)

// layout is where a file's rows start, and what their cells are.
type layout struct {
	Form      form
	Separator byte
	Newline   string
	Header    []string
	// Titles are the rows above the header, which a page may repeat.
	Titles []string
	// The header is on HeaderLine. The rows start at the offset Start, on Line.
	HeaderLine, Line int
	Start            int64
	// At is each column's cell, and Clock that of its time of day, or -1.
	At, Clock [schema.Count]int
	// Currency is the one that the amount's header names.
	Currency string

	// rival is why the header is ambiguous.
	rival error
}

func (l *layout) has(c schema.Column) bool { return l.At[c] >= 0 }

func (l *layout) isFieldLog() bool { return l.has(schema.Field) && l.has(schema.NewValue) }

func (l *layout) matches() (n int) {
	for _, at := range l.At {
		if at >= 0 {
			n++
		}
	}
	return n
}

// columns names the documented columns that the records have.
func (l *layout) columns(table schema.Table) []string {
	return slices.DeleteFunc(controls.Columns(table.Name), func(name string) bool {
		spec, _ := table.Spec(name)
		if l.isFieldLog() {
			switch spec.Column {
			case schema.NewAccount, schema.NewBank:
				return false
			case schema.OldAccount:
				return !l.has(schema.OldValue)
			}
		}
		return !l.has(spec.Column)
	})
}

// findLayout takes the best row above the records that has every required column
// for the header or, failing that, the row that comes nearest.
func (f *file) findLayout(ctx context.Context) (*layout, error) {
	form, err := f.findForm()
	if err != nil {
		return nil, err
	}
	t, err := f.openText(ctx, form)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	for size := int64(16 << 10); ; size = 2 * maxRowBytes {
		head := make([]byte, min(size, t.size))
		if _, err := t.ReadAt(head, 0); err != nil && len(head) > 0 {
			return nil, f.readFailed(err)
		}
		if size < t.size {
			head = wholeLines(head)
		}
		if err := f.checkEncoding(form, head, 1); err != nil {
			return nil, err
		}
		l := f.layoutOf(form, head)
		switch {
		case size < min(t.size, maxRowBytes) && (l == nil || f.missing(l) != nil):
		case l == nil && split.Lines(string(head)) > maxTitleLines && len(bytes.TrimSpace(head)) > 0:
			return nil, fmt.Errorf("%s has no header within the limit of %d lines above it: remove the empty lines at its top", f.name, maxTitleLines)
		case l == nil && size < t.size:
			return nil, f.rowTooLong(1 + split.Lines(string(head)))
		case l == nil:
			return nil, fmt.Errorf("%s is empty: export it again, with its header row even if it has no other", f.name)
		default:
			return l, f.checkTitles(l, head)
		}
	}
}

// layoutOf returns nil if head holds no row.
func (f *file) layoutOf(form form, head []byte) (best *layout) {
	known, separators := f.knownHeaders(), ",;\t|"
	if form.Workbook {
		separators = ","
	}
	start := len(head) - len(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	for line := 1; line <= maxTitleLines+1 && start < len(head); line++ {
		next := 0
		for _, separator := range []byte(separators) {
			rows := split.Rows{Separator: separator, OneLine: form.Workbook}
			if rows.Reset(head[start:], line); !rows.Next() {
				continue
			}
			if form.Workbook {
				next = start + rows.End
			}
			if isBlank(rows.Cells) || len(rows.Cells) > maxColumns {
				continue
			}
			l := f.match(known, rows.Cells)
			if best == nil || f.isBetter(l, best) {
				l.Form, l.Separator, l.HeaderLine, l.Line, l.Start = form, separator, line, rows.NextLine, int64(start+rows.End)
				l.Newline, best = lineEnding(head[:l.Start]), l
			}
		}
		end := max(next, start+lineLength(head[start:]))
		// Search conditions such as "거래처,전체,계좌번호,전체" can pass for a header, so
		// look on for a better one until a line could be a record.
		if best != nil && f.missing(best) == nil && best.matches() > 1 && line > best.HeaderLine && bytes.ContainsAny(head[start:end], "0123456789") {
			break
		}
		start = end
	}
	return best
}

const maxColumns = 16384

func (f *file) isBetter(l, than *layout) bool {
	if whole := f.missing(l) == nil; whole != (f.missing(than) == nil) {
		return whole
	}
	return l.matches() > than.matches() || l.matches() == 0 && than.matches() == 0 && len(than.Header) == 1 && len(l.Header) > 1
}

func lineLength(text []byte) int {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return len(text)
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return end + 2
	}
	return end + 1
}

func lineEnding(text []byte) string {
	for _, ending := range []string{"\r\n", "\r"} {
		if bytes.HasSuffix(text, []byte(ending)) {
			return ending
		}
	}
	return "\n"
}

// knownHeaders gives each folded header's meanings. A column or a header that
// the settings map has no other.
func (f *file) knownHeaders() map[string][]schema.Match {
	known := f.table.Headers()
	for header, matches := range known {
		known[header] = slices.DeleteFunc(matches, func(m schema.Match) bool { return f.options.Columns[m.Column.String()] != nil })
	}
	mapped := map[string][]schema.Match{}
	for name, headers := range f.options.Columns {
		spec, _ := f.table.Spec(name)
		for i, header := range headers {
			// The exact spelling tells "Account" from "Account #".
			mapped[`"`+header] = append(mapped[`"`+header], schema.Match{Column: spec.Column, Clock: i == 1, Rank: -1})
			mapped[schema.Fold(header)] = append(mapped[schema.Fold(header)], schema.Match{Column: spec.Column, Clock: i == 1})
		}
	}
	delete(mapped, "")
	maps.Copy(known, mapped)
	return known
}

// meanings looks a header up. A remark in brackets is passed over only if it
// cannot change the meaning, as "(UTC)" or "(thousands)" would.
func meanings(known map[string][]schema.Match, header string) (matches []schema.Match, currency string) {
	if matches = slices.Concat(known[`"`+header], known[schema.Fold(header)]); len(matches) > 0 {
		return matches, ""
	}
	name, remark, found := strings.Cut(header, "(")
	if remark = strings.TrimRight(remark, ") "); !found {
		return nil, ""
	}
	currency = cell.Currency(remark)
	for _, m := range known[schema.Fold(name)] {
		if m.Column == schema.Amount && currency != "" || m.Column.IsTime() && strings.HasPrefix(schema.Fold(remark), "yyyymmdd") ||
			slices.ContainsFunc(known[schema.Fold(remark)], func(other schema.Match) bool { return other.Column == m.Column }) {
			matches = append(matches, m)
		}
	}
	return matches, currency
}

func (f *file) match(known map[string][]schema.Match, cells []string) *layout {
	l := &layout{Header: make([]string, len(cells))}
	var best, rivals [2][schema.Count]int // cells, for dates or whole values and then for clocks
	var ranks [2][schema.Count]int
	for i, header := range cells {
		l.Header[i] = strings.Clone(header)
		matches, _ := meanings(known, header)
		for _, m := range matches {
			part := 0
			if m.Clock {
				part = 1
			}
			if at := best[part][m.Column]; at == 0 || m.Rank < ranks[part][m.Column] {
				best[part][m.Column], ranks[part][m.Column], rivals[part][m.Column] = i+1, m.Rank, 0
			} else if m.Rank == ranks[part][m.Column] && at != i+1 {
				rivals[part][m.Column] = i + 1
			}
		}
	}
	for c := range schema.Count {
		if best[0][c] == 0 && f.options.Columns[c.String()] == nil { // "change time" alone holds the date too
			best[0][c], rivals[0][c], best[1][c], rivals[1][c] = best[1][c], rivals[1][c], 0, 0
		}
		l.At[c], l.Clock[c] = best[0][c]-1, best[1][c]-1
		// A bare "time" goes with a date, but not with a header that promises both.
		if l.has(c) && ranks[1][c] > 0 && (ranks[0][c] == 0 || schema.NamesMoment(cells[l.At[c]])) {
			l.Clock[c] = -1
		}
		for part := range rivals {
			// Of two headers for a remark, either will do.
			if rival := rivals[part][c]; rival != 0 && c != schema.Reason && c != schema.Note && c != schema.Location {
				first, second, fix := cells[best[part][c]-1], cells[rival-1], "rename one"
				if first != second { // the settings name a column by its header
					fix = f.setting(fmt.Sprintf("%s = %q", c, second), ".columns") + ", or " + fix
				}
				l.rival = fmt.Errorf("columns %d (%q) and %d (%q) could each be %s: %s", best[part][c], first, rival, second, c, fix)
			}
		}
	}
	if l.has(schema.Amount) {
		_, l.Currency = meanings(known, cells[l.At[schema.Amount]])
	}
	// A log that names its new account outright has a row for each change, whatever else it has.
	if !l.isFieldLog() || l.has(schema.NewAccount) && ranks[0][schema.NewAccount] <= 1 {
		for c := schema.Field; c < schema.Count; c++ {
			l.At[c] = -1
		}
	}
	return l
}

// missing returns the columns that the table cannot do without. A row's own id
// can be derived, but only where other columns show that the file is the right one.
func (f *file) missing(l *layout) (columns []schema.Column) {
	need := slices.Clone(f.table.Required)
	switch f.table.Name {
	case controls.ChangesTable:
		if !l.isFieldLog() {
			need = append(need, schema.NewAccount)
		}
	case controls.EvidenceTable:
		if !l.has(schema.Status) || !l.has(schema.VerifiedBy) {
			need = append(need, schema.EvidenceID)
		}
		fallthrough
	case controls.ApprovalsTable:
		if !l.has(schema.VendorID) || !l.has(schema.Account) {
			need = append(need, schema.ChangeID)
		}
	}
	for _, spec := range f.table.Columns {
		c, mapped := spec.Column, f.options.Columns[spec.Column.String()]
		if !l.has(c) && (slices.Contains(need, c) || len(mapped) > 0) || len(mapped) == 2 && l.Clock[c] < 0 {
			columns = append(columns, c)
		}
	}
	return columns
}

// require fails unless the layout is one whose records can be tested.
func (f *file) require(ctx context.Context, l *layout) error {
	if missing := f.missing(l); missing != nil {
		return f.missingColumns(l, missing)
	}
	if l.rival != nil {
		return fmt.Errorf("%s:%d: %w", f.name, l.HeaderLine, l.rival)
	}
	if err := f.checkScale(l); err != nil {
		return err
	}
	log := f.export.log()
	if log == nil || f == log || !l.has(schema.ChangeID) {
		return nil
	}
	logLayout, err := log.prepare(ctx)
	if err != nil || logLayout.has(schema.ChangeID) {
		return err
	}
	if !l.has(schema.VendorID) || !l.has(schema.Account) {
		return fmt.Errorf("%w; %s names changes only by their id", log.missingColumns(logLayout, []schema.Column{schema.ChangeID}), f.name)
	}
	l.At[schema.ChangeID] = -1 // no derived id could equal it
	return nil
}

func (f *file) missingColumns(l *layout, missing []schema.Column) error {
	var names []string
	for _, c := range missing {
		name := c.String()
		if mapped := f.options.Columns[name]; len(mapped) > 0 {
			name += fmt.Sprintf(" (mapped to %q)", mapped)
		} else if c == schema.ChangeID && f.table.Name != controls.ChangesTable {
			name += " (or else vendor_id and account)"
		}
		names = append(names, name)
	}
	var headers []string
	for _, header := range l.Header[:min(len(l.Header), 30)] {
		headers = append(headers, excerpt(header))
	}
	return fmt.Errorf("%s:%d: no column for %s among %q: export it, or %s", f.name, l.HeaderLine, strings.Join(names, ", "), headers,
		f.setting(missing[0].String()+` = "HEADER"`, ".columns"))
}

// excerpt cuts a cell that is too long for a message.
func excerpt(text string) string {
	const most = 120
	if len(text) <= most {
		return text
	}
	// Digits go too: the start of an account number would escape masking.
	return strings.TrimRight(strings.ToValidUTF8(text[:most], ""), "0123456789-. ") + "…"
}
