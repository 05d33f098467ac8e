// Package textmatch finds words in text as people type them, in Korean as well
// as English, and ranks what it finds by BM25.
//
// Letter case, character width and Latin accents are ignored, as are English
// plurals and the endings of longer verbs. Korean, Chinese and Japanese attach
// words to each other, so they are matched by characters and pairs of them:
// 우유 finds 서울우유, 환불 finds 환불은, and 서울우유 finds 서울 우유.
package textmatch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns text trimmed, in NFKC and without letter case, for comparing.
func Fold(text string) string {
	text = strings.TrimSpace(text)
	for _, r := range text {
		if r >= utf8.RuneSelf && !isSyllable(r) {
			return cases.Fold().String(norm.NFKC.String(text))
		}
	}
	return strings.ToLower(text) // the same result for most text, and much faster
}

func isSyllable(r rune) bool { return '가' <= r && r <= '힣' }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

type script uint8

const (
	separator script = iota
	digits
	spaced   // words stand between spaces
	attached // words may touch each other
)

func scriptOf(r rune) script {
	switch {
	case isSyllable(r):
		return attached
	case unicode.IsDigit(r):
		return digits
	case r >= 'ก' && (r == 'ー' || unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)):
		return attached
	case unicode.IsLetter(r), r >= utf8.RuneSelf && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return spaced
	}
	return separator
}

// runs cuts text into stretches of one script, so that 500ml is 500 ml. A
// number keeps its decimal point and its thousands separators.
func runs(text string, visit func(run string, kind script)) {
	text = Fold(text)
	start, current := 0, separator
	for at, r := range text {
		kind := scriptOf(r)
		if current == digits && continuesNumber(text[at:]) {
			kind = digits
		}
		if kind != current {
			if at > start {
				visit(text[start:at], current)
			}
			start, current = at, kind
		}
	}
	if start < len(text) {
		visit(text[start:], current)
	}
}

func continuesNumber(rest string) bool {
	if rest[0] != '.' && rest[0] != ',' {
		return false
	}
	following := len(rest[1:]) - len(strings.TrimLeft(rest[1:], "0123456789"))
	return following == 3 || following > 0 && rest[0] == '.'
}

// wordTerm returns the term for a run of digits or spaced letters.
func wordTerm(run string, kind script) term {
	if kind == digits {
		return hashed(strings.ReplaceAll(run, ",", ""))
	}
	if !isASCII(run) {
		run = strings.Map(func(r rune) rune {
			if '\u0300' <= r && r <= '\u036f' {
				return -1
			}
			return r
		}, norm.NFD.String(run))
	}
	return hashed(stem(run))
}

// stem gives the forms of an English word one spelling. It leaves short words
// their endings, or wine would find win.
func stem(word string) string {
	const shortest = 5
	endsIn := func(endings ...string) bool {
		for _, ending := range endings {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
		return false
	}
	if len(word) > 3 && endsIn("s") && !endsIn("ss") {
		word = word[:len(word)-1]
	}
	switch last := len(word) - 1; {
	case last >= 3 && endsIn("ie", "oe", "xe", "che", "she", "sse"):
		return word[:last]
	case last >= 2 && endsIn("y"):
		return word[:last] + "i"
	}
	for _, ending := range [...]string{"ing", "ed", "e"} {
		if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= shortest {
			return rest
		}
	}
	return word
}
