package evidence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/controls"
)

const (
	shownCharacters = 4
	// In free text, a run of this many digits is taken for an account.
	accountDigits = 8
)

// MaskText hides all but the last four characters of anything in free text that
// looks like an account number. Dates, times and grouped amounts stay.
func MaskText(text string) string { return masker{}.text(text) }

// masker hides account numbers. Knowing a case's accounts, it finds them in free
// text in any spelling, and tells apart those that end alike.
type masker struct {
	// labels maps a normalized account to what is shown for it.
	labels map[string]string
	// lengths are the accounts' different lengths in characters, longest first.
	lengths []int
}

// newMasker takes different normalized accounts, sorted.
func newMasker(accounts []string) masker {
	m := masker{labels: make(map[string]string, len(accounts))}
	alike := make(map[string]int, len(accounts))
	for _, account := range accounts {
		alike[hide(account)]++
	}
	letters := map[string]int{}
	for _, account := range accounts {
		label := hide(account)
		if alike[label] > 1 {
			letters[label]++
			label += " (" + letter(letters[label]) + ")"
		}
		m.labels[account] = label
		if length := len([]rune(account)); length > shownCharacters && !slices.Contains(m.lengths, length) {
			m.lengths = append(m.lengths, length)
		}
	}
	slices.SortFunc(m.lengths, func(a, b int) int { return b - a })
	return m
}

// letter counts A to Z, then AA.
func letter(n int) string {
	if n == 0 {
		return ""
	}
	return letter((n-1)/26) + string(rune('A'+(n-1)%26))
}

func hide(normalized string) string {
	characters := []rune(normalized)
	return "****" + string(characters[max(len(characters)-shownCharacters, 0):])
}

func (m masker) account(account string) string {
	normalized := controls.NormalizeAccount(account)
	if normalized == "" {
		return ""
	}
	if label, ok := m.labels[normalized]; ok {
		return label
	}
	return hide(normalized)
}

func mayHoldAccount(text string) bool { return countDigits(text) > shownCharacters }

func countDigits(text string) (digits int) {
	for _, character := range text {
		if unicode.IsNumber(character) {
			digits++
		}
	}
	return digits
}

func (m masker) text(text string) string {
	if !mayHoldAccount(text) && len(m.lengths) == 0 {
		return text
	}
	return m.hideLikely(m.hideKnown(text))
}

// hideKnown finds the case's accounts, whatever punctuation stands inside them.
func (m masker) hideKnown(text string) string {
	if len(m.lengths) == 0 || len(text) <= shownCharacters {
		return text
	}
	// Each kept character remembers where it stands in the text and in plain.
	type place struct{ from, to, plain int }
	places, plain := make([]place, 0, 64), make([]byte, 0, 128)
	for from, character := range text {
		if !unicode.IsLetter(character) && !unicode.IsNumber(character) && character != '*' && character != '+' {
			continue
		}
		spelled := string(character)
		places = append(places, place{from, from + len(spelled), len(plain)})
		if character >= 0xFF00 || unicode.IsNumber(character) {
			spelled = norm.NFKC.String(spelled)
		}
		plain = append(plain, strings.ToUpper(spelled)...)
	}
	places = append(places, place{plain: len(plain)})
	var out strings.Builder
	copied := 0
	for i := 0; i < len(places); i++ {
		for _, length := range m.lengths {
			if i+length >= len(places) {
				continue
			}
			if label, ok := m.labels[string(plain[places[i].plain:places[i+length].plain])]; ok {
				out.WriteString(text[copied:places[i].from] + label)
				i += length - 1
				copied = places[i].to
				break
			}
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// likely matches, in this order: an IBAN; a date, with any time after it; a
// number already hidden; and a run of digits with single separators.
var likely = regexp.MustCompile(`(?i:\b[A-Z]{2}\d{2}(?: ?[A-Z]{4})?(?: ?\d{4}| ?[A-Z\d]\d{2}[A-Z\d]){2,7}(?: ?\d{1,3})?\b)` +
	`|(\b(?:(?:19|20)\d\d(?:[-./] ?[01]?\d[-./] ?[0-3]?\d|(?:0[1-9]|1[0-2])(?:[012]\d|3[01]))|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d)` +
	`(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?(?:$|[^\d-]|-\D)|\*{4}\d{4}\b)` +
	`|\pN(?:(?: ?[\p{Pd}−] ?|[\p{Zs}./_．])?\pN)*`)

func (m masker) hideLikely(text string) string {
	if countDigits(text) < accountDigits {
		return text
	}
	var out strings.Builder
	// A date is no part of the digits before it, as in "U102 2026-08-12".
	for at := spacedDate.FindStringIndex(text); at != nil; at = spacedDate.FindStringIndex(text) {
		out.WriteString(m.hideRuns(text[:at[0]+1]) + " ")
		text = text[at[0]+2:]
	}
	return out.String() + m.hideRuns(text)
}

var spacedDate = regexp.MustCompile(`\d (?:19|20)\d\d[-./](?:0?[1-9]|1[0-2])[-./](?:[12]\d|3[01]|0?[1-9])(?:$|[^\d-])`)

func (m masker) hideRuns(text string) string {
	var out strings.Builder
	copied := 0
	for _, match := range likely.FindAllStringSubmatchIndex(text, -1) {
		found := strings.NewReplacer("_", "", "/", "").Replace(controls.NormalizeAccount(text[match[0]:match[1]]))
		if harmless := match[2] >= 0; harmless || len([]rune(found)) < accountDigits || isRecordID(text[:match[0]], found) {
			continue
		}
		out.WriteString(text[copied:match[0]] + m.account(found))
		copied = match[1]
	}
	return out.String() + text[copied:]
}

var recordPrefix = regexp.MustCompile(`(?:^|[^\pL])[A-Z]{1,5}-?$`)

// isRecordID spares the short number in an id such as CHG-20260023.
func isRecordID(before, digits string) bool {
	return len(digits) <= accountDigits+1 && recordPrefix.MatchString(before[max(len(before)-8, 0):])
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// maskQuoted is for our own sentences, which put a cell's text in quotes.
func maskQuoted(text string) string { return masker{}.quoted(text) }

func (m masker) quoted(text string) string {
	if !strings.Contains(text, `"`) {
		return text
	}
	return quoted.ReplaceAllStringFunc(text, func(literal string) string {
		cell, err := strconv.Unquote(literal)
		if err != nil {
			return m.text(literal)
		}
		return strconv.Quote(m.text(cell))
	})
}
