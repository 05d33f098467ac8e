// Package schema knows what exports call their files, columns and values.
package schema

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Column is a column of any table.
type Column uint8

// The columns. Those from Field on belong to a field-level change log.
const (
	ChangeID Column = iota
	ApprovalID
	EvidenceID
	PaymentID
	VendorID
	UserID
	RequestedBy
	ChangedBy
	DecidedBy
	VerifiedBy
	RequestedAt
	ChangedAt
	DecidedAt
	VerifiedAt
	PaidAt
	ValidFrom
	ValidTo
	OldAccount
	NewAccount
	Account
	NewBank
	Bank
	Reason
	Origin
	Stage
	Decision
	Note
	VendorName
	Status
	Holder
	Kind
	Location
	Amount
	Currency
	UserName
	Department
	Permissions
	Field
	OldValue
	NewValue
	Entity
	Subrecord
	// Count is the number of columns.
	Count
)

var names = [Count]string{
	"change_id", "approval_id", "evidence_id", "payment_id", "vendor_id", "user_id",
	"requested_by", "changed_by", "decided_by", "verified_by",
	"requested_at", "changed_at", "decided_at", "verified_at", "paid_at", "valid_from", "valid_to",
	"old_account", "new_account", "account", "new_bank", "bank", "reason", "origin", "stage", "decision", "note",
	"vendor_name", "status", "account_holder", "kind", "location", "amount", "currency", "user_name", "department",
	"permissions", "field", "old_value", "new_value", "table", "subrecord",
}

func (c Column) String() string { return names[c] }

// IsTime reports whether the column holds times.
func (c Column) IsTime() bool { return c >= RequestedAt && c <= ValidTo }

// IsKey reports whether the column names a record, a vendor or a person.
func (c Column) IsKey() bool { return c <= VerifiedBy }

// IsPerson reports whether the column names who acted.
func (c Column) IsPerson() bool { return c >= RequestedBy && c <= VerifiedBy }

// IsAccount reports whether the column holds account numbers.
func (c Column) IsAccount() bool { return c >= OldAccount && c <= Account }

// Table describes one export.
type Table struct {
	Name    string
	Columns []Spec
	// Required must exist whatever else does.
	Required []Column
	files    string
}

// Spec describes a column of one table. Its lists are folded words, with spaces
// between equals and "|" before those that give way to the earlier ones. Braces
// hold alternatives, as in a shell.
type Spec struct {
	Column  Column
	headers string
	// clocks head a column that holds only the time of day.
	clocks string
	values []meaning
}

// Spec returns the column that has the given name.
func (t Table) Spec(name string) (Spec, bool) {
	i := slices.IndexFunc(t.Columns, func(s Spec) bool { return s.Column.String() == name })
	if i < 0 {
		return Spec{}, false
	}
	return t.Columns[i], true
}

// NamesFile reports whether a file's name, without its extension, is the table's
// own or another usual one for it.
func (t Table) NamesFile(stem string) bool {
	stem = Fold(stem)
	return stem == Fold(t.Name) || slices.Contains(strings.Fields(t.files), stem)
}

// Match is one meaning of a header. The lowest rank wins.
type Match struct {
	Column Column
	Clock  bool
	Rank   int
}

// Headers returns the meanings of every folded header that the table knows.
func (t Table) Headers() map[string][]Match {
	known := map[string][]Match{}
	for _, spec := range t.Columns {
		add := func(list string, clock bool) {
			for rank, tier := range strings.Split(list, "|") {
				for _, word := range expand(tier) {
					known[word] = append(known[word], Match{spec.Column, clock, rank})
				}
			}
		}
		add(Fold(spec.Column.String())+"|"+spec.headers, false)
		add(spec.clocks, true)
	}
	return known
}

// expand returns the words of a list, with every choice from their braces.
func expand(list string) (words []string) {
	for word := range strings.FieldsSeq(list) {
		words = appendChoices(words, "", word)
	}
	return words
}

func appendChoices(words []string, start, pattern string) []string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return append(words, start+before)
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		words = appendChoices(words, start+before+choice, after)
	}
	return words
}

// NamesMoment reports whether a header says that its cells have a time of day.
func NamesMoment(header string) bool {
	header = Fold(header)
	return strings.Contains(header, "time") || strings.Contains(header, "일시")
}

// Fold keeps only the letters and digits of a name, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// FoldWord is gentler than Fold, since "approved?" is not "approved".
func FoldWord(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(word))
}
