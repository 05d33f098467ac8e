package evidence

import (
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/controls"
)

// caseMasker knows the cases' accounts, and spares their ids and amounts, however
// many digits those have.
func caseMasker(runID string, cases ...*controls.Case) masker {
	var accounts, slipped []string
	for _, c := range cases {
		accounts, slipped = append(accounts, c.Accounts...), append(slipped, slippedAccounts(c)...)
	}
	accounts = append(accounts, slipped...)
	slices.Sort(accounts)
	m := newMasker(slices.Compact(accounts))
	m.slipped = len(slipped) > 0
	spared := sync.OnceValue(func() map[string]bool {
		words := map[string]bool{runID: true}
		for _, c := range cases {
			addOwnWords(words, c)
		}
		return words
	})
	m.spare = func(word string) bool { return spared()[word] }
	return m
}

// slippedAccounts finds accounts in the cells for people: the case's own or, in a
// faulty row, anything like one.
func slippedAccounts(c *controls.Case) (accounts []string) {
	check := func(faults []controls.Fault, person string) {
		if !hasLongNumber(person) {
			return
		}
		if account := controls.NormalizeAccount(person); len(faults) > 0 || slices.Contains(c.Accounts, account) {
			accounts = append(accounts, account)
		}
	}
	check(c.Change.Faults, c.Change.RequestedBy)
	check(c.Change.Faults, c.Change.ChangedBy)
	for _, v := range c.Approvals {
		check(v.Faults, v.DecidedBy)
	}
	for _, v := range c.Evidence {
		check(v.Faults, v.VerifiedBy)
	}
	return accounts
}

// addOwnWords passes over faulty rows, where an account may have slipped into any cell.
func addOwnWords(words map[string]bool, c *controls.Case) {
	add := func(faults []controls.Fault, cells ...string) {
		if len(faults) == 0 {
			for _, word := range wordPattern.FindAllString(strings.Join(cells, " "), -1) {
				words[word] = true
			}
		}
	}
	add(nil, c.Change.ID)
	for _, v := range append([]controls.Change{c.Change}, c.Related...) {
		add(v.Faults, v.ID, v.VendorID, v.RequestedBy, v.ChangedBy)
	}
	for _, v := range c.Approvals {
		add(v.Faults, v.ID, v.DecidedBy)
	}
	for _, v := range c.Evidence {
		add(v.Faults, v.ID, v.VerifiedBy)
	}
	for _, v := range c.Payments {
		whole, _, _ := strings.Cut(v.Amount, ".")
		add(v.Faults, v.ID, v.Amount, whole)
	}
	for _, finding := range c.Rules {
		add(nil, finding.RuleID)
	}
	for _, signal := range c.Signals {
		for _, sum := range signal.Paid {
			add(nil, sum.Amount)
		}
	}
}

// whole masks every account and every free text of a case. Record ids stay, as
// they are what people cite.
func (m masker) whole(c *controls.Case) {
	m.row(&c.Row)
	m.change(&c.Change)
	for i := range c.Related {
		m.change(&c.Related[i])
	}
	m.vendor(&c.Vendor.VendorAccount)
	for i := range c.Vendor.OtherAccounts {
		m.vendor(&c.Vendor.OtherAccounts[i])
	}
	for i := range c.Approvals {
		a := &c.Approvals[i]
		a.Account, a.Decision = m.account(a.Account), controls.Decision(m.text(string(a.Decision)))
		m.fields(&a.Faults, []*string{&a.DecidedBy}, &a.Stage, &a.Bank, &a.Note)
	}
	for i := range c.Evidence {
		e := &c.Evidence[i]
		e.Account = m.account(e.Account)
		m.fields(&e.Faults, []*string{&e.VerifiedBy}, &e.Kind, &e.Status, &e.Location)
	}
	for i := range c.Payments {
		p := &c.Payments[i]
		p.Account = m.account(p.Account)
		if len(p.Faults) > 0 && countDigits(p.Currency) > 0 { // the amount has slipped too
			p.Amount = m.text(p.Amount)
		}
		m.fields(&p.Faults, nil, &p.Currency, &p.Status)
	}
	for i := range c.Rules {
		c.Rules[i].Detail = m.sentence(c.Rules[i].Detail, i >= builtInRules)
	}
	for i := range c.Signals {
		c.Signals[i].Detail = m.sentence(c.Signals[i].Detail, false)
		for j := range c.Signals[i].Paid {
			sum := &c.Signals[i].Paid[j]
			sum.Currency = m.text(sum.Currency)
		}
	}
}

const builtInRules = 4

// sentence masks an explanation. Ours hold cells only in quotes; a host's rule
// may write anything.
func (m masker) sentence(text string, byHost bool) string {
	if byHost {
		return m.text(text)
	}
	if m.slipped {
		text = m.hideKnown(text)
	}
	return m.quoted(text)
}

func (m masker) row(row *controls.Row) {
	row.VendorName = m.text(row.VendorName)
	row.Reason = m.sentence(row.Reason, len(row.Rules) > builtInRules && row.Status == controls.Review)
	if row.Status == controls.Error {
		row.VendorID = m.text(row.VendorID) // its cells may have slipped
	}
}

func (m masker) change(c *controls.Change) {
	c.OldAccount, c.NewAccount = m.account(c.OldAccount), m.account(c.NewAccount)
	m.fields(&c.Faults, []*string{&c.RequestedBy, &c.ChangedBy, &c.VendorID}, &c.NewBank, &c.Reason, &c.Origin)
}

func (m masker) vendor(v *controls.VendorAccount) {
	v.Account = m.account(v.Account)
	m.fields(&v.Faults, nil, &v.Name, &v.Status, &v.Bank, &v.Holder)
}

// fields masks a record's faults and free texts. Its ids may be long numbers,
// so they are masked only in a faulty row, where an account may have slipped in.
func (m masker) fields(faults *[]controls.Fault, ids []*string, texts ...*string) {
	*faults = slices.Clone(*faults) // the source may still hold them
	for i := range *faults {
		texts = append(texts, &(*faults)[i].Value, &(*faults)[i].Problem)
	}
	if len(*faults) > 0 {
		texts = append(texts, ids...)
	} else if m.slipped {
		for _, id := range ids {
			*id = m.hideKnown(*id)
		}
	}
	for _, text := range texts {
		*text = m.text(*text)
	}
}

func maskSettings(settings controls.Settings) controls.Settings {
	settings.SharedAccountsAllowed = slices.Clone(settings.SharedAccountsAllowed)
	for i, account := range settings.SharedAccountsAllowed {
		settings.SharedAccountsAllowed[i] = masker{}.account(account)
	}
	return settings
}

// maskNote hides the account numbers in what someone wrote about the period.
func (r *Run) maskNote(text string) string {
	return masker{spare: func(word string) bool {
		_, isChange, _ := r.view.Seek(word) // on an error the word is masked
		return isChange || word == r.ID
	}}.text(text)
}
