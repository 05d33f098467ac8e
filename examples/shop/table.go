package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

const (
	maxCell      = 1000 // bytes, so that any row fits in a reply
	maxTitleRows = 30
)

// A table describes a CSV file. Its other columns are ignored.
type table struct {
	name string
	// columns are in the order in which a row's cells are given. Each is a
	// name, or several joined by "|".
	columns []string
	// required is how many of the first columns must exist.
	required int
}

// A row has one trimmed cell for each of its table's columns.
type row struct {
	cells     []string
	line      int
	separator rune
}

var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

// checkID refuses a long number, such as a barcode, that a spreadsheet has cut
// short. Different ids would become one.
func (r row) checkID(at int, column string) error {
	if roundedID.MatchString(r.cells[at]) {
		return fmt.Errorf("%s %q was rounded by a spreadsheet: format the column as text, and export it again from its source", column, r.cells[at])
	}
	return nil
}

// read visits the rows of a file as a spreadsheet may have saved it: with any
// usual separator, and with titles, empty rows, repeated headers and totals.
func (t table) read(text string, visit func(row) error) error {
	reader, head, err := t.findHeader(text)
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	for {
		start := reader.InputOffset()
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		if isDecoration(record) || slices.Equal(record, head.names) {
			continue
		}
		line, _ := reader.FieldPos(0)
		cells, err := head.pick(record, t.columns)
		if err == nil && hasOpenQuote(text[start:reader.InputOffset()], reader.Comma) {
			err = errors.New(`a quote is not closed, so the next rows run into this one: close it, and write a quote inside a value as ""`)
		}
		if err == nil {
			err = visit(row{cells, line, reader.Comma})
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", t.name, line, err)
		}
	}
}

// A header knows where each of a table's columns lies; -1 is nowhere.
type header struct {
	names  []string
	places []int
}

func (t table) findHeader(text string) (*csv.Reader, header, error) {
	fewestMissing := t.columns[:t.required]
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		for range maxTitleRows {
			record, err := reader.Read()
			if err != nil {
				break
			}
			h, missing, err := t.locate(record)
			if len(missing) == 0 {
				return reader, h, err
			}
			if len(missing) < len(fewestMissing) {
				fewestMissing = missing
			}
		}
	}
	return nil, header{}, fmt.Errorf("its header row lacks these columns: %s", strings.ReplaceAll(strings.Join(fewestMissing, ", "), "|", " or "))
}

func (t table) locate(record []string) (h header, missing []string, err error) {
	h.names = record
	keys := make([]string, len(record))
	for i, name := range record {
		keys[i] = squash(name)
	}
	for i, column := range t.columns {
		place := -1
		for name := range strings.SplitSeq(column, "|") {
			if place = slices.Index(keys, squash(name)); place < 0 {
				continue
			}
			if slices.Contains(keys[place+1:], keys[place]) {
				err = fmt.Errorf("it has two columns named %s: remove or rename one", name)
			}
			break
		}
		if h.places = append(h.places, place); place < 0 && i < t.required {
			missing = append(missing, column)
		}
	}
	return h, missing, err
}

// squash keeps only letters and digits, so that "Seller ID" is seller_id.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, textmatch.Fold(name))
}

// hasOpenQuote checks a row that spans lines. Stray quotes are let pass, as in
// 27" monitor, but one that opens a value would swallow later rows in silence.
func hasOpenQuote(raw string, separator rune) bool {
	if !strings.Contains(strings.Trim(raw, "\n"), "\n") {
		return false
	}
	strict := csv.NewReader(strings.NewReader(raw))
	strict.Comma, strict.TrimLeadingSpace = separator, true
	_, err := strict.Read()
	return err != nil
}

func (h header) pick(record, columns []string) ([]string, error) {
	if len(record) > len(h.names) && strings.TrimSpace(strings.Join(record[len(h.names):], "")) != "" {
		return nil, fmt.Errorf("the row has %d cells but the header has %d: put quotes around a value that holds the separator", len(record), len(h.names))
	}
	cells := make([]string, len(h.places))
	for i, place := range h.places {
		if 0 <= place && place < len(record) {
			cells[i] = strings.TrimSpace(record[place])
		}
		if len(cells[i]) > maxCell {
			return nil, fmt.Errorf("%s is longer than %d bytes: shorten it", columns[i], maxCell)
		}
	}
	return cells, nil
}

// isDecoration reports whether a row is empty, a comment or a total.
func isDecoration(record []string) bool {
	first, filled := "", 0
	for _, cell := range record {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if filled++; filled == 1 {
			first = cell
		} else if strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != '원' }) {
			return false
		}
	}
	return filled == 0 || filled == 1 && (first[0] == '#' || first[0] == '`') || slices.Contains([]string{"total", "totals", "grandtotal", "subtotal", "sum", "합계", "총계", "소계"}, squash(first))
}
