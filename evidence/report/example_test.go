package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/evidence/report"
	"github.com/tieout/tieout/store/memory"
)

func ExampleWrite() {
	service, err := evidence.New(evidence.Config{Source: controlstest.Clean(), Ledger: memory.NewLedger(), Now: time.Now})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	var page strings.Builder
	if err := service.Export(ctx, evidence.Caller{User: "auditor"}, evidence.ExportRequest{Name: "2026-08.html"}, func(paper *evidence.WorkingPaper) error {
		fmt.Println(paper.State)
		return report.Write(ctx, &page, report.HTML, paper)
	}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "UNFINISHED"))
	// Output:
	// awaiting_sign_off
	// true
}
