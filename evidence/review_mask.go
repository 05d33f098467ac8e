package evidence

import (
	"regexp"
	"slices"
	"strings"
)

// What people and agents write is masked before it is stored, for good. So the
// masking must not take a date, an id or an amount for part of an account.

// wholeDate is a day, with any hour that is joined to it.
var wholeDate = regexp.MustCompile(`^(?:19|20)\d\d[-.](?:0?[1-9]|1[0-2])[-.](?:0?[1-9]|[12]\d|3[01])(?:T\d\d)?$`)

// prose hides account numbers, but not in dates or the words that spare picks.
func (m masker) prose(text string, spare func(word string) bool) string {
	text = m.hideKnown(text)
	var out strings.Builder
	copied := 0
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		found := text[span[0]:span[1]]
		// A short number may be one group of an account that is written with spaces.
		distinct := len(found) >= accountDigits || letterRun.MatchString(strings.ToUpper(found))
		if wholeDate.MatchString(found) || distinct && spare(found) {
			out.WriteString(m.hideLikely(text[copied:span[0]]) + found)
			copied = span[1]
		}
	}
	return out.String() + m.hideLikely(text[copied:])
}

// maskNote hides the account numbers in what someone wrote about the period.
func (r *Run) maskNote(text string) string {
	return masker{}.prose(text, func(word string) bool {
		_, isChange, _ := r.view.Seek(word) // on an error the word is masked
		return isChange || word == r.ID
	})
}

func (d *dossier) masker() masker {
	var accounts []string
	for _, c := range d.cases {
		accounts = append(accounts, c.Accounts...)
	}
	slices.Sort(accounts)
	return newMasker(slices.Compact(accounts))
}

// mask hides the account numbers in what someone wrote about the case. The
// case's own ids and amounts stay, however many digits they have.
func (d *dossier) mask(text string) string {
	spared := map[string]bool{d.runID: true}
	for _, row := range d.rows {
		for _, part := range wordPattern.FindAllString(row.RecordID, -1) {
			spared[part] = true
		}
	}
	for _, c := range d.cases {
		spared[c.Change.RequestedBy], spared[c.Change.ChangedBy] = true, true
		for _, finding := range c.Rules {
			spared[finding.RuleID] = true
		}
		for _, approval := range c.Approvals {
			spared[approval.DecidedBy] = true
		}
		for _, evidence := range c.Evidence {
			spared[evidence.VerifiedBy] = true
		}
		for _, payment := range c.Payments {
			whole, _, _ := strings.Cut(strings.TrimPrefix(payment.Amount, "-"), ".")
			spared[whole], spared[strings.TrimPrefix(payment.Amount, "-")] = true, true
		}
		for _, signal := range c.Signals {
			for _, sum := range signal.Paid {
				spared[sum.Amount] = true
			}
		}
	}
	return d.masker().prose(text, func(word string) bool { return spared[word] })
}
