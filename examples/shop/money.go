package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

const (
	moneyPlaces       = 4
	moneyUnit         = 10_000
	maxMoney    money = 1e12 * moneyUnit
)

var _ json.Marshaler = money(0)

// money is an exact amount in ten-thousandths. In JSON it is a number.
type money int64

func (m money) String() string               { return decimal.New(int64(m), -moneyPlaces).String() }
func (m money) MarshalJSON() ([]byte, error) { return []byte(m.String()), nil }
func (money) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "number"} }

func (m money) float() float64 { return float64(m) / moneyUnit }

// The ways to write a number. The first two, named for their decimal sign,
// capture the whole part and the fraction.
var (
	pointNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,2}(?:[ '’]\d{3})+)(?:\.(\d*))?$`)
	commaNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?$`)
	scientific  = regexp.MustCompile(`^\d(\.\d+)?e[+-]?\d\d?$`)
	currency    = regexp.MustCompile(`^(?:krw|usd|eur|jpy|gbp|\\)|(?:krw|usd|eur|jpy|gbp|원|円|개|ea|pcs)$`)
)

// number reads a cell such as 1200, ₩1,200, 1,200원 or 1.200,50.
func (r row) number(at int, column string) (money, error) {
	cell := r.cells[at]
	if n, err := strconv.ParseUint(cell, 10, 32); err == nil {
		return money(n) * moneyUnit, nil
	}
	text := strings.TrimFunc(currency.ReplaceAllString(textmatch.Fold(cell), ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r)
	})
	text, negative := strings.CutPrefix(strings.Replace(text, "−", "-", 1), "-")
	text = strings.TrimPrefix(text, "+")
	if scientific.MatchString(text) {
		// With fewer digits than its exponent needs, a spreadsheet has rounded it.
		if exact, err := decimal.NewFromString(text); err == nil && exact.Exponent() <= 0 {
			text = exact.StringFixed(moneyPlaces)
		}
	}
	parts, other := pointNumber.FindStringSubmatch(text), commaNumber.FindStringSubmatch(text)
	switch {
	case !strings.ContainsAny(text, "0123456789") || parts == nil && other == nil:
		return 0, fmt.Errorf("%s %.40q is not a number: write it like 1200 or 12.50", column, cell)
	case parts == nil:
		parts = other
	// Both readings fit. A comma there groups thousands, except in the semicolon
	// files of the countries that use it for decimals.
	case other != nil && parts[2] != other[2] && (strings.Contains(text, ".") || r.separator == ';'):
		return 0, fmt.Errorf("%s %q could have a thousands or a decimal separator: write it without the first, or with two or four decimals", column, cell)
	}
	value, err := decimal.NewFromString("0" + squash(parts[1]) + "." + parts[2] + "0")
	if err != nil || value.GreaterThan(decimal.NewFromFloat(maxMoney.float())) {
		return 0, fmt.Errorf("%s %.40q is above the limit of %s", column, cell, maxMoney)
	}
	if negative {
		value = value.Neg()
	}
	// Rounding drops the noise of a spreadsheet's 0.30000000000000004.
	return money(value.Shift(moneyPlaces).Round(0).IntPart()), nil
}

func (r row) amount(at int, column string) (money, error) {
	value, err := r.number(at, column)
	if value < 0 {
		return 0, fmt.Errorf("%s %q is negative", column, r.cells[at])
	}
	return value, err
}

func (r row) stock(at int) (int64, error) {
	count, err := r.number(at, "stock")
	switch {
	case err != nil && slices.Contains([]string{"soldout", "outofstock", "품절", "일시품절", "재고없음"}, squash(r.cells[at])):
		return 0, nil
	case count%moneyUnit != 0:
		return 0, fmt.Errorf("stock %q is not a whole number", r.cells[at])
	}
	return int64(count / moneyUnit), err
}
