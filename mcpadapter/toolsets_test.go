package mcpadapter_test

import (
	"strings"
	"testing"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/mcptest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func TestSampling(t *testing.T) {
	erp := mcptest.Demo(t, allToolsets())
	erp.Call("plan_sample", args{"tolerable": 0.05, "expected": 0.01}).Want(`{"sample_size": 93}`)
	erp.Call("evaluate_sample", args{"size": 93, "deviations": 1, "tolerable": 0.05}).Want(`{"within_tolerable": true, "confidence": 0.95}`)
	reply := erp.Call("draw_sample", args{"size": 29, "seed": "August", "requester_user_id": "U701"})
	reply.Want(`{"row_count": 29, "review_count": 8, "drawn_by": "U701", "excluded": [{"change_id": "CHG-2608-030"}]}`)
	var draw evidence.Draw
	reply.Decode(&draw)
	erp.Call("evaluate_sample", args{"draw_id": draw.ID}).Want(`{"deviations": 8, "sample_size": 29}`)
	erp.Call("evaluate_sample", args{"draw_id": draw.ID, "deviating": []string{}}).Want(`{"deviations": 0}`)

	erp.Call("plan_sample", args{"tolerable": 0.05, "expected": 0.06}).Want(`{"status": "invalid_request"}`)
	erp.Call("draw_sample", args{"size": 30, "seed": "August"}).Want(`{"status": "invalid_request"}`)
	for _, arguments := range []args{
		{"size": 12, "deviations": 8, "method": "targeted"}, {"draw_id": "select_day2_samples"}, {"size": 12},
		{"draw_id": draw.ID, "deviations": 0}, {"size": 12, "deviations": 0, "confidence": 0},
	} {
		erp.Call("evaluate_sample", arguments).Want(`{"status": "invalid_request"}`)
	}
}

func TestPapers(t *testing.T) {
	erp := mcptest.Demo(t, allToolsets())
	paper := args{"change_id": "CHG-2608-023", "requester_user_id": "U701", "procedure": "Read the case.", "model": "example-model",
		"facts": "APR-2608-001 approved it.", "assessment": "Fine.", "citations": []string{"approvals.csv:2"}}
	refused := erp.Call("submit_working_paper", paper)
	for _, reason := range []string{"APR-2608-001", "approvals.csv:2", "R-02"} {
		if refused.Status != toolkit.InvalidRequest || !strings.Contains(refused.Message, reason) {
			t.Errorf("want %s in %s", reason, refused.JSON)
		}
	}
	paper["facts"], paper["citations"] = "R-02 failed, and PAY-2608-023 was paid.", []string{"vendor_changes.csv:24"}
	erp.Call("submit_working_paper", paper).Want(`{"status": "success", "repeat": false}`)
	review, err := erp.Service.OpenReview(t.Context(), evidence.Caller{User: "U701"}, evidence.CaseQuery{ChangeID: "CHG-2608-023"})
	if err != nil || !review.Draft.AIDrafted || review.Draft.Model != "example-model" {
		t.Errorf("got %+v, %v", review, err)
	}
	paper["requester_user_id"] = "U703"
	erp.Call("submit_working_paper", paper).Want(`{"status": "permission_denied"}`)
}
