package evidence_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
)

// desk is a period under review. Its first change fails R-03, and its second is normal.
type desk struct {
	door
	t *testing.T
}

const (
	failedCase = "CHG-2608-001"
	normalCase = "CHG-2608-002"
	reviewer   = controlstest.Auditor
	manager    = "manager"
	reader     = "reader"
)

func as(user string) evidence.Caller { return evidence.Caller{User: user} }

func newDesk(t *testing.T, edits ...func(*controls.Data)) desk {
	t.Helper()
	return desk{newDoor(t, func(data *controls.Data) {
		clean := controlstest.Clean()
		*data = controls.Data{Users: clean.Users, Settings: controls.Settings{Reviewers: []string{manager, "third"}, Readers: []string{reader}}}
		for _, n := range []string{"1", "2"} {
			c, a, v, e, p := clean.Changes[0], clean.Approvals[0], clean.Vendors[0], clean.Evidence[0], clean.Payments[0]
			c.ID, c.VendorID, c.OldAccount, c.NewAccount = "CHG-2608-00"+n, "V100"+n, "110-000-11111"+n, "220-000-22222"+n
			a.ID, a.ChangeID, a.Account = "APR-2608-00"+n, c.ID, c.NewAccount
			e.ID, e.ChangeID, e.Account = "EVD-2608-00"+n, c.ID, c.NewAccount
			p.ID, p.VendorID, p.Account, p.Amount = "PAY-2608-00"+n, c.VendorID, c.NewAccount, "46200000"
			v.VendorID, v.Account = c.VendorID, c.NewAccount
			data.Changes, data.Approvals, data.Vendors = append(data.Changes, c), append(data.Approvals, a), append(data.Vendors, v)
			data.Evidence, data.Payments = append(data.Evidence, e), append(data.Payments, p)
		}
		data.Changes[0].RequestedBy = controlstest.Approver
		for _, edit := range edits {
			edit(data)
		}
	}), t}
}

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) refused(err, kind error, words string) {
	d.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		d.t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

// stored counts the ledger's entries of a kind.
func (d desk) stored(kind string) int {
	return len(slices.DeleteFunc(d.entries(d.t), func(e evidence.Entry) bool { return e.Kind != kind }))
}

func (d desk) open(user, changeID string) *evidence.CaseReview {
	d.t.Helper()
	review, err := d.OpenReview(d.t.Context(), as(user), evidence.CaseQuery{ChangeID: changeID})
	d.must(err)
	return review
}

func (d desk) submit(papers ...evidence.Paper) error {
	_, err := d.SubmitDrafts(d.t.Context(), as(reviewer), papers)
	return err
}

func paperSaying(facts string) evidence.Paper {
	return evidence.Paper{ChangeID: failedCase, Procedure: "Read the evidence.", Facts: facts, Assessment: "R-03 failed.",
		Citations: []string{"approvals.csv:2"}, Model: "model-4-5-20250929"}
}

func TestADraftIsStoredOnceAsAIDrafted(t *testing.T) {
	d, paper := newDesk(t), paperSaying("PAY-2608-001 (payments.csv:2) went to 220 000 222221, not 1002-456-789012.")
	for _, repeat := range []bool{false, true} {
		receipts, err := d.SubmitDrafts(t.Context(), as(reviewer), []evidence.Paper{paper})
		if d.must(err); receipts[0].Repeat != repeat || d.stored("draft") != 1 {
			t.Errorf("got %+v, and %d drafts", receipts, d.stored("draft"))
		}
	}
	draft := d.open(reader, failedCase).Draft
	if diff := cmp.Diff(&evidence.Draft{Stamp: evidence.Stamp{Entry: draft.Entry, By: reviewer, At: draft.At}, ChangeID: failedCase,
		Procedure: paper.Procedure, Facts: "PAY-2608-001 (payments.csv:2) went to ****2221, not ****9012.", Assessment: paper.Assessment,
		AIDrafted: true, Model: paper.Model, Citations: []evidence.Citation{
			{SourceID: "approvals.csv:2", CitedAs: "approvals.csv:2", RecordID: "APR-2608-001"},
			{SourceID: "payments.csv:2", CitedAs: "payments.csv:2", RecordID: "PAY-2608-001"},
		}}, draft); diff != "" {
		t.Error(diff)
	}
	if ledger, _ := json.Marshal(d.entries(t)); strings.Contains(string(ledger), "222221") || strings.Contains(string(ledger), "789012") {
		t.Errorf("the ledger holds an account: %s", ledger)
	}
}

func TestARefusalGivesEveryReasonAndStoresNothing(t *testing.T) {
	d := newDesk(t)
	good, bad, unknown := paperSaying("Nothing is amiss."), paperSaying("APR-2608-002 covers it, see evidence.csv:3."), paperSaying("Facts.")
	good.ChangeID, good.Citations, unknown.ChangeID = normalCase, []string{"approvals.csv:3"}, "CHG-404"
	bad.Procedure, bad.Assessment, bad.Citations = "Tested R-03.", "R-030 is fine.", []string{"approvals.csv:2", "approvals.csv:3"}
	refusal, ok := errors.AsType[*evidence.DraftsError](d.submit(good, bad, unknown, good, evidence.Paper{ChangeID: " ", Facts: strings.Repeat("가", evidence.MaxTextLength+1)}))
	if !ok {
		t.Fatal("the batch was not refused")
	}
	want := map[int][]string{2: {`cites "approvals.csv:3"`, `cites "evidence.csv:3"`, `record "APR-2608-002"`, "leaves out R-03"}, 3: {`no change "CHG-404"`},
		4: {"draft 1 is about the same change"}, 5: {"change_id is blank", "procedure is blank", "facts has 20001 characters", "assessment is blank", "no citations"}}
	for _, draft := range refusal.Refused {
		if !slices.EqualFunc(draft.Reasons, want[draft.Number], strings.Contains) {
			t.Errorf("draft %d: got %q, want %q", draft.Number, draft.Reasons, want[draft.Number])
		}
	}
	if len(refusal.Refused) != len(want) || d.stored("draft") != 0 || d.stored("refusal") != 1 {
		t.Errorf("got %v, %d drafts and %d refusals", refusal, d.stored("draft"), d.stored("refusal"))
	}
}

func TestHonestProseIsStoredAsWritten(t *testing.T) {
	d := newDesk(t)
	for _, facts := range []string{
		"CHG-2608-001은 V1001의 건이며 PAY-2608-001으로 46,200,000원(46200000 KRW, 4,620만 원)을 지급했다.",
		"R-03 2026-08-13 기준 미충족. U102 2026-08-12 09:39:00 요청, 14:26:15 2026-08-13T14:26:15+09:00 입력.",
		"2026.08.13 14:26 입력, 2026/08/18 지급, 8/13-8/18, 2026년 8월 13일 14시. 승인 1건, 결재 2단계, 지급 30일 전.",
		"The period is 2026-08-01~2026-08-31 (2026-08-01 - 2026-08-31). Bank 011 2026-08-13, ****1111 → ****2221 2026-08-18.",
		"Per ISA-240, SOX-404, K-IFRS 1109, AS 2201, ISO-27001, FY2026-Q3, SHA-256 and v2.1, on 15-Apr-26 and in Apr-2026.",
		"Policy FIN-2019-001 and 내규 제2026-001호 apply; see ticket INC-0012.",
		"See approvals.csv:2, (evidence.csv:2)에 따르면, vendors.csv:2. payments.csv:2 2026-08-31. Rejections in approvals.csv:none.",
		"A CHG-2608-001-related pay-out on pay-day-1, filed as CHG-2608-001.pdf; apr-2608-001 is the approval.",
	} {
		if err := d.submit(paperSaying(facts)); err != nil {
			t.Errorf("%s: %v", facts, err)
		} else if got := d.open(reader, failedCase).Draft.Facts; got != facts {
			t.Errorf("%s\nbecame %s", facts, got)
		}
	}
	for _, assessment := range []string{"R-03이 미충족이다.", "규칙R03 위반", "r‑03 failed", "Ｒ－０３", "R-02/R-03"} {
		paper := paperSaying("Facts.")
		paper.Assessment = assessment
		d.must(d.submit(paper))
	}
}

func TestAnAccountBesideAnIDOrADateIsStillMasked(t *testing.T) {
	d := newDesk(t)
	for _, before := range []string{"R-03 ", "2026-08-10 ", "V1001 ", "46200000 ", failedCase + " "} {
		for _, account := range []string{"1002 456 789012", "1002-456-789012", "1002456789012", "2026-08-1789012"} {
			d.must(d.submit(paperSaying(before + account + " 2026-08-11")))
			if got, want := d.open(reader, failedCase).Draft.Facts, before+"****9012 2026-08-11"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestARangeOfLinesCitesEachOfThem(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) {
		data.Approvals = slices.Insert(data.Approvals, 1, data.Approvals[0])
		data.Approvals[1].ID, data.Approvals[1].Stage = "APR-2608-001B", "second"
	})
	if d.must(d.submit(paperSaying("See approvals.csv:2-3."))); len(d.open(reader, failedCase).Draft.Citations) != 2 {
		t.Error("the range was not bound to two rows")
	}
	d.refused(d.submit(paperSaying("See approvals.csv:2-4.")), evidence.ErrInvalid, `"approvals.csv:4"`)
}

func TestMadeUpIDsAreRefusedInAnySpelling(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) { data.Changes[0].Reason = "Approved under APR-2608-777" })
	for _, id := range []string{"APR-2608-777", "APR-9", "apr-2608-002", "APR‑2608‑002", "ＡＰＲ－２６０８－００２", "APR-2608-001C", "APR-X999", "APR-FAKE-001",
		"EVD-2608-001-2", "PAY-2607-001", normalCase, "V1002", "V9999", "REQ-2608-001"} {
		d.refused(d.submit(paperSaying("근거는 "+id+"이다.")), evidence.ErrInvalid, "names the record")
	}
}

func TestIDStylesAreLearnedFromTheExports(t *testing.T) {
	for _, c := range []struct{ own, other, madeUp string }{
		{"WF0000123", "WF0000124", "WF0000999"},
		{"품의-2026-0001", "품의-2026-0002", "품의-2026-0077"},
		{"0004711", "0004712", "0004999"},
		{"5100000001", "5100000002", "5100000999"},
		{"3f2b8c1e-9a47-4d10-b6aa-123456789012", "77aa8c1e-9a47-4d10-b6aa-0c5d1e2f3a4b", "deadbeef-1a47-4d10-b6aa-0c5d1e2f3a4b"},
	} {
		d := newDesk(t, func(data *controls.Data) { data.Approvals[0].ID, data.Approvals[1].ID = c.own, c.other })
		facts := "Approval " + c.own + " of 2026-08-09 came before 46200000 KRW was paid."
		if d.must(d.submit(paperSaying(facts))); d.open(reader, failedCase).Draft.Facts != facts {
			t.Errorf("%s became %s", facts, d.open(reader, failedCase).Draft.Facts)
		}
		for _, id := range []string{c.other, c.madeUp} {
			d.refused(d.submit(paperSaying("Approval "+id+" covers it.")), evidence.ErrInvalid, "names the record")
		}
	}
}

func TestDraftsNeedReviewPermissionAndARealChange(t *testing.T) {
	d := newDesk(t, asTraining)
	_, err := d.SubmitDrafts(t.Context(), as(reader), []evidence.Paper{{ChangeID: "CHG-404"}})
	d.refused(err, evidence.ErrDenied, "audit:review")
	row, err := d.CreateCase(t.Context(), evidence.Caller{}, "")
	d.must(err)
	d.refused(d.submit(evidence.Paper{ChangeID: row.ChangeID, Procedure: "Read.", Facts: "R-02", Assessment: "Failed.", Citations: []string{row.SourceID}}),
		evidence.ErrInvalid, "training row")
}

func TestCitationsFollowTheirRows(t *testing.T) {
	d := newDesk(t)
	d.must(d.submit(paperSaying("Facts.")))
	for _, step := range []struct {
		edit    func(*controls.Data)
		today   string
		changed bool
	}{
		{func(data *controls.Data) { slices.Reverse(data.Approvals) }, "approvals.csv:3", false},
		{func(data *controls.Data) { data.Approvals[1].Note = "edited" }, "approvals.csv:3", true},
		{func(data *controls.Data) { data.Approvals = data.Approvals[:1] }, "", true},
	} {
		d.source.Edit(step.edit)
		draft := d.open(reader, failedCase).Draft
		if want := (evidence.Citation{SourceID: step.today, CitedAs: "approvals.csv:2", RecordID: "APR-2608-001", Changed: step.changed}); draft.Citations[0] != want || draft.Stale != step.changed {
			t.Errorf("got %+v, want %+v", draft, want)
		}
	}
}
