package mcpadapter

import (
	"context"
	"fmt"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func (a *adapter) addPapers() {
	addTool(a, toolkit.Tool{Name: "submit_working_paper", Title: "Submit a draft for one change", Additive: true, Idempotent: true,
		Description: "Stores your draft for one change, marked as AI-drafted, for a person to conclude on. Read the case with " +
			"get_case_evidence first. The draft is refused, with each reason, if it cites a source id or names a record id that " +
			"is not in that case's evidence, or leaves out a failed rule. The requester needs audit:review.",
	}, a.submit)
}

type paperInput struct {
	ChangeID   string   `json:"change_id" pattern:"\\S"`
	Requester  string   `json:"requester_user_id,omitempty" jsonschema:"The user id of the person you act for."`
	Procedure  string   `json:"procedure" jsonschema:"What you did."`
	Facts      string   `json:"facts" jsonschema:"What the evidence shows. Name every rule that failed by its id, such as R-02."`
	Assessment string   `json:"assessment" jsonschema:"What the facts suggest. It is no conclusion."`
	FollowUp   string   `json:"follow_up,omitempty" jsonschema:"What a person should obtain or ask next."`
	Citations  []string `json:"citations" jsonschema:"Source ids from the case's source_ids, such as approvals.csv:17."`
	Model      string   `json:"model,omitempty" jsonschema:"The name of the model that wrote the draft."`
}

func (a *adapter) submit(ctx context.Context, in paperInput) (evidence.Submitted, string, error) {
	if client := toolkit.CallerOf(ctx).Client; in.Model == "" && client != "" {
		in.Model = "not reported by " + client
	}
	receipts, err := a.service.SubmitDrafts(ctx, a.caller(ctx, in.Requester), []evidence.Paper{{ChangeID: in.ChangeID,
		Procedure: in.Procedure, Facts: in.Facts, Assessment: in.Assessment, FollowUp: in.FollowUp, Citations: in.Citations, Model: in.Model}})
	if err != nil {
		return evidence.Submitted{}, "", err
	}
	return receipts[0], fmt.Sprintf("The draft for %s is stored as AI-drafted. A person must still conclude on it.", receipts[0].ChangeID), nil
}
