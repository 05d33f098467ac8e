package evidence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/controls"
)

const (
	hidden          = "****"
	shownCharacters = 4
)

// MaskText hides all but the last four characters of anything in free text that
// looks like an account number. Dates, times and amounts stay.
func MaskText(text string) string { return masker{}.text(text) }

// masker hides account numbers. Knowing a case's accounts, it finds them in free
// text in any spelling, and tells apart those that end alike.
type masker struct {
	// labels maps a normalized account to what is shown for it.
	labels map[string]string
	// lengths are the accounts' different lengths in characters, longest first.
	lengths []int
	// spare, if set, picks the words that are known to be no accounts.
	spare func(word string) bool
	// slipped means that an account stands in an id's place, where sentences repeat it.
	slipped bool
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
		if bare := strings.TrimLeft(account, "0"); len(bare) >= namedDigits && m.labels[bare] == "" {
			m.labels[bare] = label // as a spreadsheet writes it
		}
	}
	for account := range m.labels {
		// A placeholder such as "unknown" is an ordinary word elsewhere.
		if length := len([]rune(account)); length > shownCharacters && countDigits(account) > 0 && !slices.Contains(m.lengths, length) {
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
	return hidden + string(characters[max(len(characters)-shownCharacters, 0):])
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

func mayHoldAccount(text string) bool { return countDigits(text) >= shownCharacters }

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
	text = m.hideKnown(text)
	if m.spare == nil || countDigits(text) < namedDigits {
		return m.hideLikely(text)
	}
	var out strings.Builder
	copied := 0
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		// A short number may be one group of an account that is written with spaces.
		word := strings.TrimSuffix(text[span[0]:span[1]], extension.FindString(text[span[0]:span[1]]))
		if (len(word) >= accountDigits || letterRun.MatchString(strings.ToUpper(word))) && m.spare(word) {
			out.WriteString(m.hideLikely(text[copied:span[0]]) + word)
			copied = span[0] + len(word)
		}
	}
	return out.String() + m.hideLikely(text[copied:])
}

var extension = regexp.MustCompile(`\.[a-z]{3,4}$`)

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
			from, to := places[i].from, places[i+length-1].to
			label, ok := m.labels[string(plain[places[i].plain:places[i+length].plain])]
			if ok && countDigits(text[from:to]) > 0 && (length >= accountDigits || standsAlone(text, from, to)) {
				out.WriteString(text[copied:from] + label)
				i, copied = i+length-1, to
				break
			}
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// standsAlone tells a short account from the same digits inside a date or an amount.
func standsAlone(text string, from, to int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:from])
	after, _ := utf8.DecodeRuneInString(text[to:])
	return !unicode.IsNumber(before) && !unicode.IsNumber(after) && !strings.ContainsAny(text[from:to], ",:")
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
