package evidence_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
)

func finding(changeID, comment string) evidence.ConclusionRequest {
	return evidence.ConclusionRequest{ChangeID: changeID, Conclusion: evidence.Exception, Comment: comment}
}

func (d desk) conclude(user string, request evidence.ConclusionRequest) error {
	_, err := d.Conclude(d.t.Context(), as(user), request)
	return err
}

func (d desk) progress() (progress evidence.ReviewProgress) {
	d.t.Helper()
	d.must(d.Read(d.t.Context(), evidence.Caller{}, func(run *evidence.Run) (err error) {
		progress, err = run.ReviewProgress(d.t.Context())
		return err
	}))
	return progress
}

func TestAConclusionNeedsAReviewerAJudgementAndAComment(t *testing.T) {
	d := newDesk(t)
	d.refused(d.conclude(reader, finding("CHG-404", "Why.")), evidence.ErrDenied, "audit:review")
	d.refused(d.conclude(reviewer, finding("CHG-404", "Why.")), evidence.ErrNotFound, "CHG-404")
	d.refused(d.conclude(reviewer, finding(failedCase, " \u200b\n")), evidence.ErrInvalid, "comment is blank")
	d.refused(d.conclude(reviewer, evidence.ConclusionRequest{ChangeID: failedCase, Conclusion: "fine", Comment: "Why."}), evidence.ErrInvalid, "no_exception")
	d.ledger.broken.Store(true)
	d.refused(d.conclude(reviewer, finding(failedCase, "Why.")), evidence.ErrUnavailable, "disk full")
	if count := d.stored("conclusion"); count != 0 {
		t.Errorf("%d conclusions were stored", count)
	}
}

func TestNobodyConcludesOnTheirOwnChange(t *testing.T) {
	for user, role := range map[string]string{" REQUESTER": "requested", controlstest.Keyer: "keyed", controlstest.Approver: "approved", "second-login": "keyed"} {
		d := newDesk(t, func(data *controls.Data) {
			data.Settings.Reviewers, data.Settings.Aliases = []string{user}, map[string]string{"second-login": controlstest.Keyer}
		})
		d.refused(d.conclude(user, finding(normalCase, "Fine.")), evidence.ErrDenied, role)
		if review := d.open(user, normalCase); review.MayConclude || review.Bar != evidence.OwnChange || d.stored("refusal") != 1 {
			t.Errorf("%s: %+v", user, review)
		}
	}
}

func TestHistoryIsAppendOnlyAndADoubleSubmitStoresOne(t *testing.T) {
	d := newDesk(t)
	request := finding(failedCase, "Paid to 220000222221.")
	request.Seen = d.open(reviewer, failedCase).Seen
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := d.conclude(reviewer, request); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	d.must(d.conclude(reviewer, finding(failedCase, "On reflection.")))
	history := d.open(reader, failedCase).Conclusions
	if len(history) != 2 || history[0].Comment != "Paid to ****2221." || !history[0].Superseded || history[1].Superseded {
		t.Errorf("got %+v", history)
	}
}

func TestTwoReviewersCannotOverwriteEachOtherUnseen(t *testing.T) {
	for _, seen := range []bool{false, true} {
		d, users := newDesk(t), []string{reviewer, manager}
		request, errs := finding(failedCase, "The same words."), make([]error, 2)
		if seen {
			request.Seen = d.open(reviewer, failedCase).Seen
		}
		var group sync.WaitGroup
		for i, user := range users {
			group.Go(func() { errs[i] = d.conclude(user, request) })
		}
		group.Wait()
		conflict, ok := errors.AsType[*evidence.SupersedeError](errors.Join(errs...))
		if !ok || d.stored("conclusion") != 1 {
			t.Fatalf("got %v, and %d conclusions", errs, d.stored("conclusion"))
		}
		request.Seen, request.Supersede = nil, conflict.Standing.Entry
		d.must(d.conclude("third", request))
		d.refused(d.conclude(users[1-slices.Index(errs, nil)], request), evidence.ErrConflict, "third concluded exception")
	}
}

func TestAConclusionIsRefusedIfWhatWasSeenHasChanged(t *testing.T) {
	d, request := newDesk(t), finding(failedCase, "Why.")
	request.Seen = d.open(reviewer, failedCase).Seen
	d.must(d.submit(paperSaying("Facts.")))
	d.refused(d.conclude(reviewer, request), evidence.ErrConflict, "new draft")
	request.Seen = d.open(reviewer, failedCase).Seen
	d.source.Edit(func(data *controls.Data) { data.Payments[0].Amount = "1" })
	d.refused(d.conclude(reviewer, request), evidence.ErrConflict, "evidence")
}

func TestWhatMakesAConclusionStale(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*controls.Data)
		want evidence.Staleness
	}{
		"its reason":        {func(d *controls.Data) { d.Changes[0].Reason = "other" }, evidence.EvidenceChanged},
		"its approval":      {func(d *controls.Data) { d.Approvals[0].DecidedAt = controlstest.At("2026-08-09 10:00:01") }, evidence.EvidenceChanged},
		"its evidence gone": {func(d *controls.Data) { d.Evidence = d.Evidence[1:] }, evidence.EvidenceChanged},
		"its payment twice": {func(d *controls.Data) { d.Payments = append(d.Payments, d.Payments[0]) }, evidence.EvidenceChanged},
		"hidden digits":     {func(d *controls.Data) { d.Changes[0].OldAccount = "990-000-111111" }, evidence.EvidenceChanged},
		"its vendor":        {func(d *controls.Data) { d.Vendors[0].Name = "GAON TRADING" }, evidence.EvidenceChanged},
		"a new signal":      {func(d *controls.Data) { d.Users[3].Account = d.Changes[0].NewAccount }, evidence.EvidenceChanged},
		"a verdict":         {func(d *controls.Data) { d.Settings.RequiredApprovers = 2 }, evidence.EvidenceChanged},
		"removed":           {func(d *controls.Data) { d.Changes = d.Changes[1:] }, evidence.CaseRemoved},
		"another case":      {func(d *controls.Data) { d.Changes[1].Reason, d.Approvals = "other", d.Approvals[:1] }, ""},
		"a new user":        {func(d *controls.Data) { d.Users = slices.Insert(d.Users, 0, controls.User{ID: "new"}) }, ""},
		"an idle setting":   {func(d *controls.Data) { d.Settings.DormantDays = 400 }, ""},
		"rows reordered": {func(d *controls.Data) {
			slices.Reverse(d.Changes)
			slices.Reverse(d.Approvals)
			slices.Reverse(d.Vendors)
			slices.Reverse(d.Evidence)
			slices.Reverse(d.Payments)
			slices.Reverse(d.Users)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
			var before controls.Data
			d.source.Edit(func(data *controls.Data) { before = *data })
			d.source.Edit(c.edit)
			if got := d.paper().Conclusions[0].Stale; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if p := d.progress(); (p.Exception == 1) != (c.want == "") || (p.Stale == 1) != (c.want == evidence.EvidenceChanged) || (p.Removed == 1) != (c.want == evidence.CaseRemoved) {
				t.Errorf("the progress is %+v", p)
			}
			d.source.Edit(func(data *controls.Data) { *data = before })
			if p := d.progress(); !p.Finished() {
				t.Errorf("with the data restored: %+v", p)
			}
		})
	}
}

func TestANewDraftMakesAConclusionStaleUntilItIsMadeAgain(t *testing.T) {
	d := newDesk(t)
	d.must(d.submit(paperSaying("First.")))
	d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
	for _, step := range []struct {
		facts string
		want  evidence.Staleness
	}{{"First.", ""}, {"Second.", evidence.DraftChanged}} {
		d.must(d.submit(paperSaying(step.facts)))
		if got := d.open(reader, failedCase).Conclusions[0].Stale; got != step.want {
			t.Errorf("after %q: got %q", step.facts, got)
		}
	}
	if d.must(d.conclude(reviewer, finding(failedCase, "Why."))); !d.progress().Finished() || d.stored("conclusion") != 2 {
		t.Errorf("got %+v", d.progress())
	}
}

func TestRowsWithARepeatedOrBlankIDAreOneCase(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) {
		data.Changes = append(data.Changes, data.Changes[0], controls.Change{VendorID: "V8"}, controls.Change{VendorID: "V9"})
		data.Changes[2].ChangedBy = manager
	})
	d.refused(d.conclude(manager, finding(failedCase, "Why.")), evidence.ErrDenied, "keyed")
	d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
	d.must(d.conclude(reviewer, finding(evidence.BlankChangeID, "Why.")))
	d.source.Edit(func(data *controls.Data) { slices.Reverse(data.Changes) })
	if p := d.progress(); p.Required != 4 || !p.Finished() {
		t.Errorf("got %+v", p)
	}
}
