package cell

import (
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const maxAmountLength = 64

// Amount is a number as it was written, before its decimal mark is settled.
type Amount struct {
	// Mark is the decimal mark that the text proves, or 0.
	Mark byte
	// Doubt is the only mark of a number such as 1,234, which may group
	// thousands or start the decimals. Otherwise it is 0.
	Doubt byte
	// Currency is the sign or code written beside the number, if any.
	Currency string

	negative bool
	// whole may hold grouping marks. With Doubt, fraction is the last three digits.
	whole, fraction string
	exponent        int
}

// Plain reports whether text is already an exact decimal that has one reading.
func Plain(text string) bool {
	c := cursor{text: text}
	whole := c.digitsAhead()
	if whole == 0 || whole > 1 && text[0] == '0' || len(text) > maxAmountLength {
		return false
	}
	if c.at = whole; c.done() {
		return true
	}
	decimals := len(text) - whole - 1
	return c.take(".") && c.digitsAhead() == decimals && decimals != 0 && decimals != 3
}

// Read sets a from text, and reports whether that is an amount.
func (a *Amount) Read(text string) bool {
	if len(text) > maxAmountLength {
		return false
	}
	if a.read(text) {
		return true
	}
	narrow := strings.NewReplacer("−", "-", "’", "'").Replace(norm.NFKC.String(text))
	return narrow != text && a.read(narrow)
}

func (a *Amount) read(text string) bool {
	*a = Amount{}
	from, to := 0, len(text)
	for from < to && !isDigit(text[from]) {
		from++
	}
	for to > from && !isDigit(text[to-1]) {
		to--
	}
	if from == to {
		return false
	}
	if from > 0 && (text[from-1] == '.' || text[from-1] == ',') {
		from--
	}
	return a.readSigns(text[:from], text[to:]) && a.readNumber(text[from:to])
}

// readSigns reads what stands around the number: at most one sign and one currency.
func (a *Amount) readSigns(before, after string) bool {
	signs, brackets := 0, 0
	for side, text := range [2]string{before, after} {
		for c := (cursor{text: text}); !c.done(); {
			switch {
			case c.take(" "):
			case c.take("-") || side == 0 && (c.take("△") || c.take("▲")):
				a.negative, signs = true, signs+1
			case c.take("+"):
				signs++
			case side == 0 && c.take("("):
				a.negative, signs, brackets = true, signs+1, brackets+1
			case side == 1 && c.take(")"):
				brackets--
			default:
				word := text[c.at:]
				if end := strings.IndexAny(word[1:], " -+()"); end >= 0 {
					word = word[:end+1]
				}
				code := Currency(word)
				if code == "" || a.Currency != "" && a.Currency != code {
					return false
				}
				a.Currency, c.at = code, c.at+len(word)
			}
		}
	}
	return signs <= 1 && brackets == 0
}

func (a *Amount) readNumber(text string) bool {
	var marks, last, lastDecimal int // counts and positions of the bytes that are no digits
	lastDecimal = -1
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case isDigit(b):
		case b == '.' || b == ',':
			marks, last, lastDecimal = marks+1, i, i
		case b == ' ' || b == '\'':
			marks, last = marks+1, i
		case b == 'e' || b == 'E':
			return a.readScientific(text[:i], text[i+1:])
		default:
			return false
		}
	}
	a.whole = text
	if marks == 0 {
		return true
	}
	if mark := text[last]; last == lastDecimal && strings.IndexByte(text, mark) == last {
		a.whole, a.fraction = text[:last], text[last+1:]
		if marks == 1 && len(a.fraction) == 3 && last >= 1 && last <= 3 && text[0] != '0' {
			a.Doubt = mark
			return true
		}
		a.Mark = mark
		return marks == 1 || grouped(a.whole)
	}
	if last == lastDecimal {
		a.Mark = '.' + ',' - text[last]
	}
	return grouped(text)
}

// readScientific refuses the form in which a spreadsheet rounds a long number.
func (a *Amount) readScientific(mantissa, power string) bool {
	exponent, err := strconv.Atoi(power)
	a.whole, a.fraction, _ = strings.Cut(strings.Replace(mantissa, ",", ".", 1), ".")
	a.exponent = exponent
	rounded := exponent >= 11 && len(a.fraction) < exponent
	return err == nil && exponent > -20 && exponent < 20 && !rounded && a.whole != "" && strings.Trim(a.whole+a.fraction, "0123456789") == ""
}

// grouped reports whether one mark cuts digits into thousands, or into lakhs.
func grouped(text string) bool {
	c := cursor{text: text}
	if c.at = c.digitsAhead(); c.at == 0 || c.at > 3 || text[0] == '0' {
		return false
	}
	mark, run := c.peek(), 0
	for !c.done() {
		if c.peek() != mark {
			return false
		}
		c.at++
		if run = c.digitsAhead(); run != 3 && (run != 2 || mark != ',') {
			return false
		}
		c.at += run
	}
	return run == 3
}

// Append adds the exact decimal, times ten to the power of shift, to out. The
// decimal mark matters only to an amount with Doubt.
func (a *Amount) Append(out []byte, mark byte, shift int) []byte {
	var room [2 * maxAmountLength]byte
	digits := room[:0]
	for i := range len(a.whole) {
		if isDigit(a.whole[i]) {
			digits = append(digits, a.whole[i])
		}
	}
	digits = append(digits, a.fraction...)
	decimals := len(a.fraction)
	if a.Doubt != 0 && a.Doubt != mark {
		decimals = 0
	}
	for decimals -= a.exponent + shift; decimals < 0; decimals++ {
		digits = append(digits, '0')
	}
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if a.negative && len(digits) > 0 {
		out = append(out, '-')
	}
	for place := max(len(digits), decimals+1); place > 0; place-- {
		if place == decimals {
			out = append(out, '.')
		}
		if place > len(digits) {
			out = append(out, '0')
		} else {
			out = append(out, digits[len(digits)-place])
		}
	}
	return out
}
