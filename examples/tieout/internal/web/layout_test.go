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

// To look at the views, name a folder in TIEOUT_SCREENSHOTS.
func TestEveryViewFitsInBothLanguages(t *testing.T) {
	service := openService(t, demoFolder(t))
	caller := evidence.Caller{User: "U701"}
	draw := check(service.Draw(t.Context(), caller, evidence.DrawRequest{Method: sampling.MonetaryUnit, Size: 8, Seed: "August close"}))(t)
	check(service.SubmitDrafts(t.Context(), caller, []evidence.Paper{{ChangeID: "CHG-2608-023", Model: "example-model",
		Procedure: "Read the change, its approvals, its evidence and its payments.", Facts: "R-02 fails: the change has no approval.",
		Assessment: "The control did not work for this change.", FollowUp: "Ask who released PAY-2608-023.", Citations: []string{"vendor_changes.csv:24"}}}))(t)
	check(service.Conclude(t.Context(), caller, evidence.ConclusionRequest{ChangeID: "CHG-2608-023", Conclusion: evidence.Exception, Comment: "Purchasing confirms that nobody approved it."}))(t)
	views := map[string]string{"overview": "#/", "cases": "#/cases", "draw": "#/draw?id=" + draw.ID, "case-023": "#/case?id=CHG-2608-023", "case-030": "#/case?id=CHG-2608-030"}
	screenshots := os.Getenv("TIEOUT_SCREENSHOTS")
	for n := 21; n < 30 && screenshots != ""; n++ {
		views[fmt.Sprintf("case-%03d", n)] = fmt.Sprintf("#/case?id=CHG-2608-%03d", n)
	}

	b := openTab(t, serveSite(t, &server{service: service, user: caller.User}).address())
	for _, language := range []string{"en", "ko"} {
		for name, hash := range views {
			b.visit(hash)
			b.see("html[lang="+language+"] [data-view]", "")
			b.lacks("[role=alert], .state")
			for _, width := range []int64{360, 800, 1280} {
				b.do(chromedp.EmulateViewport(width, 900))
				if extra := evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
					t.Errorf("%s in %s is %d pixels too wide for %d", name, language, extra, width)
				}
				if screenshots != "" {
					picture := check(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(t)
					check(0, os.WriteFile(filepath.Join(screenshots, fmt.Sprintf("%s-%s-%d.png", name, language, width)), picture, 0o600))(t)
				}
			}
		}
		b.click("#language")
	}
}
