package controls

import (
	"strings"
	"unicode"
)

// An account of a usual form can be told in free text by its look. One that is
// short or lettered can only be looked up, so that it can be masked too.
const (
	shortestOdd, longestOdd = 5, 14 // characters; an IBAN has at least 15
	smallestUsual           = 10_000_000
)

func (a account) odd() bool {
	return a.exact() && a&kindMask == textKind || a&kindMask == digitsKind && a&^kindMask>>zerosBits < smallestUsual
}

// oddAccounts yields those of the log, the masters and the employees.
func (p *Population) oddAccounts(yield func(account) bool) {
	offer := func(a account) bool { return !a.odd() || yield(a) }
	for _, c := range p.changes.all {
		if !offer(c.old) || !offer(c.new) {
			return
		}
	}
	for _, master := range []*column[masterRow]{&p.master, &p.opening} {
		for _, m := range master.all {
			if !offer(m.account) {
				return
			}
		}
	}
	for _, a := range p.employees {
		if !offer(a) {
			return
		}
	}
}

func (p *Population) noteOddAccounts() {
	for range p.oddAccounts {
		p.totals.HasOddAccounts = true
		break
	}
}

// mentioned appends the odd accounts that texts name.
func (p *Population) mentioned(accounts []account, texts ...string) []account {
	if !p.totals.HasOddAccounts {
		return accounts
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.oddByText == nil {
		byText := map[string]account{}
		for a := range p.oddAccounts {
			if text := p.accountText(a); len(text) >= shortestOdd && len(text) <= longestOdd {
				byText[text] = a
			}
		}
		p.oddByText = byText
	}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			if a, known := p.oddByText[NormalizeAccount(word)]; known {
				accounts = append(accounts, a)
			}
		}
	}
	return accounts
}

func endsWord(character rune) bool {
	return !unicode.In(character, unicode.Latin, unicode.Nd, unicode.Pd) && character != '.'
}

// freeTexts lists where a case could name anybody's account.
func (c *Case) freeTexts() []string {
	texts := []string{c.Change.Reason, c.Vendor.Name, c.Vendor.Holder}
	for _, change := range c.Related {
		texts = append(texts, change.Reason)
	}
	for _, other := range c.Vendor.OtherAccounts {
		texts = append(texts, other.Name, other.Holder)
	}
	for _, approval := range c.Approvals {
		texts = append(texts, approval.Note)
	}
	for _, evidence := range c.Evidence {
		texts = append(texts, evidence.Location)
	}
	return texts
}
