package evidence

import (
	"context"
	"strings"
	"time"
)

// Judgement is what a reviewer concludes.
type Judgement string

// The judgements.
const (
	NoException Judgement = "no_exception"
	FollowUp    Judgement = "follow_up"
	Exception   Judgement = "exception"
)

// Staleness says why a conclusion no longer stands. Blank means that it does.
type Staleness string

// The kinds of staleness.
const (
	EvidenceChanged Staleness = "evidence_changed" // the case's records or verdicts
	DraftChanged    Staleness = "draft_changed"
	CaseRemoved     Staleness = "case_removed" // the exports no longer hold the change
)

// Conclusion is a person's judgement of one case.
type Conclusion struct {
	Stamp
	ChangeID   string    `json:"change_id"`
	Conclusion Judgement `json:"conclusion"`
	Comment    string    `json:"comment"`
	// Draft is the entry of the draft that it was made on, or 0.
	Draft uint64 `json:"draft_entry"`
	// Superseded means that a later conclusion took its place.
	Superseded bool      `json:"superseded"`
	Stale      Staleness `json:"stale"`
	// Repeat is set by [Service.Conclude] if this very conclusion already stood.
	Repeat bool `json:"repeat,omitempty"`
}

// Seen is what a reviewer had in front of them. Take it from [CaseReview].
type Seen struct {
	Evidence   string `json:"evidence"`
	Draft      uint64 `json:"draft"`
	Conclusion uint64 `json:"conclusion"`
}

// ConclusionRequest asks to record a conclusion.
type ConclusionRequest struct {
	ChangeID   string    `json:"change_id"`
	Conclusion Judgement `json:"conclusion"`
	Comment    string    `json:"comment"`
	// Seen makes the request an [ErrConflict] unless the evidence, the draft and
	// the latest conclusion are still these.
	Seen *Seen `json:"seen"`
	// Supersede lets a request with no Seen replace another person's conclusion:
	// the one with this ledger entry, and no later one.
	Supersede uint64 `json:"-"`
}

// SupersedeError is the [ErrConflict] of a request that would replace another
// person's conclusion unseen.
type SupersedeError struct{ Standing Conclusion }

func (e *SupersedeError) Error() string {
	c := e.Standing
	return c.By + " concluded " + string(c.Conclusion) + " on " + c.ChangeID + " at " + c.At.Format(time.RFC3339) + ": " + c.Comment
}

// Is makes the error an [ErrConflict].
func (e *SupersedeError) Is(target error) bool { return target == ErrConflict }

const conclusionKind = "conclusion"

type conclusionRecord struct {
	attempt
	ChangeID   string    `json:"change_id"`
	Conclusion Judgement `json:"conclusion"`
	Comment    string    `json:"comment"`
	Evidence   string    `json:"evidence"`
	Draft      uint64    `json:"draft,omitempty"`
}

// Conclude adds a conclusion to a case's history, bound to its evidence and
// draft as they are now. It needs audit:review and a person who took no part in
// the change. It is for people: never offer it to an agent.
func (s *Service) Conclude(ctx context.Context, caller Caller, request ConclusionRequest) (conclusion Conclusion, err error) {
	switch {
	case strings.TrimSpace(request.ChangeID) == "":
		return conclusion, refuse(ErrInvalid, "change_id is blank: name a change of the population, or %s for the rows that have no id", BlankChangeID)
	case request.Conclusion != NoException && request.Conclusion != FollowUp && request.Conclusion != Exception:
		return conclusion, refuse(ErrInvalid, "the conclusion is %q: give %s, %s or %s", MaskText(printable(string(request.Conclusion))), NoException, FollowUp, Exception)
	}
	if request.Comment, err = requiredText("the comment", request.Comment); err != nil {
		return conclusion, err
	}
	err = s.withRun(ctx, caller, func(run *Run) error {
		g, err := run.authorize(ctx, CanReview, "conclude", request.ChangeID)
		if err != nil {
			return err
		}
		conclusion, err = run.conclude(ctx, g, request)
		return s.logIfRefused(ctx, g, err)
	})
	return conclusion, err
}

func requiredText(name, text string) (string, error) {
	if err := checkLength(name, text, MaxTextLength); err != nil {
		return "", err
	}
	if text = tidyText(text); text == "" {
		return "", refuse(ErrInvalid, "%s is blank: say what you found, for whoever reads the working paper", name)
	}
	return text, nil
}

func (r *Run) conclude(ctx context.Context, g grant, request ConclusionRequest) (conclusion Conclusion, err error) {
	d, err := r.dossier(request.ChangeID)
	if err != nil {
		return conclusion, err
	}
	if err := r.checkIndependent(d, g.actor); err != nil {
		return conclusion, err
	}
	record := conclusionRecord{attempt: g.attempt, ChangeID: d.name, Conclusion: request.Conclusion, Comment: d.masker().text(request.Comment), Evidence: d.fingerprint}
	var conflict error
	err = r.service.ledger.Update(ctx, func(tx Tx) error {
		if err := checkUnlocked(tx); err != nil {
			return err
		}
		history, err := readHistory(tx, d.name)
		if err != nil {
			return err
		}
		record.Draft = latestSeq(history.drafts)
		last := latest(history.conclusions)
		own := last != nil && r.population.SamePerson(last.Actor, g.actor)
		if own && last.body.says(record) {
			conclusion, conflict = showConclusion(*last, d.fingerprint, record.Draft), nil
			conclusion.Repeat = true
			return nil
		}
		if conflict = request.conflict(d, history, own); conflict != nil {
			return nil
		}
		entry, err := put(tx, r.service.now(), conclusionKind, d.name, g.actor, record)
		conclusion = showConclusion(stored[conclusionRecord]{entry, record}, d.fingerprint, record.Draft)
		return err
	})
	if err != nil {
		return Conclusion{}, unavailable(err)
	}
	return conclusion, conflict
}

func (r *Run) checkIndependent(d *dossier, user string) error {
	if role := r.role(d, user); role != "" {
		return refuse(ErrDenied, "%s %s %s, and so cannot review it: ask another reviewer", user, role, d.name)
	}
	return nil
}

// conflict says what the reviewer has not seen. own means that the latest conclusion is theirs.
func (q ConclusionRequest) conflict(d *dossier, history caseHistory, own bool) error {
	last, draft := latest(history.conclusions), latestSeq(history.drafts)
	switch {
	case q.Seen == nil && (last == nil || own || q.Supersede == last.Seq):
		return nil
	case q.Seen == nil, last != nil && q.Seen.Conclusion != last.Seq:
		return &SupersedeError{showConclusion(*last, d.fingerprint, draft)}
	case q.Seen.Evidence != d.fingerprint:
		return refuse(ErrConflict, "the evidence for %s changed after you opened it: open it again, then conclude", d.name)
	case q.Seen.Draft != draft:
		return refuse(ErrConflict, "%s got a new draft after you opened it: open it again, then conclude", d.name)
	}
	return nil
}

func (c conclusionRecord) says(other conclusionRecord) bool {
	c.attempt = other.attempt
	return c == other
}

// staleness compares with the case's fingerprint, blank if it is gone, and its latest draft.
func (c conclusionRecord) staleness(fingerprint string, draft uint64) Staleness {
	switch {
	case fingerprint == "":
		return CaseRemoved
	case fingerprint != c.Evidence:
		return EvidenceChanged
	case draft != c.Draft:
		return DraftChanged
	}
	return ""
}

func showConclusion(entry stored[conclusionRecord], fingerprint string, draft uint64) Conclusion {
	c := entry.body
	return Conclusion{Stamp: stampOf(entry.Entry), ChangeID: c.ChangeID, Conclusion: c.Conclusion, Comment: c.Comment,
		Draft: c.Draft, Stale: c.staleness(fingerprint, draft)}
}

// caseHistory is what the ledger holds on one case, oldest first.
type caseHistory struct {
	drafts      []stored[draftRecord]
	conclusions []stored[conclusionRecord]
}

func readHistory(tx Tx, name string) (history caseHistory, err error) {
	if history.drafts, err = find[draftRecord](tx, draftKind, name); err == nil {
		history.conclusions, err = find[conclusionRecord](tx, conclusionKind, name)
	}
	return history, err
}

// showConclusions marks all but the last as superseded.
func (h caseHistory) showConclusions(fingerprint string) []Conclusion {
	shown := make([]Conclusion, len(h.conclusions))
	for i, entry := range h.conclusions {
		shown[i] = showConclusion(entry, fingerprint, latestSeq(h.drafts))
		shown[i].Superseded = i < len(shown)-1
	}
	return shown
}
