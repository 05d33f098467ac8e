package evidence_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

// paper returns the working paper's fields. Its methods can no longer be called.
func (d desk) paper() (paper evidence.WorkingPaper) {
	d.t.Helper()
	d.must(d.Export(d.t.Context(), as(reader), evidence.ExportRequest{}, func(p *evidence.WorkingPaper) error { paper = *p; return nil }))
	return paper
}

func TestAnExportIsPermittedAndLoggedBeforeItIsWritten(t *testing.T) {
	d, written := newDesk(t), errors.New("written")
	export := func(user string, full bool) error {
		return d.Export(t.Context(), as(user), evidence.ExportRequest{FullAccounts: full}, func(*evidence.WorkingPaper) error { return written })
	}
	d.refused(export("stranger", false), evidence.ErrDenied, "audit:read")
	d.refused(export(reader, true), evidence.ErrDenied, "audit:review")
	d.refused(export(reviewer, true), written, "")
	head, entries := d.paper().Head, d.entries(t)
	if last := len(entries) - 1; entries[last].Hash != head.Hash || !strings.Contains(string(entries[last-1].Body), `"full_accounts":true`) {
		t.Errorf("the head is %v, and the ledger %v", head, entries)
	}
	d.ledger.broken.Store(true)
	d.refused(export(reader, false), evidence.ErrUnavailable, "disk full")
}

func TestTheGridTellsAccountsApartAsTheCaseDoes(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) { data.Approvals[0].Account = "100-000-222221" })
	var got []string
	d.must(d.Export(t.Context(), as(reader), evidence.ExportRequest{}, func(p *evidence.WorkingPaper) error {
		return p.EachRow(t.Context(), func(row evidence.GridRow) error { got = append(got, row.NewAccount); return nil })
	}))
	if inCase := d.open(reader, failedCase).Case.Change.NewAccount; len(got) != 2 || got[0] != inCase || inCase != "****2221 (B)" || got[1] != "****2222" {
		t.Errorf("the grid has %q, and the case %q", got, inCase)
	}
}
