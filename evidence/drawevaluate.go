package evidence

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/sampling"
)

// DrawFinding is what testing a stored draw found.
type DrawFinding struct {
	DrawID string
	// Distribution, if blank, is the most exact one that is sound for the method.
	Distribution sampling.Distribution
	// Confidence is 95% if zero.
	Confidence sampling.Rate
	// Tolerable, unless zero, is compared with the upper limit.
	Tolerable sampling.Rate
	// Deviating names the drawn changes that deviate. If it is nil, they are
	// those that had the status review; an empty list is none.
	Deviating []string
}

// DrawEvaluation is what a stored draw shows about its population.
type DrawEvaluation struct {
	DrawID     string        `json:"draw_id"`
	Confidence sampling.Rate `json:"confidence"`
	// Size and Deviations count changes or, for monetary-unit, hits.
	Size       int `json:"sample_size"`
	Deviations int `json:"deviations"`
	sampling.Evaluation
}

// EvaluateDraw projects a stored draw to the population that it came from. A
// targeted selection is refused with [ErrInvalid] and [sampling.ErrTargeted].
func (r *Run) EvaluateDraw(ctx context.Context, found DrawFinding) (DrawEvaluation, error) {
	draw, err := r.FindDraw(ctx, found.DrawID)
	if err != nil {
		return DrawEvaluation{}, err
	}
	rows, err := r.DrawRows(ctx, draw, controls.Window{})
	if err != nil {
		return DrawEvaluation{}, err
	}
	sample := sampling.Sample{Request: sampling.Request{Method: draw.Method, Size: draw.Size}, Population: draw.PopulationSize, Strata: draw.Strata}
	var deviating []string
	for _, id := range found.Deviating {
		deviating = append(deviating, strings.TrimSpace(id))
	}
	for _, row := range rows {
		sample.Items = append(sample.Items, sampling.Item{ID: row.ChangeID, Hits: max(row.Hits, 1)})
		if found.Deviating == nil && row.Status == controls.Review {
			deviating = append(deviating, row.ChangeID)
		}
	}
	finding, err := sample.Finding(deviating...)
	if err != nil {
		return DrawEvaluation{}, refuse(ErrInvalid, "%s", maskQuoted(printable(err.Error())))
	}
	finding.Distribution, finding.Tolerable, finding.Confidence = found.Distribution, found.Tolerable, cmp.Or(found.Confidence, sampling.Percent(95))
	evaluation, err := sampling.Evaluate(finding)
	if err != nil {
		return DrawEvaluation{}, samplingRefusal(err)
	}
	evaluation.Conclusion += draw.caveats(found.Deviating != nil)
	return DrawEvaluation{draw.ID, finding.Confidence, finding.Size, finding.Deviations, evaluation}, nil
}

// caveats says what was counted, and what the limit does not cover.
func (d Draw) caveats(named bool) string {
	text := " Every drawn change with the status review counts as a deviation."
	if named {
		text = fmt.Sprintf(" The deviations are those that were named; drawn changes with the status review: %d.", d.ReviewCount)
	}
	if d.InputErrors > 0 {
		text += fmt.Sprintf(" Changes left out as input errors, and not covered: %d.", d.InputErrors)
	}
	if a := d.Amounts; a != nil {
		text += fmt.Sprintf(" The total is %s (currency %s).", a.Total, d.Currency)
		if others := a.Zero + a.Negative + a.Unreadable + a.OtherCurrency; others+a.Unpaid > 0 {
			text += fmt.Sprintf(" Not covered: changes with no positive payment in it, %d; payments that are zero, negative, unreadable or in another currency, %d.", a.Unpaid, others)
		}
	}
	return text
}
