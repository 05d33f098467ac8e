package sampling

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	ratePlaces = 18
	rateUnit   = 1_000_000_000_000_000_000
	// maxNumberLength keeps arithmetic on a number from a user cheap.
	maxNumberLength = 64
)

// A Rate is an exact decimal from 0 to 1, with up to 18 places. A float64 would
// change sample sizes: there, 0.07 of 100 rounds up to 8. The zero Rate is 0.
// In JSON it is a number.
type Rate struct{ parts uint64 }

// ParseRate reads a fraction ("0.05") or a percentage ("5%").
func ParseRate(text string) (Rate, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, ok := parseDecimal(number)
	if !ok {
		return Rate{}, fmt.Errorf("%.40q is not a rate: write it as 0.05 or 5%%", text)
	}
	if isPercent {
		value = value.Shift(-2)
	}
	if value.IsNegative() || value.GreaterThan(decimal.NewFromInt(1)) {
		return Rate{}, fmt.Errorf("the rate %.40q is not between 0 and 1: write five percent as 0.05 or 5%%", text)
	}
	if value = value.Shift(ratePlaces); !value.IsInteger() {
		return Rate{}, fmt.Errorf("the rate %.40q is too fine: round it to %d decimal places", text, ratePlaces)
	}
	return Rate{uint64(value.IntPart())}, nil
}

// RateOf returns the shortest decimal that reads back as f, which is what a
// person typed if f came from JSON or a Go constant.
func RateOf(f float64) (Rate, error) {
	return ParseRate(strconv.FormatFloat(f, 'g', -1, 64))
}

// Percent returns a whole percentage as a Rate. More than 100 counts as 100.
func Percent(n uint) Rate { return Rate{uint64(min(n, 100)) * (rateUnit / 100)} }

// IsZero reports whether r is 0.
func (r Rate) IsZero() bool { return r.parts == 0 }

// Float64 returns the nearest float64.
func (r Rate) Float64() float64 { return r.decimal().InexactFloat64() }

// String returns the fraction, such as "0.05".
func (r Rate) String() string { return r.decimal().String() }

// MarshalText returns the fraction.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what [ParseRate] reads.
func (r *Rate) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRate(string(text))
	return err
}

// MarshalJSON returns the fraction as a number.
func (r Rate) MarshalJSON() ([]byte, error) { return r.MarshalText() }

// UnmarshalJSON reads a number, or a string that [ParseRate] reads.
func (r *Rate) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return r.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

func (r Rate) decimal() decimal.Decimal { return decimal.New(int64(r.parts), -ratePlaces) }

func (r Rate) percent() string { return r.decimal().Shift(2).String() + "%" }

func (r Rate) complement() Rate { return Rate{rateUnit - r.parts} }

// ceilOf returns ceil(r*n) exactly.
func (r Rate) ceilOf(n int) int {
	high, low := bits.Mul64(r.parts, uint64(n))
	quotient, remainder := bits.Div64(high, low, rateUnit)
	return int(quotient + min(remainder, 1))
}

func parseDecimal(text string) (decimal.Decimal, bool) {
	if text = strings.TrimSpace(text); len(text) > maxNumberLength {
		return decimal.Decimal{}, false
	}
	value, err := decimal.NewFromString(text)
	return value, err == nil && -maxNumberLength <= value.Exponent() && value.Exponent() <= maxNumberLength
}
