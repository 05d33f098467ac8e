package evidence

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/sampling"
)

// MaxDrawSize is the largest sample that is stored.
const MaxDrawSize = 100_000

const maxSeedBytes = 1024

// DrawRequest says which sample to draw from the valid, real changes.
type DrawRequest struct {
	// Method is random if blank. Stratified is by status, and monetary-unit is
	// on each change's linked payments.
	Method sampling.Method `json:"method"`
	// Size counts changes or, for monetary-unit, hits.
	Size int    `json:"size"`
	Seed string `json:"seed"`
	// Currency picks the payments of a monetary-unit draw. It may be blank if
	// there is only one. [NoCurrency] picks the payments that name none.
	Currency string `json:"currency,omitempty"`
}

// Draw is a stored sample. Later data never alters it. [Run.DrawRows] and
// [Run.DrawExclusions] give its lists.
type Draw struct {
	ID string `json:"draw_id"`
	DrawRequest
	RunID          string `json:"test_run_id"`
	PopulationSize int    `json:"population_size"`
	PopulationHash string `json:"population_hash"`
	// RowCount is Size, or less where a change has several hits. ReviewCount of
	// those rows had the status review.
	RowCount    int `json:"row_count"`
	ReviewCount int `json:"review_count"`
	// InputErrors counts the changes left out because they failed R-01.
	// ExcludedCount adds the payments that a monetary-unit draw could not hit.
	InputErrors   int                `json:"input_error_count"`
	ExcludedCount int                `json:"excluded_count"`
	Strata        []sampling.Stratum `json:"strata,omitempty"`
	Amounts       *DrawAmounts       `json:"amounts,omitempty"`

	// DrawnBy is blank for a local process that named nobody.
	DrawnBy      string    `json:"drawn_by"`
	SelfDeclared bool      `json:"self_declared,omitempty"`
	Via          string    `json:"via,omitempty"`
	DrawnAt      time.Time `json:"drawn_at"`
}

// DrawnRow is a selected change, with its verdict at the time of the draw and
// its reason in English.
type DrawnRow struct {
	controls.Row
	// Amount and Hits are set in a monetary-unit draw.
	Amount string `json:"amount,omitempty"`
	Hits   int    `json:"hits,omitempty"`
}

// DrawExclusion is a change or a payment that had no chance of selection.
type DrawExclusion struct {
	// Why is "input_error" for a change, and "zero_amount", "negative_amount" or
	// "unreadable_amount" for a payment.
	Why       string `json:"why"`
	ChangeID  string `json:"change_id"`
	PaymentID string `json:"payment_id,omitempty"`
	Amount    string `json:"amount,omitempty"`
	SourceID  string `json:"source_id"`
}

// drawing is a draw with its lists, before it is stored.
type drawing struct {
	Draw
	rows       []DrawnRow
	exclusions []DrawExclusion
}

// Draw selects a sample and makes it durable in the ledger before returning it.
// Repeating a draw with the same result returns the stored one. A local caller
// needs no user, and a remote one needs audit:read. After sign-off, a new draw is
// an [ErrConflict].
func (s *Service) Draw(ctx context.Context, caller Caller, request DrawRequest) (draw Draw, err error) {
	caller.Language = controls.English // the same draw must be the same in any language
	err = s.withRun(ctx, caller, func(run *Run) (err error) {
		g := grant{actor: printable(strings.TrimSpace(caller.User))}
		if caller.Remote || strings.TrimSpace(caller.Claimed) != "" {
			if g, err = run.authorize(ctx, CanRead, "draw", ""); err != nil {
				return err
			}
		}
		d := drawing{Draw: Draw{RunID: run.ID, DrawnBy: g.actor, SelfDeclared: g.SelfDeclared, Via: caller.Via}}
		if d.DrawRequest, err = request.checked(); err != nil {
			return err
		}
		if err := d.selectFrom(ctx, run); err != nil {
			return unavailable(err)
		}
		draw, err = s.storeDraw(ctx, d)
		return unavailable(err)
	})
	return draw, err
}

func (q DrawRequest) checked() (_ DrawRequest, err error) {
	q.Currency = strings.ToUpper(strings.TrimSpace(q.Currency))
	q.Method, err = sampling.ParseMethod(string(q.Method))
	switch {
	case err != nil:
		return q, samplingRefusal(err)
	case q.Size < 1 || q.Size > MaxDrawSize:
		return q, refuse(ErrInvalid, "the size of a draw must be from 1 to %d, not %d", MaxDrawSize, q.Size)
	case len(q.Seed) > maxSeedBytes || !utf8.ValidString(q.Seed):
		return q, refuse(ErrInvalid, "the seed must be UTF-8 text of at most %d bytes", maxSeedBytes)
	case q.Currency != "" && q.Method != sampling.MonetaryUnit:
		return q, refuse(ErrInvalid, "a %s draw takes no currency: leave it out, or use the monetary-unit method", q.Method)
	}
	return q, nil
}

func samplingRefusal(err error) error {
	if err == nil {
		return nil
	}
	return &refusal{ErrInvalid, err.Error(), err}
}

// drawFrame lists the changes that can be selected.
type drawFrame struct {
	positions []int
	statuses  []controls.Status // for a stratified draw
	amounts   []string          // for a monetary-unit draw
}

func (d *drawing) selectFrom(ctx context.Context, run *Run) error {
	frame, err := d.validChanges(ctx, run)
	if err == nil && d.Method == sampling.MonetaryUnit {
		frame, err = d.paidChanges(ctx, run, len(frame.positions))
	}
	if err != nil {
		return err
	}
	ids := make([]string, len(frame.positions))
	for i, position := range frame.positions {
		if ids[i], err = run.view.View.ChangeID(position); err != nil {
			return err
		}
	}
	population := sampling.IDs(ids)
	switch d.Method {
	case sampling.Stratified:
		population.Stratum = func(i int) string { return string(frame.statuses[i]) }
	case sampling.MonetaryUnit:
		population.Amount = func(i int) string { return frame.amounts[i] }
	}
	sample, err := sampling.Draw(population, sampling.Request{Method: d.Method, Size: d.Size, Seed: d.Seed})
	if err != nil {
		return samplingRefusal(err)
	}
	d.PopulationSize, d.PopulationHash, d.Strata = sample.Population, sample.PopulationHash, sample.Strata
	d.RowCount, d.ExcludedCount = len(sample.Items), len(d.exclusions)
	if d.Amounts != nil {
		d.Amounts.Total, d.Amounts.Interval = sample.Amounts.Total, sample.Amounts.Interval
	}
	d.rows = make([]DrawnRow, len(sample.Items))
	for i, item := range sample.Items {
		row := &d.rows[i]
		if row.Row, err = run.Row(frame.positions[item.Index]); err != nil {
			return err
		}
		if row.Status == controls.Review {
			d.ReviewCount++
		}
		if d.Amounts != nil {
			row.Amount, row.Hits = item.Amount, item.Hits
		}
	}
	return ctx.Err()
}

// validChanges returns the valid, real changes, and notes the input errors.
func (d *drawing) validChanges(ctx context.Context, run *Run) (frame drawFrame, err error) {
	const synthetic = ""
	statuses := []controls.Status{synthetic, controls.Normal, controls.Review, controls.Error}
	byPosition := make([]uint8, run.Summary.Total)
	for number := 1; number < len(statuses); number++ {
		rows, err := run.view.Select(ctx, controls.Filter{Status: statuses[number], Real: true})
		if err != nil {
			return frame, err
		}
		for i := range rows.Len() {
			byPosition[rows.At(i)] = uint8(number)
		}
	}
	frame.positions = make([]int, 0, run.Summary.Valid)
	for position, number := range byPosition {
		switch statuses[number] {
		case synthetic:
		case controls.Error:
			row, err := run.Row(position)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return frame, err
			}
			d.exclusions = append(d.exclusions, DrawExclusion{Why: "input_error", ChangeID: row.ChangeID, SourceID: row.SourceID})
			d.InputErrors++
		default:
			frame.positions = append(frame.positions, position)
			if d.Method == sampling.Stratified {
				frame.statuses = append(frame.statuses, statuses[number])
			}
		}
	}
	return frame, nil
}
