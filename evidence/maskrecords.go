package evidence

import (
	"slices"

	"github.com/tieout/tieout/controls"
)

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
		m.fields(&p.Faults, nil, &p.Currency, &p.Status)
	}
	for i := range c.Rules {
		c.Rules[i].Detail = m.sentence(c.Rules[i].Detail, i >= builtInRules)
	}
	for i := range c.Signals {
		c.Signals[i].Detail = m.quoted(c.Signals[i].Detail)
	}
}

const builtInRules = 4

// sentence masks an explanation. Ours hold cells only in quotes; a host's rule
// may write anything.
func (m masker) sentence(text string, byHost bool) string {
	if byHost {
		return m.text(text)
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
