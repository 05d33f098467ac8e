package cell

import (
	"strconv"
	"strings"

	"golang.org/x/text/currency"
)

// Currency returns the ISO code for a code, sign or name, or "" if it is none.
// The signs $ and ¥ stand for several currencies, so they stay as they are.
func Currency(word string) string {
	switch word {
	case "원", "원화", "₩", "￦", `\`, "won", "Won", "WON": // Korean Windows shows a backslash as ₩
		return "KRW"
	case "€", "유로":
		return "EUR"
	case "£":
		return "GBP"
	case "US$":
		return "USD"
	case "엔", "엔화", "円":
		return "JPY"
	case "$", "달러":
		return "$"
	case "¥":
		return "¥"
	}
	if len(word) == 3 {
		if _, err := currency.ParseISO(word); err == nil {
			return strings.ToUpper(word)
		}
	}
	return ""
}

// Agrees reports whether a sign written beside an amount can mean the currency.
func Agrees(sign, code string) bool {
	return sign == code || sign == "$" && (strings.HasSuffix(code, "D") || strings.HasSuffix(code, "P") || code == "MXN") ||
		sign == "¥" && (code == "JPY" || code == "CNY")
}

// Absent reports whether text is a way of writing that there is no value.
func Absent(text string) bool {
	switch text {
	case "-", "--", "—", `\N`, "NULL", "null", "Null", "(null)", "<null>", "[NULL]", "None", "none", "(none)", "nan", "NaN", "NaT",
		"N/A", "n/a", "없음", "(없음)", "해당없음", "(blank)":
		return true
	}
	return false
}

// Lost reports whether text is what a spreadsheet shows in place of a value
// that it could not work out or fit, such as #N/A or ####.
func Lost(text string) bool {
	return len(text) > 2 && text[0] == '#' &&
		(text == "#N/A" || strings.HasSuffix(text, "!") || text == "#NAME?" || strings.Trim(text, "#") == "")
}

// Code undoes what programs do to an id that they took for a number: 1001.0 is 1001.
func Code(text string) string {
	if digits := strings.TrimSuffix(text, ".0"); digits != "" && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return text
}

// Unpadded drops the leading zeros of an id that is a number.
func Unpadded(id string) string {
	if len(id) < 2 || id[0] != '0' || strings.Trim(id, "0123456789") != "" {
		return id
	}
	return id[min(len(id)-len(strings.TrimLeft(id, "0")), len(id)-1):]
}

// Account undoes what programs do to an account that they took for a number:
// 1234567890.0 and 1,234,567,890 are both 1234567890.
func Account(text string) string {
	n := len(text)
	if n > 5 && text[n-4] == ',' && grouped(text) {
		return Number(strings.ReplaceAll(text, ",", ""))
	}
	if n > 6 && text[n-2] == '.' && text[n-1] == '0' {
		if c := (cursor{text: text}); c.digitsAhead() == n-2 && text[0] != '0' {
			return Number(text[:n-2])
		}
	}
	return text
}

// Number returns digits that passed through a floating-point number. Past the
// fifteen that survive, it gives scientific notation, which equals no account.
func Number(digits string) string {
	const exact = 15
	if len(digits) <= exact {
		return digits
	}
	return digits[:1] + "." + digits[1:] + "E+" + strconv.Itoa(len(digits)-1)
}
