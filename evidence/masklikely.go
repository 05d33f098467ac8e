package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// In free text, a number is taken for an account if it has this many digits.
const (
	namedDigits   = 6 // after a word such as "account"
	accountDigits = 8
	looseDigits   = 10 // in groups that stand further apart than one space
)

const (
	joiner   = `\p{Pd}\p{Cf}−ㅡー·ㆍ・./_．／`
	year     = `(?:19|20)\d\d`
	month    = `(?:0?[1-9]|1[0-2])`
	day      = `(?:[12]\d|3[01]|0?[1-9])`
	date     = `(?:` + year + `[-./]` + month + `[-./]` + day + `|` + day + `[-./]` + day + `[-./]` + year + `)`
	bareDate = year + `(?:0[1-9]|1[0-2])(?:[012]\d|3[01])`
	// ibanGroup has a digit, so that a word after an IBAN is no part of it.
	ibanGroup = `(?:\d[A-Z\d]{3}|[A-Z]\d[A-Z\d]{2}|[A-Z]{2}\d[A-Z\d]|[A-Z]{3}\d)`
)

var (
	iban = regexp.MustCompile(`(?i)\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?:(?:[ -][A-Z]{4})?[ -]` + ibanGroup + `){2,7}(?:[ -]\d[A-Z\d]{0,2})?)\b`)
	// number matches digits that hang together. Its group is those that are plainly
	// something else: hidden already, a time, a date, or an amount in thousands.
	number = regexp.MustCompile(`(\*{4}\d{4}\b|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\b|\d{1,3}(?:,\d{3})+(?:\.\d\d?)?\b|` + year + `년|` + year + `\. ` + month + `\. ` + day + `\b)` +
		`|\pN+(?:[` + joiner + `]{1,2}\pN+)*`)
	// dates is a date, even a mistyped one, a range of two, or a date in a file's path or name.
	dates = regexp.MustCompile(`^(?:` + year + `[-./][01]\d[-./][0-3]\d|` + date + `(?:[-–_/]` + date + `|/\d{1,4})?|` + bareDate + `_[012]\d[0-5]\d(?:[0-5]\d)?)$`)
	// dated is a bare date, or a serial number that starts with its year.
	dated    = regexp.MustCompile(`^(?:` + bareDate + `$|` + year + `[-/])`)
	gap      = regexp.MustCompile(`^[\s\p{Zs}` + joiner + `]{1,4}$`)
	tightGap = regexp.MustCompile(`^(?:\p{Zs}| ?[\p{Pd}−] ?)$`)

	idPrefix     = regexp.MustCompile(`(?:^|[^\pL])[A-Z]{1,5}-?$`)
	surePrefix   = regexp.MustCompile(`\b(?:[A-Z]|[A-Z]{1,5}-)$`)
	accountWord  = regexp.MustCompile(`(?i:account|acct|a/c|계좌|통장)(?i:\s*(?:번호|number|no))?(?:[은는가를:.#=(\s]|is|was)*[A-Z]{0,4}$`)
	roundAmount  = regexp.MustCompile(`^(?:[1-9]\d*(?:000|\.\d\d)|\d{1,3}(?: \d{3})* 000)$`)
	currencySign = regexp.MustCompile(`(?:\p{Sc}|\b(?:KRW|USD|EUR|JPY|GBP|CNY)) ?$`)
	currencyUnit = regexp.MustCompile(`^ ?(?:원|(?:won|KRW|USD|EUR|JPY|GBP|CNY)\b)`)
)

// hideLikely hides what looks like an account, for lack of a list of them all.
func (m masker) hideLikely(text string) string {
	if digits := countDigits(text); digits < namedDigits || digits < accountDigits && !namesAccount(text) {
		return text
	}
	text = iban.ReplaceAllStringFunc(text, func(found string) string {
		if countDigits(found) < looseDigits {
			return found
		}
		return m.account(found)
	})
	var out strings.Builder
	copied := 0
	for _, run := range numberRuns(text) {
		if run.isAccount(text) {
			out.WriteString(text[copied:run.from] + m.account(onlyDigits(text[run.from:run.to])))
			copied = run.to
		}
	}
	return out.String() + text[copied:]
}

// namesAccount is a quick test of whether accountWord can match.
func namesAccount(text string) bool {
	return slices.ContainsFunc([]string{"cc", "CC", "/c", "/C", "계좌", "통장"}, func(word string) bool { return strings.Contains(text, word) })
}

// hasLongNumber is a quick test for a word of looseDigits digits and any hyphens.
func hasLongNumber(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ' ' || c == '(' }) {
		if number := word[:len(word)-len(strings.TrimLeft(word, "0123456789-"))]; len(number)-strings.Count(number, "-") >= looseDigits {
			return true
		}
	}
	return false
}

func onlyDigits(text string) string {
	return strings.Join(strings.FieldsFunc(norm.NFKC.String(text), func(c rune) bool { return !unicode.IsNumber(c) }), "")
}

// numberRun is a stretch of text that holds only digits and separators.
type numberRun struct {
	from, to int
	loose    bool
	whole    bool // it is one long number, and takes in no neighbour
}

// numberRuns joins the numbers that stand side by side. A date, a time, an id
// or an amount is no part of its neighbours, as in "U102 2026-08-12".
func numberRuns(text string) (runs []numberRun) {
	for _, match := range number.FindAllStringSubmatchIndex(text, -1) {
		from, to := match[0], match[1]
		if match[2] >= 0 || dates.MatchString(text[from:to]) || isShortID(text, from, to) {
			continue
		}
		whole := countDigits(text[from:to]) >= looseDigits
		if len(runs) > 0 && !whole && !runs[len(runs)-1].whole {
			last := &runs[len(runs)-1]
			if between := text[last.to:from]; gap.MatchString(between) {
				last.to, last.loose = to, last.loose || !tightGap.MatchString(between)
				continue
			}
		}
		runs = append(runs, numberRun{from: from, to: to, whole: whole})
	}
	return runs
}

// ending is as much of the text before a number as can say what the number is.
func ending(before string) string { return before[max(len(before)-32, 0):] }

// isShortID spares the number in U102 or CHG-2608-023.
func isShortID(text string, from, to int) bool {
	return countDigits(text[from:to]) < accountDigits && surePrefix.MatchString(ending(text[:from]))
}

func (r numberRun) isAccount(text string) bool {
	found, before := text[r.from:r.to], ending(text[:r.from])
	switch digits := countDigits(found); {
	case digits < namedDigits:
		return false
	case accountWord.MatchString(before):
		return true
	case roundAmount.MatchString(found) && (currencySign.MatchString(before) || currencyUnit.MatchString(text[r.to:])):
		return false
	case digits >= looseDigits:
		return true
	default: // it may be a date, or the short number in an id such as CHG-20260023
		return digits >= accountDigits && !r.loose && !dated.MatchString(found) && !idPrefix.MatchString(before)
	}
}
