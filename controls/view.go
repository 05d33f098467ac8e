package controls

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
)

// View builds rows and cases out of a population, reading their text from the
// source. Rows have positions from 0 up to Summary().Total, in change id order.
// One goroutine uses a view, then closes it. Its methods fail with [ErrChanged]
// if the source no longer holds what was tested.
type View struct {
	trial
	language Language
	scratch  history

	changeText   cursor[Change]
	approvalText cursor[Approval]
	masterText   cursor[VendorAccount]
	openingText  cursor[VendorAccount]
	evidenceText cursor[Evidence]
	paymentText  cursor[Payment]
	userText     cursor[User]
}

// View returns a view that explains in the given language.
func (p *Population) View(language Language) *View {
	v := &View{trial: trial{Population: p}, language: language}
	e := p.export
	v.changeText.table, v.approvalText.table, v.evidenceText.table = e.Changes, e.Approvals, e.Evidence
	v.masterText.table, v.openingText.table, v.paymentText.table, v.userText.table = e.Vendors, e.Opening, e.Payments, e.Users
	return v
}

// Close releases what the view opened.
func (v *View) Close() (err error) {
	for _, c := range []io.Closer{&v.changeText, &v.approvalText, &v.masterText, &v.openingText, &v.evidenceText, &v.paymentText, &v.userText} {
		err = errors.Join(err, c.Close())
	}
	return err
}

// cursor opens its table on first use, and remembers the last record.
type cursor[R any] struct {
	table  Table[R]
	reader Reader[R]
	next   uint32 // the last record's row, plus one
	record R
}

func (c *cursor[R]) at(row uint32) R {
	var err error
	if c.reader == nil {
		if c.reader, err = c.table.Open(); err != nil {
			c.reader = nil
			panic(failedRead{err})
		}
	}
	if c.next != row+1 {
		c.next = 0
		if c.record, err = c.reader.At(int(row)); err != nil {
			panic(failedRead{err})
		}
		c.next = row + 1
	}
	return c.record
}

func (c *cursor[R]) Close() error {
	reader := c.reader
	if c.reader = nil; reader == nil {
		return nil
	}
	return reader.Close()
}

func (v *View) rowAt(position int) uint32 {
	if position < 0 || position >= int(v.order.length) {
		panic(failedRead{fmt.Errorf("there is no row %d in a population of %d", position, v.order.length)})
	}
	return *v.order.at(uint32(position))
}

func (p *Population) idOf(row uint32) string { return p.changeIDs.text(p.changes.at(row).id) }

func (p *Population) seek(changeID string) int {
	return sort.Search(int(p.order.length), func(i int) bool { return p.idOf(*p.order.at(uint32(i))) >= changeID })
}

// Seek returns the position of the first row whose id does not sort before
// changeID, and whether it has that id.
func (v *View) Seek(changeID string) (position int, found bool, err error) {
	defer recoverDamage(&err)
	position = v.seek(changeID)
	return position, position < int(v.order.length) && v.idOf(v.rowAt(position)) == changeID, nil
}

// ChangeID returns the id at a position.
func (v *View) ChangeID(position int) (id string, err error) {
	defer recoverDamage(&err)
	return v.idOf(v.rowAt(position)), nil
}

// Outcome returns the verdicts at a position, without reading the source.
func (v *View) Outcome(position int) (o Outcome, err error) {
	defer recoverDamage(&err)
	return v.outcomeOf(v.rowAt(position)), nil
}

func (v *View) outcomeOf(row uint32) Outcome {
	o := v.unpack(row, *v.outcomes.at(row))
	for i := range v.hostResults {
		o.Rules[v.hostRules[i].ID] = v.hostResults[i].at(row).named()
	}
	return o
}

func (v *View) unpack(row uint32, packed outcome) Outcome {
	o := Outcome{ChangeID: v.idOf(row), Status: packed.status(), Synthetic: packed&isSynthetic != 0,
		Rules: make(map[string]Result, builtInRules), Signals: []string{}}
	for i, id := range builtInRuleIDs() {
		o.Rules[id] = packed.result(i).named()
	}
	for i, name := range SignalNames() {
		if packed&signalBit(i) != 0 {
			o.Signals = append(o.Signals, name)
		}
	}
	return o
}

// Row returns the verdict at a position, with its reason.
func (v *View) Row(position int) (r Row, err error) {
	defer recoverDamage(&err)
	row := v.rowAt(position)
	var host []Finding
	if status := v.outcomes.at(row).status(); status != Normal {
		v.try(row)
		for i := range v.hostResults {
			if host == nil && v.needsReview(builtInRules+i, *v.hostResults[i].at(row)) {
				host = v.hostFindings()
			}
		}
	}
	return v.describeRow(row, v.outcomeOf(row), host), nil
}

// try runs the rules on a row again, to explain it.
func (v *View) try(row uint32) { v.run(row, v.historyOf(v.changes.at(row).vendor, &v.scratch)) }

// describeRow needs the row to have been tried, unless it is normal.
func (v *View) describeRow(row uint32, o Outcome, host []Finding) Row {
	change := v.changeText.at(row)
	r := Row{Outcome: o, VendorID: change.VendorID, ChangedAt: change.ChangedAt, SourceID: change.Source.String()}
	if listed, ok := v.mainMasterRow(v.changes.at(row)); ok {
		r.VendorName = v.masterText.at(listed).Name
	}
	if r.Status == Normal {
		r.Reason = allPassed.in(v.language)
		for _, result := range r.Rules {
			if result == NotTested {
				r.Reason = passedOrWaived.in(v.language)
			}
		}
		return r
	}
	var reasons []string
	for i, id := range builtInRuleIDs() {
		if v.needsReview(i, v.rules[i].result) {
			reasons = append(reasons, id+": "+v.sentence(v.rules[i]))
		}
	}
	for i, finding := range host {
		if result, _ := resultOf(finding.Result); v.needsReview(builtInRules+i, result) {
			reasons = append(reasons, finding.RuleID+": "+finding.Detail)
		}
	}
	for i, name := range SignalNames() {
		if v.signals[i].result == fail && v.escalating&signalBit(i) != 0 {
			reasons = append(reasons, name+": "+v.signal(i, paymentsSummedInRow).Detail)
		}
	}
	r.Reason = strings.Join(reasons, " ")
	return r
}

// mainMasterRow picks the vendor's row for the new account or, failing that, for
// the old one or any other.
func (v *View) mainMasterRow(c *changeRow) (uint32, bool) {
	from, to := v.masterOf.bounds(c.vendor)
	if to-from <= 1 {
		if from == to {
			return 0, false
		}
		return *v.masterOf.rows.at(from), true
	}
	master := v.historyOf(c.vendor, &v.scratch).master
	if listed := cmp.Or(master.exactly(c.new, always(), noRow), master.exactly(c.old, always(), noRow)); listed != nil {
		return listed.row, true
	}
	return v.someMasterRow(master, c.vendor), true
}

// Accounts returns the different accounts of a change and of its vendor's main
// row, with any that the vendor's name mentions. They are normalized and sorted,
// so that they can be found in the row's text.
func (v *View) Accounts(position int) (accounts []string, err error) {
	defer recoverDamage(&err)
	c := v.changes.at(v.rowAt(position))
	list := []account{c.old, c.new}
	if listed, ok := v.mainMasterRow(c); ok {
		list = v.mentioned(append(list, v.master.at(listed).account), v.masterText.at(listed).Name)
	}
	return v.accountTexts(list), nil
}

func (t *tables) accountTexts(list []account) []string {
	slices.Sort(list)
	var texts []string
	for _, a := range slices.Compact(list) {
		if a != 0 {
			texts = append(texts, t.accountText(a))
		}
	}
	slices.Sort(texts)
	return texts
}

// Unlogged returns a page of the changes to the master that nobody logged, by vendor.
func (v *View) Unlogged(window Window) (list []Unlogged, err error) {
	defer recoverDamage(&err)
	from, to := window.bounds(v.totals.Unlogged)
	list = make([]Unlogged, 0, to-from)
	for i := from; i < to; i++ {
		d := v.differences.at(uint32(i))
		entry := Unlogged{VendorID: v.vendorIDs.text(d.vendor), Kind: "added", Account: v.accountText(d.account), SourceID: v.cite(d.place).source.String()}
		if d.kind == removedUnlogged {
			entry.Kind = "removed"
		}
		if listed, ok := v.mainMasterRow(&changeRow{vendor: d.vendor, new: d.account}); ok {
			entry.VendorName = v.masterText.at(listed).Name
		} else if d.place.table == openingTable {
			entry.VendorName = v.openingText.at(d.place.row).Name
		}
		list = append(list, entry)
	}
	return list, nil
}

// Change returns the log's record at a position.
func (v *View) Change(position int) (c Change, err error) {
	defer recoverDamage(&err)
	return v.changeText.at(v.rowAt(position)), nil
}
