package evidence_test

import (
	"slices"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
)

func (d desk) signOff(user string, request evidence.SignOffRequest) error {
	_, err := d.SignOff(d.t.Context(), as(user), request)
	return err
}

func (d desk) addendum(user, changeID, text string) error {
	_, err := d.AddAddendum(d.t.Context(), as(user), changeID, text)
	return err
}

func TestSignOffNeedsAFinishedReviewAndASecondPerson(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) {
		data.Settings.Reviewers = append(data.Settings.Reviewers, controlstest.Keyer, "second-login")
		data.Settings.Aliases = map[string]string{"second-login": reviewer}
	})
	var plain evidence.SignOffRequest
	d.refused(d.signOff(manager, plain), evidence.ErrConflict, failedCase)
	d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
	d.source.Edit(func(data *controls.Data) { data.Payments[0].Amount = "1" })
	d.refused(d.signOff(manager, plain), evidence.ErrConflict, "stale: 1")
	seen := d.progress().Version
	d.must(d.conclude(reviewer, evidence.ConclusionRequest{ChangeID: failedCase, Conclusion: evidence.FollowUp, Comment: "Ask."}))
	d.refused(d.signOff(manager, plain), evidence.ErrInvalid, "follow-ups: 1")
	request := evidence.SignOffRequest{Comment: "With Treasury."}
	d.refused(d.signOff(manager, evidence.SignOffRequest{Comment: request.Comment, Seen: seen}), evidence.ErrConflict, "after you looked")
	for user, why := range map[string]string{reader: "audit:review", "AUDITOR": "second person", "second-login": "second person", controlstest.Keyer: "keyed"} {
		d.refused(d.signOff(user, request), evidence.ErrDenied, why)
	}
	d.must(d.signOff(manager, request))
	if d.must(d.signOff(manager, request)); d.stored("sign_off") != 1 {
		t.Errorf("%d sign-offs were stored", d.stored("sign_off"))
	}
}

func TestAPeriodOfNormalCasesNeedsOneConclusion(t *testing.T) {
	d := newDesk(t, func(data *controls.Data) { data.Changes[0].RequestedBy = controlstest.Requester })
	d.refused(d.signOff(manager, evidence.SignOffRequest{}), evidence.ErrConflict, "at least one case")
	d.must(d.conclude(reviewer, finding(normalCase, "Why.")))
	d.must(d.signOff(manager, evidence.SignOffRequest{}))
}

func TestAfterSignOffOnlyAddendaArePossible(t *testing.T) {
	d := newDesk(t)
	d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
	d.refused(d.addendum(reviewer, "", "Too soon."), evidence.ErrConflict, "not signed off")
	d.must(d.signOff(manager, evidence.SignOffRequest{Comment: normalCase + " 2026-09-03: 1002-456-789012"}))
	d.refused(d.conclude(reviewer, finding(normalCase, "Late.")), evidence.ErrConflict, "locked")
	d.refused(d.submit(paperSaying("Late.")), evidence.ErrConflict, "locked")
	d.refused(d.signOff("third", evidence.SignOffRequest{}), evidence.ErrConflict, "locked")
	d.refused(d.addendum(reader, "", "Note."), evidence.ErrDenied, "audit:review")
	d.refused(d.addendum(reviewer, "CHG-404", "Note."), evidence.ErrNotFound, "CHG-404")
	for _, changeID := range []string{"", failedCase, failedCase} {
		d.must(d.addendum(reviewer, changeID, "Returned from 220-000-222221."))
	}
	signed, review := d.progress().SignOff, d.open(reviewer, failedCase)
	if signed.Comment != normalCase+" 2026-09-03: ****9012" || len(signed.Addenda) != 2 || signed.Addenda[0].Text != "Returned from ****2221." || signed.Addenda[0].At.IsZero() {
		t.Errorf("got %+v", signed)
	}
	if review.Bar != evidence.PeriodLocked || len(review.Addenda) != 1 || len(review.Conclusions) != 1 {
		t.Errorf("got %+v", review)
	}
}

func TestAnEditAfterSignOffShowsAndDoesNotUnlock(t *testing.T) {
	d := newDesk(t)
	d.must(d.conclude(reviewer, finding(failedCase, "Why.")))
	d.must(d.signOff(manager, evidence.SignOffRequest{}))
	for want, edit := range map[string]func(*controls.Data){
		"payments.csv":       func(data *controls.Data) { data.Payments[1].Amount = "1" },
		"evidence.csv":       func(data *controls.Data) { data.Evidence = nil },
		"vendor_changes.csv": func(data *controls.Data) { data.Changes = data.Changes[1:] },
		"settings":           func(data *controls.Data) { data.Settings.PeriodEnd = controlstest.At("2026-09-30") },
	} {
		var before controls.Data
		d.source.Edit(func(data *controls.Data) { before = *data })
		d.source.Edit(edit)
		if p := d.progress(); p.State() != evidence.ChangedAfterSignOff || !slices.Equal(p.SignOff.Changed, []string{want}) {
			t.Errorf("%s: got %s and %v", want, p.State(), p.SignOff.Changed)
		}
		d.refused(d.conclude(reviewer, finding(normalCase, "Late.")), evidence.ErrConflict, "locked")
		d.must(d.addendum(reviewer, failedCase, want+" changed."))
		if d.source.Edit(func(data *controls.Data) { *data = before }); d.progress().State() != evidence.SignedOff {
			t.Errorf("with %s restored: %s", want, d.progress().State())
		}
	}
}
