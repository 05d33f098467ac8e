package report

import (
	"context"
	"strconv"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

// document lays a working paper out as tables, which every format but JSON prints.
type document struct {
	*evidence.WorkingPaper
	ctx context.Context // of the one Write that the document serves
	// titles holds the titles of rules and signals, by id.
	titles map[string]string
	zone   *time.Location
}

func newDocument(ctx context.Context, paper *evidence.WorkingPaper) *document {
	d := &document{paper, ctx, map[string]string{}, time.UTC}
	if zone, err := time.LoadLocation(paper.Settings.Timezone); err == nil {
		d.zone = zone
	}
	for _, list := range [][]controls.Definition{paper.Rules, paper.Signals} {
		for _, definition := range list {
			d.titles[definition.ID] = definition.Title
		}
	}
	return d
}

// tables returns the paper's parts in reading order.
func (d *document) tables() []table {
	return []table{
		d.summary(), d.unlogged(), d.addenda(), d.flagged(), d.rules(), d.signals(), d.coverage(), d.inputs(), d.settings(),
		d.draws(), d.drawn(), d.excluded(), d.grid(), d.conclusions(), d.drafts(), d.findings(), d.records(),
	}
}

// The tables that a format lays out in its own way.
const (
	summaryTable    = "summary"
	flaggedTable    = "flagged"
	gridTable       = "case"
	conclusionTable = "conclusion"
)

type table struct {
	id    string
	title string
	note  string
	// empty stands in for the rows if there are none. If it is blank too, the
	// table is left out.
	empty   string
	columns []column
	// rows calls emit with each row, which is valid until emit returns.
	rows func(emit emitter) error
}

type emitter func(cells ...cell) error

// each makes a table's rows from a list.
func each[T any](list []T, row func(T) []cell) func(emitter) error {
	return func(emit emitter) error {
		for _, item := range list {
			if err := emit(row(item)...); err != nil {
				return err
			}
		}
		return nil
	}
}

type column struct {
	title string
	width int // in characters
}

type cell struct {
	text string
	kind kind
	tone tone
}

// kind says what a cell holds.
type kind uint8

const (
	prose   kind = iota
	token        // an id, a time or an account, best kept on one line
	digest       // a hash
	counted      // a whole number of our own, in figures
	label        // the heading of a row
)

// tone colours a cell. Its text always says the same in words.
type tone uint8

const (
	neutral tone = iota
	good
	warning
	bad
	faint
)

func text(s string) cell { return cell{text: s} }
func id(s string) cell   { return cell{text: s, kind: token} }
func hash(s string) cell { return cell{text: s, kind: digest} }
func count(n int) cell   { return cell{text: strconv.Itoa(n), kind: counted} }

// alarm is a count that matters unless it is 0.
func alarm(n int, t tone) cell { return count(n).when(n > 0, t) }

func (c cell) when(condition bool, t tone) cell {
	if condition {
		c.tone = t
	}
	return c
}
