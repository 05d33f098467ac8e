package mcpadapter_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/mcptest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type page struct {
	Rows        []controls.Row
	ApprovalIDs []string `json:"approval_ids"`
	PaymentIDs  []string `json:"payment_ids"`
}

// walk follows the cursor to the end, and lists the ids on every page.
func walk(t *testing.T, erp *mcptest.ERP, tool string, arguments args) (ids []string, pages int) {
	t.Helper()
	for arguments = maps.Clone(arguments); pages == 0 || arguments["cursor"] != ""; pages++ {
		reply := erp.Call(tool, arguments)
		if reply.Status != toolkit.Success || len(reply.JSON) >= toolkit.MaxReply {
			t.Fatalf("%s, page %d: %s in %d bytes: %s", tool, pages, reply.Status, len(reply.JSON), reply.Message)
		}
		var p page
		reply.Decode(&p)
		for _, row := range p.Rows {
			ids = append(ids, row.ChangeID)
		}
		ids, arguments["cursor"] = append(append(ids, p.ApprovalIDs...), p.PaymentIDs...), reply.NextCursor
	}
	return ids, pages
}

func TestEveryRecordOfACaseComesOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		data, want := controlstest.Clean(), []string{}
		approval, payment := data.Approvals[0], data.Payments[0]
		data.Approvals, data.Payments = data.Approvals[:0], data.Payments[:0]
		data.Changes[0].Reason = strings.Repeat("긴 사유 ", random.IntN(2)*9000)
		for i := range random.IntN(3) * 60 {
			approval.ID, approval.Note = fmt.Sprintf("APR-%03d", i), strings.Repeat(`"`, random.IntN(1+i%2*5000))
			data.Approvals, want = append(data.Approvals, approval), append(want, approval.ID)
		}
		for i := range 1 + random.IntN(400) {
			payment.ID = fmt.Sprintf("PAY-%03d", i)
			data.Payments, want = append(data.Payments, payment), append(want, payment.ID)
		}
		arguments := caseOf(controlstest.ChangeID, controlstest.Auditor)
		arguments["limit"] = []int{17, 50, 1 << 40}[random.IntN(3)]
		got, _ := walk(t, mcptest.New(t, data, mcpadapter.WithUser(controlstest.Auditor)), "get_case_evidence", arguments)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestTheLimitOfACaseCountsPayments(t *testing.T) {
	data := controlstest.Clean()
	data.Payments = append(data.Payments, data.Payments[0])
	data.Payments[1].ID = "PAY-2"
	arguments := caseOf(controlstest.ChangeID, controlstest.Auditor)
	arguments["limit"] = 1
	erp := mcptest.New(t, data, mcpadapter.WithUser(controlstest.Auditor))
	first := erp.Call("get_case_evidence", arguments)
	first.Want(`{"approval_ids": ["APR-1"], "evidence_ids": ["EVD-1"], "payment_ids": ["PAY-1"], "payment_count": 2}`)
	arguments["cursor"] = first.NextCursor
	erp.Call("get_case_evidence", arguments).Want(`{"payment_ids": ["PAY-2"], "change": {"change_id": "CHG-1"}}`)
}

func TestListsPageToTheEnd(t *testing.T) {
	data, want := controlstest.Clean(), []string{}
	change := data.Changes[0]
	data.Changes, data.Vendors[0].Name = nil, strings.Repeat("가", 20_000)
	for i := range 130 {
		change.ID, change.VendorID = fmt.Sprintf("C%03d", i), fmt.Sprint("V", i%40)
		data.Changes, want = append(data.Changes, change), append(want, change.ID)
	}
	erp := mcptest.New(t, data, allToolsets())
	for _, tool := range []string{"get_control_population", "select_day2_samples"} {
		got, pages := walk(t, erp, tool, args{"limit": 1000})
		if diff := cmp.Diff(want, got); diff != "" || pages < 2 {
			t.Errorf("%s in %d pages: %s", tool, pages, diff)
		}
	}
	if got, _ := walk(t, erp, "draw_sample", args{"size": 130, "seed": "s"}); len(got) != 130 {
		t.Errorf("the draw has %d rows", len(got))
	}

	cursor := erp.Call("get_control_population", nil).NextCursor
	erp.Call("select_day2_samples", args{"cursor": cursor}).Want(`{"status": "invalid_request"}`)
	erp.Call("get_control_population", args{"cursor": cursor, "status": "review"}).Want(`{"status": "invalid_request"}`)
	erp.Source.Edit(func(d *controls.Data) { d.Changes[0].Reason = "edited" })
	erp.Call("get_control_population", args{"cursor": cursor}).Want(`{"status": "invalid_request"}`)
}

func TestACaseFitsWhateverTheCurrencyColumnHolds(t *testing.T) {
	data := controlstest.Clean()
	back, payment := data.Changes[0], data.Payments[0]
	back.ID, back.OldAccount, back.NewAccount, back.ChangedAt = "CHG-2", back.NewAccount, back.OldAccount, payment.PaidAt
	data.Changes = append(data.Changes, back)
	for i := range 1000 {
		payment.ID, payment.Currency = fmt.Sprint("P", i), fmt.Sprint("C", i)
		data.Payments = append(data.Payments, payment)
	}
	mcptest.New(t, data, mcpadapter.WithUser(controlstest.Auditor)).Call("get_case_evidence", caseOf(controlstest.ChangeID, controlstest.Auditor)).
		Want(`{"status": "success", "payment_count": 1001}`)
}
