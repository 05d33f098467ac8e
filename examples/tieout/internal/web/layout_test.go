package web

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/evidence"
)

// fits checks the page at three widths. To look at it, name a folder in TIEOUT_SCREENSHOTS.
func (b tab) fits(name string) {
	b.t.Helper()
	name += "-" + evaluate[string](b, "document.documentElement.lang")
	for _, width := range []int64{360, 800, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		if extra := evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
			b.t.Errorf("%s is %d pixels too wide for %d", name, extra, width)
		}
		if squeezed := evaluate[string](b, `[...document.querySelectorAll("main :is(p, h2, h3, dd)")]
			.find(e => e.clientWidth < 40 && e.clientHeight > 60)?.textContent ?? ""`); squeezed != "" {
			b.t.Errorf("%s at %d pixels squeezes %q into a column", name, width, squeezed)
		}
		if spilled := evaluate[string](b, `[...document.querySelectorAll(".card")].find(e => e.scrollWidth > e.clientWidth)?.textContent ?? ""`); spilled != "" {
			b.t.Errorf("%s at %d pixels spills out of the card %.80q", name, width, spilled)
		}
		if dir := os.Getenv("TIEOUT_SCREENSHOTS"); dir != "" {
			picture := check(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(b.t)
			check(0, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o600))(b.t)
		}
	}
}

func TestEveryViewFitsInBothLanguages(t *testing.T) {
	service := openService(t, demoFolder(t))
	caller := evidence.Caller{User: "U701"}
	draw := check(service.Draw(t.Context(), caller, evidence.DrawRequest{Method: sampling.MonetaryUnit, Size: 8, Seed: "August close"}))(t)
	check(service.SubmitDrafts(t.Context(), caller, []evidence.Paper{{ChangeID: "CHG-2608-023", Model: "example-model",
		Procedure: "Read the change, its approvals, its evidence and its payments.", Facts: "R-02 fails: the change has no approval.",
		Assessment: "The control did not work for this change.", FollowUp: "Ask who released PAY-2608-023.", Citations: []string{"vendor_changes.csv:24"}}}))(t)
	check(service.Conclude(t.Context(), caller, evidence.ConclusionRequest{ChangeID: "CHG-2608-023", Conclusion: evidence.Exception, Comment: "Purchasing confirms that nobody approved it."}))(t)
	views := map[string]string{"overview": "#/", "cases": "#/cases", "draw": "#/draw?id=" + draw.ID}
	for _, number := range []string{"021", "023", "027", "030"} {
		views["case-"+number] = "#/case?id=CHG-2608-" + number
	}

	b := openTab(t, serveSite(t, &server{service: service, user: caller.User}).address())
	for _, language := range []string{"en", "ko"} {
		for name, hash := range views {
			b.visit(hash)
			b.see("html[lang="+language+"] [data-view]", "")
			b.lacks("[role=alert], .state")
			b.fits(name)
		}
		b.click("#language")
	}
	b.visit("#/")
	evaluate[chromedp.Void](b, `for (const figure of document.querySelectorAll(".count b")) figure.textContent = "1,000,000"`)
	b.fits("millions")
}

func TestTheTimelineNamesEachFaultOfTheDemo(t *testing.T) {
	b := openTab(t, serveSite(t, &server{service: openService(t, demoFolder(t)), user: "U703"}).address())
	for number, want := range map[string]string{
		"021": "",
		"022": "Approved after the change R-02",
		"023": "Changed with no approval R-02|Paid without approval",
		"024": "U302|Approved their own request R-03|U302",
		"025": "Not the account that was keyed R-04|****0168|****0186",
		"026": "Changed despite this rejection R-02|Paid without approval",
		"027": "Same person keyed the change R-03|U203|An employee's account|U203|Paid before the change back|Old account restored",
		"028": "Changed with no approval R-02|Paid without approval",
		"029": "Before or after the change? R-02",
	} {
		b.visit("#/case?id=CHG-2608-" + number)
		b.see("h1", number)
		if got := evaluate[string](b, `[...document.querySelectorAll("#timeline :is(.flags li, mark)")].map(e => e.textContent).join("|")`); got != want {
			t.Errorf("%s:\n got %s\nwant %s", number, got, want)
		}
		b.fits("fault-" + number)
	}
	b.visit("#/case?id=CHG-2608-027")
	const points = `[...document.querySelectorAll("#reason dt")].map(e => e.textContent + ": " + e.nextSibling.textContent.split(" ")[0]).join("|")`
	if got, want := evaluate[string](b, points), "R-03 Fail: U203|Changed and changed back: CHG-2608-028|Shared account: The"; got != want {
		t.Errorf("the reason's points:\n got %s\nwant %s", got, want)
	}
	b.click("#same-vendor")
	b.see("#counted", "2 of 30")
}
