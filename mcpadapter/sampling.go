package mcpadapter

import (
	"context"
	"fmt"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func (a *adapter) addSampling() {
	addTool(a, toolkit.Tool{Name: "plan_sample", Title: "Plan a statistical sample", ReadOnly: true,
		Description: "Computes how many changes to test so that the result can be projected. Rates are fractions: 5% is 0.05. Then call draw_sample.",
	}, a.plan)
	addTool(a, toolkit.Tool{Name: "draw_sample", Title: "Draw a statistical sample", Additive: true, Idempotent: true,
		Description: "Draws a reproducible sample of the valid changes. Every draw is stored for good and listed in the working paper, so " +
			"agree the size and the seed with the user first, and never draw again to get a cleaner sample. Then call evaluate_sample.",
	}, a.draw)
	addTool(a, toolkit.Tool{Name: "evaluate_sample", Title: "Evaluate a statistical sample", ReadOnly: true,
		Description: "Projects a sample to its population: gives the upper limit of the deviation rate, and the conclusion in a sentence. " +
			"Give draw_id for a stored draw, or else size and deviations. A targeted selection, such as that of select_day2_samples, is refused.",
	}, a.evaluate)
}

type model struct {
	Distribution sampling.Distribution `json:"distribution,omitempty" enum:"binomial,poisson,hypergeometric" jsonschema:"Leave out for the most exact one that is sound."`
	Confidence   sampling.Rate         `json:"confidence,omitzero" default:"0.95"`
	Population   int                   `json:"population,omitempty" min:"1" jsonschema:"The number of items in the population. Hypergeometric needs it."`
}

type planInput struct {
	model
	Tolerable sampling.Rate `json:"tolerable" jsonschema:"The deviation rate at which the control cannot be relied on."`
	Expected  sampling.Rate `json:"expected,omitzero" jsonschema:"The deviation rate that the sample should have room for. The default is 0."`
}

func (a *adapter) plan(ctx context.Context, in planInput) (sampling.Size, string, error) {
	if err := a.admit(ctx); err != nil {
		return sampling.Size{}, "", err
	}
	size, err := sampling.Plan(sampling.Goal{
		Distribution: in.Distribution, Confidence: in.Confidence, Tolerable: in.Tolerable, Expected: in.Expected, Population: in.Population})
	return size, size.Explanation, invalid(err)
}

type drawInput struct {
	Size      int             `json:"size" min:"1" jsonschema:"The number of changes or, for monetary-unit, of hits."`
	Seed      string          `json:"seed" pattern:"\\S" jsonschema:"Any text, fixed before looking at the results. The same seed gives the same sample."`
	Method    sampling.Method `json:"method,omitempty" enum:"random,systematic,stratified,monetary-unit" default:"random" jsonschema:"Stratified is by status, and monetary-unit is on the linked payments."`
	Currency  string          `json:"currency,omitempty" jsonschema:"For monetary-unit, the currency to draw in, if there are several."`
	Requester string          `json:"requester_user_id,omitempty" jsonschema:"The user id of the person you act for, to record who drew."`
	toolkit.Paging
}

type drawOutput struct {
	evidence.Draw
	Excluded []evidence.DrawExclusion `json:"excluded" jsonschema:"The first few of the changes and payments that had no chance of selection."`
	Rows     []evidence.DrawnRow      `json:"rows"`
	toolkit.Next
}

const (
	exclusionsShown = 20
	// mostRows is more than a reply can hold.
	mostRows = 200
)

func (a *adapter) draw(ctx context.Context, in drawInput) (out drawOutput, message string, err error) {
	// A later page names its draw, so that paging over changed data never makes another.
	id := untag(&in.Paging)
	if in.Cursor == "" {
		request := evidence.DrawRequest{Method: in.Method, Size: in.Size, Seed: in.Seed, Currency: in.Currency}
		drawn, err := a.service.Draw(ctx, a.caller(ctx, in.Requester), request)
		if id = drawn.ID; err != nil {
			return out, "", err
		}
	}
	scope := []string{"draw", id, in.Seed, fmt.Sprint(in.Size, in.Method)}
	err = a.read(ctx, func(run *evidence.Run) error {
		start, err := in.Offset(scope...)
		if err != nil {
			return err
		}
		if out.Draw, err = run.FindDraw(ctx, id); err != nil {
			return err
		}
		if out.Excluded, err = run.DrawExclusions(ctx, out.Draw, controls.Window{Limit: exclusionsShown}); err != nil {
			return err
		}
		in.Limit = min(in.Limit, mostRows)
		rows, err := run.DrawRows(ctx, out.Draw, controls.Window{Offset: start, Limit: in.Limit})
		if err != nil {
			return err
		}
		shorten(&out)
		out.Rows, out.Next, err = toolkit.Page(in.Paging, toolkit.List[evidence.DrawnRow]{
			Scope: scope, Len: out.RowCount, Beside: out,
			At: func(i int) (evidence.DrawnRow, error) {
				shorten(&rows[i-start])
				return rows[i-start], nil
			},
		})
		out.Next = tagged(id, out.Next)
		return err
	})
	return out, fmt.Sprintf("Draw %s holds %s out of %d, of which %d had the status review. It is stored in the ledger.",
		out.ID, count(out.RowCount, "change"), out.PopulationSize, out.ReviewCount) + remaining(len(out.Rows), out.RowCount, out.Next), err
}

type evaluateInput struct {
	DrawID     string          `json:"draw_id,omitempty" jsonschema:"A stored draw, which has its own size, population and method."`
	Deviating  []string        `json:"deviating,omitempty" jsonschema:"With draw_id, the change ids that deviate. Leave out to count those with the status review."`
	Size       int             `json:"size,omitempty" min:"1" jsonschema:"Without draw_id, the number of items tested."`
	Deviations *int            `json:"deviations" min:"0" jsonschema:"Without draw_id, the number of them that deviate."`
	Method     sampling.Method `json:"method,omitempty" enum:"random,systematic,monetary-unit,targeted" jsonschema:"Without draw_id, how the items were selected. Rows of select_day2_samples are targeted."`
	Tolerable  sampling.Rate   `json:"tolerable,omitzero" jsonschema:"A rate to compare the upper limit with."`
	model
}

func (a *adapter) evaluate(ctx context.Context, in evaluateInput) (out evidence.DrawEvaluation, message string, err error) {
	switch {
	case in.Confidence.IsZero():
		err = toolkit.Errorf(toolkit.InvalidRequest, "confidence must be above 0, such as 0.95.")
	case in.DrawID != "" && (in.Size != 0 || in.Deviations != nil || in.Method != "" || in.Population != 0):
		err = toolkit.Errorf(toolkit.InvalidRequest, "A stored draw has its own size, population and method: with draw_id, name the changes that deviate in deviating.")
	case in.DrawID != "":
		err = a.read(ctx, func(run *evidence.Run) (err error) {
			out, err = run.EvaluateDraw(ctx, evidence.DrawFinding{
				DrawID: in.DrawID, Distribution: in.Distribution, Confidence: in.Confidence, Tolerable: in.Tolerable, Deviating: in.Deviating})
			return err
		})
	case in.Size == 0 || in.Deviations == nil || in.Deviating != nil:
		err = toolkit.Errorf(toolkit.InvalidRequest, "Give draw_id, or else size and deviations.")
	default:
		if err = a.admit(ctx); err == nil {
			out = evidence.DrawEvaluation{Confidence: in.Confidence, Size: in.Size, Deviations: *in.Deviations}
			out.Evaluation, err = sampling.Evaluate(sampling.Finding{Method: in.Method, Distribution: in.Distribution,
				Confidence: in.Confidence, Size: in.Size, Deviations: *in.Deviations, Population: in.Population, Tolerable: in.Tolerable})
			err = invalid(err)
		}
	}
	return out, out.Conclusion, err
}
