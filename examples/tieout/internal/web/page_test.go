package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/store"
)

const firstCase = "#/case?id=" + controlstest.ChangeID

func (b tab) conclude(judgement, comment string) {
	b.t.Helper()
	b.click("input[value=" + judgement + "]")
	b.write("#comment", comment)
	b.click("#submit")
}

func TestALearnerGoesFromTheDemoToAConclusion(t *testing.T) {
	address, notes := launch(t, demoFolder(t), "--state", t.TempDir())
	if !strings.Contains(notes, "U701") {
		t.Errorf("the launch does not say whom to act as: %s", notes)
	}
	b := openTab(t, address)
	for name, count := range map[string]string{"total": "30", "valid": "29", "normal": "21", "review": "8", "error": "1"} {
		b.see("#count-"+name+" b", count)
	}
	b.fits("choose-user")
	b.click("#count-review")
	b.see("#counted", "8 of 30")
	b.click(`tbody a[href*="CHG-2608-023"]`)
	b.write("#declared-user", "U601"+kb.Enter)
	b.see("[data-state=permission_denied]", "audit:read")
	b.fits("denied")
	b.lacks("#records")
	b.click("#change-user")
	b.click("#declare")
	b.see("[data-step=no_approval]", "R-02")
	b.see("#records", "PAY-2608-023")
	b.conclude("exception", "Nobody approved it.")
	b.see("#standing", "Nobody approved it.")
	b.see("#headline", "Exception")
	b.click("#back")
	b.see(".selected", "Exception")

	for _, id := range []string{"031", "032"} {
		b.click("#create")
		b.see("[data-state=created]", "CHG-2608-"+id)
		b.see("#counted", id[1:]+" changes")
		b.see(".selected", "CHG-2608-"+id)
		b.focused(".selected a")
	}
	b.fits("created")
	b.press(kb.Enter)
	b.see("[data-step=no_approval]", "R-02")
	b.click("#to-overview")
	b.see("#progress", "1 of 9 required")
	b.fits("learner")
}

func TestAFailedConnectionIsAStateOfItsOwn(t *testing.T) {
	dir := demoFolder(t)
	var installed atomic.Bool
	executable := func() (string, error) {
		if installed.Load() {
			return os.Executable()
		}
		return filepath.Join(dir, "absent"), nil
	}
	s := serveSite(t, &server{service: openService(t, dir), mcp: mcpCommand{executable, mcpArguments(dir, "", &app.Folder{})}})
	b := openTab(t, s.address()+"#/cases")
	b.click("#create")
	b.see("[data-state=connection_failed]", "Could not connect")
	b.fits("connection-failed")
	b.see("#counted", "30 changes")
	installed.Store(true)
	b.click("#retry")
	b.see(".selected", "CHG-2608-031")
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `<img src=x onerror="document.title='hit'"></td><script>alert(1)</script>{n}$&` + "\u202e"
	const id = `a/../b?c=d&id=e#f "<i>`
	data := controlstest.Clean()
	data.Vendors[0].Name, data.Vendors[0].Holder, data.Changes[0].Reason = hostile, hostile, hostile
	data.Approvals[0].Decision, data.Approvals[0].Note, data.Evidence[0].Status, data.Payments[0].Currency = hostile, hostile, "constructor", hostile
	data.Changes[0].ID, data.Approvals[0].ChangeID, data.Evidence[0].ChangeID = id, id, id
	data.Opening = []controls.VendorAccount{{VendorID: "V2", Name: hostile, Account: "330-000-333333"}}
	s := newSite(t, auditor, data)
	draw := check(s.service.Draw(t.Context(), evidence.Caller{}, evidence.DrawRequest{Size: 1, Seed: hostile}))(t)

	b := openTab(t, s.address())
	shows := func(selector string) {
		t.Helper()
		b.see(selector, hostile)
		b.lacks("main img, main script, main i")
	}
	shows("#unlogged")
	b.fits("hostile-overview")
	b.click(`a[href*="` + draw.ID + `"]`)
	shows("#drawn")
	b.click("#to-cases")
	shows(".vendor")
	b.fits("hostile-cases")
	b.click("tbody a")
	b.see("h1", id)
	shows("#vendor")
	shows("#timeline")
	shows("#records")
	b.fits("hostile-case")
	b.conclude("follow_up", "<i>why</i>")
	b.see("#standing", "<i>why</i>")
	b.lacks("main i")
}

func TestReviewFromDraftToAddendum(t *testing.T) {
	s := newSite(t, auditor, unapproved())
	second := evidence.Caller{User: partner}
	check(s.service.SubmitDrafts(t.Context(), second, []evidence.Paper{{ChangeID: controlstest.ChangeID, Procedure: "Read the case.",
		Facts: "R-02 fails.", Assessment: "Nobody approved it.", Citations: []string{"payments.csv:2"}, Model: "test-model"}}))(t)
	b := openTab(t, s.address()+firstCase)
	b.see("#draft", "AI-drafted")
	b.click("#draft button.source")
	b.focused("tr.cited")
	b.see("tr.cited", "PAY-1")

	check(s.service.Conclude(t.Context(), second, evidence.ConclusionRequest{ChangeID: controlstest.ChangeID, Conclusion: evidence.FollowUp, Comment: "Asked for the form."}))(t)
	b.conclude("exception", "There is no form.")
	b.see("[data-state=conflict]", "Not recorded")
	b.fits("conflict")
	b.see("#standing", "Asked for the form.")
	b.click("#submit")
	b.see("#standing", "There is no form.")
	b.see("#history", "Asked for the form.")

	s.source.Edit(func(data *controls.Data) { data.Payments[0].Amount = "9000000" })
	b.click("#to-overview")
	b.see("#progress", "1 conclusion is stale")
	b.click("#next-cases a")
	b.see("[data-state=stale]", "evidence changed")
	b.fits("stale")
	b.conclude("exception", "Still no form.")
	b.see("[data-state=recorded]", "")
	b.lacks("[data-state=stale]")

	b.click("#to-overview")
	b.click("#understood")
	b.click("#submit")
	b.see("[data-state=permission_denied]", "a second person must sign off")
	b.fits("sign-off")

	b = openTab(t, serveSite(t, &server{service: s.service, user: partner}).address())
	b.click("#understood")
	b.click("#submit")
	b.see("#signed-off", partner)
	b.fits("signed-off")
	b.visit(firstCase)
	b.see("[data-state=signed_off]", "locked")
	b.write("#comment", "The bank confirmed.")
	b.click("#submit")
	b.see("#addenda", "The bank confirmed.")
	b.fits("addendum")

	b.click("#to-overview")
	if paper := b.download("#export-html", "2026-08-working-paper.html"); !strings.Contains(paper, "Still no form.") || strings.Contains(paper, controlstest.NewAccount) {
		t.Errorf("the working paper lacks the conclusion, or shows an account:\n%s", paper)
	}
}

func TestFullAccountsAreForReviewersWhoAsk(t *testing.T) {
	const shown = `document.body.textContent.includes(%s)`
	s := newSite(t, auditor, unapproved())
	b := openTab(t, s.address()+firstCase)
	b.write("#comment", "Half a thought")
	if evaluate[bool](b, shown, controlstest.NewAccount) {
		t.Error("a full number is shown unasked")
	}
	b.click("#reveal")
	b.see("#timeline", controlstest.NewAccount)
	b.click("#language")
	b.see("#timeline", "승인 없음")
	b.see("#findings", controls.RuleDefinitions(controls.Korean)[1].Title)
	if evaluate[bool](b, shown, controlstest.NewAccount) {
		t.Error("full numbers outlive the view")
	}
	if got := evaluate[string](b, `document.documentElement.lang + ": " + document.querySelector("#comment").value`); got != "ko: Half a thought" {
		t.Errorf("after the switch of language: %q", got)
	}

	b = openTab(t, newSite(t, reader, unapproved()).address()+firstCase)
	b.see("[data-state=not_reviewer]", "audit:review")
	b.lacks("#reveal, #comment")

	b = openTab(t, newSite(t, "", unapproved()).address()+firstCase)
	b.see("[data-state=nobody]", "--as USER")
	b.fits("nobody")
	b.lacks("#declare, #records")
	b.visit("#/cases")
	b.lacks("#create")
}

// crowd has n changes, of which the even ones lack approval.
func crowd(n int) controls.Data {
	clean := controlstest.Clean()
	data := controls.Data{Users: clean.Users}
	for i := 1; i <= n; i++ {
		change, approval, vendor := clean.Changes[0], clean.Approvals[0], clean.Vendors[0]
		change.ID, change.VendorID, change.OldAccount, change.NewAccount = fmt.Sprintf("CHG-%03d", i), fmt.Sprint("V", i), "", fmt.Sprintf("220-%06d", i)
		approval.ChangeID, approval.Account = change.ID, change.NewAccount
		vendor.VendorID, vendor.Account, vendor.Name = change.VendorID, change.NewAccount, fmt.Sprintf("Firm %03d", i)
		data.Changes, data.Vendors = append(data.Changes, change), append(data.Vendors, vendor)
		if i%2 == 1 {
			data.Approvals = append(data.Approvals, approval)
		}
	}
	return data
}

func TestFiltersAndPages(t *testing.T) {
	b := openTab(t, newSite(t, auditor, crowd(120)).address())
	b.click(`#rules a[href*="R-02"][href*=fail]`)
	b.see("#counted", "60 of 120")
	b.click("#cases-next")
	b.see(".pager", "51–60 of 60")
	b.focused("#cases-next")
	b.click("tbody .vendor")
	b.see("h1", "CHG-102")
	b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.see(".pager", "51–60 of 60")
	b.choose("#filter-status", "normal")
	b.see("[data-state=empty]", "No case matches")
	b.click("#clear")
	b.write("#cases-number", "99"+kb.Enter)
	b.see(".pager", "101–120 of 120")
	b.fits("last-page")
}

func TestTheKeyboardAloneIsEnough(t *testing.T) {
	b := openTab(t, newSite(t, auditor, crowd(30)).address())
	b.see("#count-total", "30")
	b.press("l")
	b.see("#counted", "30 changes")
	b.press("/firm 01" + kb.Enter)
	b.see("#counted", "10 of 30")
	b.focused("tbody tr:first-child a")
	b.press("jjk" + kb.Enter)
	b.see("h1", "CHG-011")
	b.focused("h1")
	b.press("j")
	b.see("h1", "CHG-012")
	b.press("c" + kb.ArrowDown + kb.ArrowDown + kb.Tab + "just look, ok?")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.see("#standing", "Exception")
	b.see("#standing", "just look, ok?")
	b.press("?")
	b.see("dialog[open]", "Next case")
	b.fits("keys")
	b.press(kb.Escape)
	b.until(`!document.querySelector("dialog")`)
	b.press("l")
	b.focused(`.selected a[href*="CHG-012"]`)
	b.see("#counted", "10 of 30")
}

// slowSource opens its data only once it is let through.
type slowSource struct {
	*controlstest.Source
	gate chan struct{}
}

func (s slowSource) Open(ctx context.Context) (*controls.Export, error) {
	<-s.gate
	return s.Source.Open(ctx)
}

func TestLoadingEmptyAndFailedStates(t *testing.T) {
	source := slowSource{controlstest.NewSource(controls.Data{Settings: controls.Settings{Reviewers: []string{auditor}}}), make(chan struct{})}
	s := serveSite(t, &server{service: openService(t, t.TempDir(), store.WithSource(source)), user: auditor})
	letThrough := sync.OnceFunc(func() { close(source.gate) })
	defer letThrough()
	b := openTab(t, s.address())
	b.until(`document.querySelector("[data-state=loading]")`)
	b.fits("loading")
	letThrough()
	b.see("[data-state=empty]", "No changes")
	b.fits("empty")
	b.visit(firstCase)
	b.see("[data-state=not_found]", controlstest.ChangeID)

	source.Edit(func(data *controls.Data) { data.Settings.ApprovalDays = -1 })
	b.visit("#/cases")
	b.see("[data-state=unavailable]", "approval_days")
	b.fits("unavailable")
	source.Edit(func(data *controls.Data) { data.Settings.ApprovalDays = 0 })
	b.click("#retry")
	b.see("[data-state=empty]", "No changes")

	s.stop()
	b.click("#to-overview")
	b.see("[data-state=offline]", "does not answer")
}
