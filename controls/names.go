package controls

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold trims text and folds its case.
func fold(text string) string {
	text = strings.TrimSpace(text)
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return cases.Fold().String(norm.NFC.String(text))
		}
	}
	return strings.ToLower(text)
}

// aliases maps every folded id of a person to the same one of them.
type aliases map[string]string

func newAliases(table map[string]string) aliases {
	parent := aliases{}
	root := func(id string) string {
		for parent[id] != "" {
			id = parent[id]
		}
		return id
	}
	for _, alias := range slices.Sorted(maps.Keys(table)) {
		if from, to := root(fold(alias)), root(fold(table[alias])); from != to && from != "" && to != "" {
			parent[from] = to
		}
	}
	for alias := range parent {
		parent[alias] = root(alias)
	}
	return parent
}

func (a aliases) person(id string) string {
	id = fold(id)
	if main, ok := a[id]; ok {
		return main
	}
	return id
}

// nameMatcher compares company names, reusing its buffers.
type nameMatcher struct{ first, second []byte }

// differ reports whether both names are given and differ by more than case,
// spaces, punctuation and company forms.
func (m *nameMatcher) differ(first, second string) bool {
	if first == "" || second == "" || withoutCommonestForm(first) == withoutCommonestForm(second) {
		return false
	}
	// The second round keeps the forms, for "Ace Co" and "AceCo".
	for _, dropForms := range [...]bool{true, false} {
		m.first, m.second = bareName(m.first[:0], first, dropForms), bareName(m.second[:0], second, dropForms)
		if bytes.Equal(m.first, m.second) {
			return false
		}
	}
	return true
}

// withoutCommonestForm spares most Korean names the full comparison.
func withoutCommonestForm(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, "(주)"), "(주)")
}

func bareName(out []byte, name string, dropForms bool) []byte {
	word, bracketed := 0, false
	endWord := func() {
		if dropForms && word < len(out) {
			out = append(out[:word], withoutForm(out[word:], bracketed)...)
		}
		word = len(out)
	}
	normalized := false
	for i := 0; i < len(name); {
		character, size := utf8.DecodeRuneInString(name[i:])
		switch {
		case 'a' <= character && character <= 'z', '0' <= character && character <= '9':
			out = append(out, name[i])
		case '가' <= character && character <= '힣':
			out = append(out, name[i], name[i+1], name[i+2])
		case 'A' <= character && character <= 'Z':
			out = append(out, name[i]+'a'-'A')
		case character >= utf8.RuneSelf && !normalized:
			name, normalized = cases.Fold().String(norm.NFKC.String(name)), true
			out, word, bracketed, i, size = out[:0], 0, false, 0, 0
		case character >= utf8.RuneSelf && (unicode.IsLetter(character) || unicode.IsNumber(character) || unicode.IsMark(character)):
			out = utf8.AppendRune(out, character)
		case character != '.':
			bracketed = bracketed || character == ')'
			endWord()
			bracketed = character == '('
		}
		i += size
	}
	endWord()
	return out
}

// withoutForm drops a word that is a company form. Korean and Japanese forms
// are also written with no space before or after the name.
func withoutForm(word []byte, bracketed bool) []byte {
	switch string(word) {
	case "ltd", "limited", "co", "coltd", "company", "corp", "corporation", "inc", "incorporated", "llc", "llp",
		"plc", "gmbh", "ag", "sa", "sarl", "bv", "nv", "pte", "pty", "kk":
		return nil
	case "주", "유", "합", "자", "사", "재", "株", "有":
		if bracketed {
			return nil
		}
	}
	if len(word) < len("주식회사") {
		return word
	}
	for _, form := range [...]string{"주식회사", "유한책임회사", "유한회사", "합자회사", "합명회사", "사단법인", "재단법인", "株式会社", "有限会社", "有限公司"} {
		if rest := len(word) - len(form); rest >= 0 && word[1] == form[1] && string(word[:len(form)]) == form {
			return word[len(form):]
		} else if rest >= 0 && word[rest+1] == form[1] && string(word[rest:]) == form {
			return word[:rest]
		}
	}
	return word
}
