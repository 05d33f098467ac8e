package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// maxCited bounds the rows of one kind that a finding cites, and a vendor's other accounts.
	maxCited = 20
	// paymentsSummedInRow bounds the payments read for a row's reason. A case sums them all.
	paymentsSummedInRow = 100
	allPayments         = maxRows
)

// Case returns the change at a position with its records, a page of its
// payments, and every rule's and signal's explanation.
func (v *View) Case(position int, payments Window) (c *Case, err error) {
	defer recoverDamage(&err)
	row := v.rowAt(position)
	v.try(row)
	host := v.hostFindings()
	c = v.builtInCase(payments)
	c.Row, c.Rules = v.describeRow(row, v.outcomeOf(row), host), append(c.Rules, host...)
	return c, nil
}

// hostFindings tests the host's rules on the row that was tried.
func (v *View) hostFindings() []Finding {
	if len(v.hostRules) == 0 {
		return nil
	}
	findings := make([]Finding, len(v.hostRules))
	c := v.builtInCase(Window{})
	c.Row = v.describeRow(v.row, v.unpack(v.row, v.outcome()), nil)
	for i, rule := range v.hostRules {
		f := Finding{Result: NotApplicable, Detail: skippedAsMalformed.in(v.language)}
		if c.Row.Status != Error {
			f = rule.Test(c)
		}
		if _, known := resultOf(f.Result); !known {
			f.Result, f.Detail = Undetermined, fmt.Sprintf("The rule gave %q, which is no result.", f.Result)
		}
		if f.RuleID = rule.ID; len(f.SourceIDs) == 0 {
			f.SourceIDs = []string{c.Row.SourceID}
		}
		findings[i] = f
	}
	return findings
}

// builtInCase gathers the row that was tried, but for Case.Row and the host's rules.
func (v *View) builtInCase(window Window) *Case {
	c := &Case{Change: v.changeText.at(v.row), Approvals: []Approval{}, Evidence: []Evidence{}, Payments: []Payment{},
		Related: []Change{}, Signals: []Signal{}}
	accounts := []account{v.change.old, v.change.new}
	c.Vendor = v.vendorOf(c.Change.VendorID, &accounts)
	for _, row := range v.approvalsOf.of(v.change.id) {
		a, compact := v.approvalText.at(row), v.approvals.at(row)
		a.LinkedBy = compact.change.link()
		c.Approvals, accounts = append(c.Approvals, a), append(accounts, compact.account)
	}
	slices.SortStableFunc(c.Approvals, func(a, b Approval) int { return inTimeOrder(a.DecidedAt, b.DecidedAt, a.ID, b.ID) })
	for _, row := range v.evidenceOf.of(v.change.id) {
		e, compact := v.evidenceText.at(row), v.evidence.at(row)
		e.LinkedBy = compact.change.link()
		c.Evidence, accounts = append(c.Evidence, e), append(accounts, compact.account)
	}
	slices.SortStableFunc(c.Evidence, func(a, b Evidence) int { return inTimeOrder(a.VerifiedAt, b.VerifiedAt, a.ID, b.ID) })
	if v.rules[0].result != fail {
		own := v.history.payments.list(anyAccount, v.own)
		for _, e := range own {
			accounts = append(accounts, v.payments.at(e.row).account)
		}
		from, to := window.bounds(len(own))
		for _, e := range own[from:to] {
			c.Payments = append(c.Payments, v.paymentText.at(e.row))
		}
		c.PaymentCount = len(own)
		slices.SortStableFunc(c.Payments, func(a, b Payment) int { return inTimeOrder(a.PaidAt, b.PaidAt, a.ID, b.ID) })
	}
	for i := range v.rules {
		c.Rules = append(c.Rules, v.finding(i))
	}
	for i := range v.signals {
		if v.signals[i].result == fail {
			c.Signals = append(c.Signals, v.signal(i, allPayments))
		}
	}
	for _, row := range v.relatedChanges() {
		c.Related, accounts = append(c.Related, v.changeText.at(row)), append(accounts, v.changes.at(row).old, v.changes.at(row).new)
	}
	slices.SortStableFunc(c.Related, func(a, b Change) int { return inTimeOrder(a.ChangedAt, b.ChangedAt, a.ID, b.ID) })
	c.Accounts = v.accountTexts(v.mentioned(accounts, c.freeTexts()...))
	return c
}

func inTimeOrder(a, b Time, firstID, secondID string) int {
	return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(firstID, secondID))
}

func (r reference) link() Link {
	if r&byVendor != 0 {
		return ByVendorAndAccount
	}
	return ByChangeID
}

func (v *View) vendorOf(id string, accounts *[]account) Vendor {
	vendor := Vendor{VendorAccount{VendorID: id}, []VendorAccount{}}
	main, ok := v.mainMasterRow(v.change)
	if !ok {
		return vendor
	}
	vendor.VendorAccount, *accounts = v.masterText.at(main), append(*accounts, v.master.at(main).account)
	from, to := v.masterOf.bounds(v.change.vendor)
	for _, row := range v.masterOf.rows.slice(from, min(to, from+maxCited+1)) {
		if row != main && len(vendor.OtherAccounts) < maxCited {
			vendor.OtherAccounts, *accounts = append(vendor.OtherAccounts, v.masterText.at(row)), append(*accounts, v.master.at(row).account)
		}
	}
	return vendor
}

// relatedChanges are the vendor's other changes that a verdict is about, and any
// that this one takes back.
func (v *View) relatedChanges() (rows []uint32) {
	if c := v.change; v.rules[0].result != fail && c.new.exact() && c.new != c.old && !c.synthetic {
		if undone := v.history.replaced.last(c.new, always().maybeBefore(v.at).within(v.settings.RevertedDays, v.at)); undone != nil {
			rows = append(rows, undone.row)
		}
	}
	for _, decided := range slices.Concat(v.rules[:], v.signals[:]) {
		if about := decided.about; about.table == changesTable && !slices.Contains(rows, about.row) && v.changes.at(about.row).vendor == v.change.vendor {
			rows = append(rows, about.row)
		}
	}
	return rows
}

// citations collects source ids without repeats.
type citations struct {
	view *View
	ids  []string
}

func (v *View) citeChange() *citations {
	change := v.changeText.at(v.row)
	c := &citations{v, []string{change.Source.String()}}
	for _, source := range change.MoreSources {
		c.ids = append(c.ids, source.String())
	}
	return c
}

func (c *citations) add(at place) {
	if at.table == 0 {
		return
	}
	if id := c.view.cite(at).source.String(); !slices.Contains(c.ids, id) {
		c.ids = append(c.ids, id)
	}
}

func (v *View) finding(rule int) Finding {
	decided, cited := v.rules[rule], v.citeChange()
	cited.add(decided.about)
	switch id := builtInRuleIDs()[rule]; {
	case decided.why == changeIDRepeated:
		first := v.seek(v.idOf(v.row))
		for position := first; position < min(first+maxCited, int(v.order.length)) && v.changes.at(v.rowAt(position)).id == v.change.id; position++ {
			cited.add(place{changesTable, v.rowAt(position)})
		}
	case id != WellFormed:
		for i := range v.decisions {
			if b := &v.decisions[i]; (b.governs || id == ApprovedInTime) && len(cited.ids) < maxCited {
				cited.add(b.place())
			}
		}
		if listed, ok := v.mainMasterRow(v.change); ok && id == AccountMatches && decided.result != notApplicable {
			cited.add(place{vendorsTable, listed})
		}
	}
	return Finding{builtInRuleIDs()[rule], decided.result.named(), v.sentence(decided), cited.ids}
}

// signal explains a raised signal. It leaves out the sum of more than maxSummed payments.
func (v *View) signal(i, maxSummed int) Signal {
	decided, cited := v.signals[i], v.citeChange()
	cited.add(decided.about)
	s := Signal{Name: SignalNames()[i], Escalates: v.escalating&signalBit(i) != 0, Detail: v.sentence(decided)}
	switch s.Name {
	case Reverted:
		back := v.changes.at(decided.about.row).changedAt.interval()
		if between := v.paidInBetween(back); v.has(paymentsTable) && v.history.paid.count(anyAccount, between) <= maxSummed {
			var note phrase
			s.Paid, note = v.sum(v.history.paid.list(anyAccount, between), back, cited)
			s.Detail += " " + strings.ReplaceAll(note.in(v.language), "{sum}", formatMoney(s.Paid))
		}
	case ApproverUnauthorized:
		for _, a := range v.approvers[v.approvals.at(decided.about.row).by] {
			cited.add(place{usersTable, uint32(a.row)})
		}
	case FrequentChanges:
		if v.history.changes.count(anyAccount, v.recentChanges()) <= maxCited {
			for _, e := range v.history.changes.list(anyAccount, v.recentChanges()) {
				cited.add(place{changesTable, e.row})
			}
		}
	}
	s.SourceIDs = cited.ids
	return s
}

// maxAmountLength keeps arithmetic on a host's amounts cheap.
const maxAmountLength = 64

// sum adds payments by currency. One to the old account counts only if it
// certainly lies between the change and the change back.
func (v *View) sum(payments events, back interval, cited *citations) (paid []Money, note phrase) {
	sums, note := map[string]decimal.Decimal{}, nothingPaidInBetween
	for _, e := range payments {
		if v.payments.at(e.row).account == v.change.old && (e.start < v.at.end || e.end > back.start) {
			continue
		}
		if len(cited.ids) < maxCited {
			cited.add(place{paymentsTable, e.row})
		}
		payment := v.paymentText.at(e.row)
		amount, err := decimal.NewFromString(payment.Amount)
		if err != nil || len(payment.Amount) > maxAmountLength || strings.ContainsAny(payment.Amount, "eE") {
			note = paidInBetweenPartly
			continue
		}
		currency := strings.ToUpper(payment.Currency)
		if sums[currency] = sums[currency].Add(amount); note == nothingPaidInBetween {
			note = paidInBetween
		}
	}
	for currency, amount := range sums {
		paid = append(paid, Money{amount.String(), currency})
	}
	slices.SortFunc(paid, func(a, b Money) int { return cmp.Compare(a.Currency, b.Currency) })
	return paid, note
}
