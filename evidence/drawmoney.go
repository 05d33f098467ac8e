package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tieout/tieout/controls"
)

// NoCurrency is the currency of payments that name none.
const NoCurrency = "NONE"

// DrawAmounts describes the money behind a monetary-unit draw. A change's amount
// is the sum of its positive payments, so that a refund cannot hide a payment.
type DrawAmounts struct {
	Total    string `json:"total"`
	Interval string `json:"interval"`
	// The payments counted here could not be hit, and are listed as exclusions.
	Zero          int    `json:"zero_payments"`
	Negative      int    `json:"negative_payments"`
	NegativeTotal string `json:"negative_total"`
	Unreadable    int    `json:"unreadable_payments"`
	// OtherCurrency counts the payments that need a draw in their own currency.
	OtherCurrency int `json:"other_currency_payments"`
	// Unpaid counts the valid changes with no positive payment in this currency.
	Unpaid int `json:"unpaid_changes"`
}

// paidChanges returns those of the valid changes that were paid in the draw's
// currency, and notes the payments that cannot be hit.
func (d *drawing) paidChanges(ctx context.Context, run *Run, valid int) (frame drawFrame, err error) {
	asked, currencies := d.Currency, map[string]bool{}
	sums, negativeTotal := make([]decimal.Decimal, run.Summary.Total), decimal.Zero
	amounts := &DrawAmounts{}
	err = run.view.LinkedPayments(ctx, func(position int, payment *controls.Payment) error {
		currency := cmp.Or(strings.ToUpper(payment.Currency), NoCurrency)
		if !currencies[currency] && (len(currencies) < namedCurrencies || currency == asked) {
			currencies[strings.Clone(currency)] = true
		}
		if d.Currency == "" {
			d.Currency = strings.Clone(currency)
		}
		if currency != d.Currency {
			amounts.OtherCurrency++
			return nil
		}
		var why string
		switch amount, err := decimal.NewFromString(payment.Amount); {
		case err != nil:
			why = "unreadable_amount"
			amounts.Unreadable++
		case amount.IsZero():
			why = "zero_amount"
			amounts.Zero++
		case amount.IsNegative():
			why, negativeTotal = "negative_amount", negativeTotal.Add(amount)
			amounts.Negative++
		case sums[position].IsZero():
			sums[position] = amount
		default:
			sums[position] = sums[position].Add(amount)
		}
		if why == "" {
			return nil
		}
		id, err := run.view.View.ChangeID(position)
		d.exclusions = append(d.exclusions, DrawExclusion{why, id, strings.Clone(payment.ID), strings.Clone(payment.Amount), payment.Source.String()})
		return err
	})
	if err == nil {
		err = checkDrawCurrency(asked, currencies)
	}
	if err != nil {
		return frame, err
	}
	for position, sum := range sums {
		if sum.IsPositive() {
			frame.positions, frame.amounts = append(frame.positions, position), append(frame.amounts, sum.String())
		}
	}
	if len(frame.positions) == 0 {
		return frame, refuse(ErrInvalid, "no linked payment has a positive amount (%d zero, %d negative, %d unreadable): use another method",
			amounts.Zero, amounts.Negative, amounts.Unreadable)
	}
	slices.SortFunc(d.exclusions[d.InputErrors:], func(a, b DrawExclusion) int {
		return cmp.Or(cmp.Compare(a.ChangeID, b.ChangeID), cmp.Compare(a.PaymentID, b.PaymentID), cmp.Compare(a.SourceID, b.SourceID))
	})
	amounts.NegativeTotal, amounts.Unpaid = negativeTotal.String(), valid-len(frame.positions)
	d.Amounts, d.Currency = amounts, MaskText(d.Currency)
	return frame, nil
}

// namedCurrencies bounds the list in a message, as the column may hold anything.
const namedCurrencies = 20

func checkDrawCurrency(asked string, found map[string]bool) error {
	names := MaskText(printable(strings.Join(slices.Sorted(maps.Keys(found)), ", ")))
	switch {
	case len(found) == 0:
		return refuse(ErrInvalid, "no payment is linked to a valid change: supply the payments, or use another method")
	case asked == "" && len(found) > 1:
		return refuse(ErrInvalid, "the linked payments are in several currencies (%s), which are never added together: name one currency, and draw once for each", names)
	case asked != "" && !found[asked]:
		return refuse(ErrInvalid, "no linked payment is in the currency %.40q: choose from %s", MaskText(asked), names)
	}
	return nil
}
