package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
)

// Bar says why a caller may not conclude on a case.
type Bar string

// The bars.
const (
	NotReviewer  Bar = "not_reviewer" // the caller lacks audit:review
	OwnChange    Bar = "own_change"   // the caller requested, keyed or approved it
	PeriodLocked Bar = "signed_off"
)

// CaseReview is a case with everything that a reviewer needs to conclude on it.
type CaseReview struct {
	Case *CaseFile `json:"case"`
	// Draft is the latest draft, or nil.
	Draft *Draft `json:"draft"`
	// Conclusions is the history, oldest first. The last is the one that counts.
	Conclusions []Conclusion `json:"conclusions"`
	// Addenda are those about this case, oldest first.
	Addenda []Addendum `json:"addenda"`

	MayConclude bool `json:"may_conclude"`
	// Bar and BarReason say why not, as a code and as an English sentence.
	Bar       Bar    `json:"bar"`
	BarReason string `json:"bar_reason"`
	// Seen goes into the [ConclusionRequest]. It is nil unless MayConclude.
	Seen *Seen `json:"seen"`
}

// OpenReview is [Service.Case] with the case's draft and conclusions, logged as
// one read. It takes [BlankChangeID] too.
func (s *Service) OpenReview(ctx context.Context, caller Caller, query CaseQuery) (review *CaseReview, err error) {
	switch query.ChangeID = strings.TrimSpace(query.ChangeID); query.ChangeID {
	case "":
		return nil, refuse(ErrInvalid, "change_id is blank: name a change of the population")
	case BlankChangeID:
		query.ChangeID = ""
	}
	err = s.withRun(ctx, caller, func(run *Run) (err error) {
		review, err = run.openReview(ctx, query)
		return err
	})
	return review, err
}

func (r *Run) openReview(ctx context.Context, query CaseQuery) (*CaseReview, error) {
	c, err := openCase(ctx, r, query, func(c *controls.Case) *controls.Case { return c })
	if err != nil {
		return nil, err
	}
	d, err := r.dossier(caseName(query.ChangeID))
	if err != nil {
		return nil, err
	}
	var history caseHistory
	var signOff *SignOff
	if err := r.service.viewLedger(ctx, func(tx Tx) (err error) {
		if history, err = readHistory(tx, d.name); err == nil {
			signOff, err = r.readSignOff(tx)
		}
		return err
	}); err != nil {
		return nil, err
	}
	review := &CaseReview{Case: r.caseFile(c, query.FullAccounts), Conclusions: history.showConclusions(d.fingerprint), Addenda: []Addendum{}}
	if last := latest(history.drafts); last != nil {
		review.Draft = new(showDraft(*last, d))
	}
	if signOff != nil {
		review.Addenda = slices.DeleteFunc(signOff.Addenda, func(a Addendum) bool { return a.ChangeID != d.name })
		review.Bar, review.BarReason = PeriodLocked, lockedError(signOff.Stamp).Error()
		return review, nil
	}
	user := strings.TrimSpace(r.caller.User)
	if user == "" {
		user = strings.TrimSpace(r.caller.Claimed)
	}
	if err := r.permit(ctx, user, CanReview); errors.Is(err, ErrDenied) {
		review.Bar, review.BarReason = NotReviewer, err.Error()
	} else if err != nil {
		return nil, err
	} else if err := r.checkIndependent(d, user); err != nil {
		review.Bar, review.BarReason = OwnChange, err.Error()
	} else {
		review.MayConclude, review.Seen = true, &Seen{d.fingerprint, latestSeq(history.drafts), latestSeq(history.conclusions)}
	}
	return review, nil
}
