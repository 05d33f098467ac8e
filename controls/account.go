package controls

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// NormalizeAccount applies NFKC, upper-cases, and removes spaces, hyphens and
// dots. Leading zeros are kept.
func NormalizeAccount(account string) string {
	return strings.Map(func(character rune) rune {
		if character == '.' || character == '-' || character == '−' || unicode.IsSpace(character) ||
			character > unicode.MaxASCII && unicode.In(character, unicode.Pd, unicode.Cf) {
			return -1
		}
		return unicode.ToUpper(character)
	}, norm.NFKC.String(account))
}

// account is a normalized account number in one word: its kind, its value
// without leading zeros, and the count of those zeros. Zero is blank. Sorting
// puts accounts that differ only in zeros side by side, and vague ones last.
type account uint64

const (
	digitsKind account = (iota + 1) << 62 // the value is the number itself
	textKind                              // the value is a number in the dictionary of accounts
	vagueKind                             // likewise, but masked or in scientific notation

	kindMask  = vagueKind
	zerosBits = 5
	zerosMask = 1<<zerosBits - 1
	maxDigits = 17
)

func (a account) vague() bool     { return a >= vagueKind }
func (a account) exact() bool     { return a != 0 && a < vagueKind }
func (a account) family() account { return a &^ zerosMask }

var scientific = regexp.MustCompile(`^\s*[+-]?(\d+([.,]\d+)?[Ee][+-]\d+|\d([.,]\d+)?[Ee]\d\d?)\s*$`)

// encodeAccount enters in texts only the accounts that are more than digits.
func encodeAccount(text string, texts *interner) account {
	if a, ok := encodeDigits(text); ok {
		return a
	}
	normalized := NormalizeAccount(text)
	if a, ok := encodeDigits(normalized); ok {
		return a
	}
	rest := strings.TrimLeft(normalized, "0")
	zeros := len(normalized) - len(rest)
	if zeros > zerosMask || strings.Contains(normalized, "*") ||
		rest != "" && rest[0] <= '9' && strings.Contains(rest, "E") && scientific.MatchString(norm.NFKC.String(text)) {
		return vagueKind | account(texts.number(normalized))<<zerosBits
	}
	return textKind | account(texts.number(rest))<<zerosBits | account(zeros)
}

func encodeDigits(text string) (account, bool) {
	var value uint64
	zeros := 0
	for ; text != "" && (text[0] == '0' || isSpacer(text[0])); text = text[1:] {
		if text[0] == '0' {
			zeros++
		}
	}
	digits := len(text)
	for i := range len(text) {
		if digit := uint64(text[i]) - '0'; digit <= 9 {
			value = value*10 + digit
		} else if digits--; !isSpacer(text[i]) {
			return 0, false
		}
	}
	if digits+zeros == 0 {
		return 0, true
	}
	return digitsKind | account(value)<<zerosBits | account(zeros), digits <= maxDigits && zeros <= zerosMask
}

func isSpacer(b byte) bool { return b == '-' || b == ' ' || b == '.' }

// accountText undoes encodeAccount, up to normalization.
func (t *tables) accountText(a account) string {
	value, zeros := uint64(a&^kindMask>>zerosBits), strings.Repeat("0", int(a&zerosMask))
	switch {
	case a&kindMask > digitsKind:
		return zeros + t.accounts.text(uint32(value))
	case value == 0:
		return zeros
	}
	return zeros + strconv.FormatUint(value, 10)
}

// likeness is the result of comparing two accounts.
type likeness uint8

const (
	different likeness = iota
	unknown
	same
)

func (t *tables) compare(a, b account) likeness {
	switch {
	case a == 0 || b == 0:
		return unknown
	case a.vague() || b.vague():
		return t.compareVague(a, b)
	case a == b:
		return same
	case a.family() == b.family():
		return unknown
	}
	return different
}

func (t *tables) compareVague(a, b account) likeness {
	first, second := t.accountText(a), t.accountText(b)
	if a.vague() && !strings.Contains(first, "*") || b.vague() && !strings.Contains(second, "*") {
		return unknown // scientific notation has lost digits
	}
	left, right := []rune(first), []rune(second)
	if len(left) == len(right) {
		for i := range left {
			if left[i] != right[i] && left[i] != '*' && right[i] != '*' {
				return different
			}
		}
	}
	return unknown
}

// bank is a number in the dictionary of labels, doubled, plus one for a numeric
// code. Zero is blank.
type bank uint32

func encodeBank(text string, labels *interner) bank {
	name := NormalizeAccount(text)
	if name != "" && strings.Trim(name, "0123456789") == "" {
		return bank(labels.number("0"+strings.TrimLeft(name, "0")))<<1 | 1
	}
	return bank(labels.number(name)) << 1
}

// atBanks refines the comparison of two account numbers by their banks.
func (l likeness) atBanks(a, b bank) likeness {
	switch {
	case l != same || a == 0 || b == 0 || a == b:
		return l
	case a&b&1 == 1:
		return different
	}
	return unknown
}
