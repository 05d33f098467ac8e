package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The limits of what may be submitted.
const (
	MaxDraftsPerBatch = 10_000
	MaxTextLength     = 20_000 // characters in one text of a draft, a comment or an addendum
	MaxCitations      = 1_000
)

// Paper is a draft as an agent submits it.
type Paper struct {
	ChangeID   string `json:"change_id"`
	Procedure  string `json:"procedure"`
	Facts      string `json:"facts"`
	Assessment string `json:"assessment"`
	FollowUp   string `json:"follow_up"` // may be blank
	// Citations are source ids from the case's evidence.
	Citations []string `json:"citations"`
	// Model is what the client says wrote the draft. Nothing verifies it.
	Model string `json:"model"`
}

// Stamp says who added something to the ledger, when, and as which entry.
type Stamp struct {
	Entry uint64    `json:"entry"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
}

func stampOf(e Entry) Stamp { return Stamp{e.Seq, e.Actor, e.At} }

// Draft is a stored [Paper], with its account numbers masked.
type Draft struct {
	Stamp
	ChangeID   string     `json:"change_id"`
	Procedure  string     `json:"procedure"`
	Facts      string     `json:"facts"`
	Assessment string     `json:"assessment"`
	FollowUp   string     `json:"follow_up"`
	Citations  []Citation `json:"citations"`
	// AIDrafted is always true: a person's words are a [Conclusion].
	AIDrafted bool   `json:"ai_drafted"`
	Model     string `json:"model"`
	// Stale means that the case's evidence or verdicts changed after the draft.
	Stale bool `json:"stale"`
	// Superseded means that a later draft took its place.
	Superseded bool `json:"superseded"`
}

// Citation is a row that a draft relies on.
type Citation struct {
	// SourceID is where the row is today, or blank if it is gone.
	SourceID string `json:"source_id"`
	// CitedAs is where the row was when the draft was stored.
	CitedAs string `json:"cited_as"`
	// RecordID is the row's id or, for a row that the case cites and does not
	// hold, the rule or signal that cites it.
	RecordID string `json:"record_id"`
	// Changed means that the row was edited or is gone.
	Changed bool `json:"changed"`
}

// Submitted is the receipt for one draft.
type Submitted struct {
	ChangeID string `json:"change_id"`
	Entry    uint64 `json:"entry"`
	// Repeat means that this very draft was already the case's latest.
	Repeat bool `json:"repeat"`
}

// RefusedDraft says why a draft was not accepted.
type RefusedDraft struct {
	// Number is the draft's place in its batch, from 1.
	Number   int      `json:"number"`
	ChangeID string   `json:"change_id"`
	Reasons  []string `json:"reasons"`
}

// DraftsError is the [ErrInvalid] of a batch with refused drafts.
type DraftsError struct{ Refused []RefusedDraft }

func (e *DraftsError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d of the drafts cannot be accepted, so none was stored", len(e.Refused))
	for _, draft := range e.Refused {
		fmt.Fprintf(&text, "\ndraft %d (%q):\n  - %s", draft.Number, draft.ChangeID, strings.Join(draft.Reasons, "\n  - "))
	}
	return text.String()
}

// Is makes the error an [ErrInvalid].
func (e *DraftsError) Is(target error) bool { return target == ErrInvalid }

const draftKind = "draft"

type draftRecord struct {
	attempt
	ChangeID string     `json:"change_id"`
	Evidence string     `json:"evidence"`
	Text     draftText  `json:"text"`
	Cited    []boundRow `json:"citations"`
	Author   string     `json:"drafted_by"`
}

type draftText struct {
	Procedure  string `json:"procedure"`
	Facts      string `json:"facts"`
	Assessment string `json:"assessment"`
	FollowUp   string `json:"follow_up"`
	Model      string `json:"model"`
}

// SubmitDrafts checks drafts against their cases' evidence and stores all of
// them or, with a [*DraftsError] that gives every reason, none. It needs
// audit:review. A case's latest draft is the one that counts.
func (s *Service) SubmitDrafts(ctx context.Context, caller Caller, papers []Paper) (receipts []Submitted, err error) {
	if len(papers) == 0 || len(papers) > MaxDraftsPerBatch {
		return nil, refuse(ErrInvalid, "there are %d drafts: submit from 1 to %d at a time", len(papers), MaxDraftsPerBatch)
	}
	err = s.withRun(ctx, caller, func(run *Run) error {
		subject := fmt.Sprintf("%d drafts", len(papers))
		if len(papers) == 1 {
			subject = papers[0].ChangeID
		}
		g, err := run.authorize(ctx, CanReview, "draft", subject)
		if err != nil {
			return err
		}
		var records []draftRecord
		if err = s.viewLedger(ctx, checkUnlocked); err == nil {
			records, err = run.checkDrafts(ctx, g, papers)
		}
		if err == nil {
			err = unavailable(s.ledger.Update(ctx, func(tx Tx) (err error) {
				receipts, err = s.putDrafts(tx, g, records)
				return err
			}))
		}
		return s.logIfRefused(ctx, g, err)
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

func (s *Service) putDrafts(tx Tx, g grant, records []draftRecord) (receipts []Submitted, err error) {
	if err := checkUnlocked(tx); err != nil {
		return nil, err
	}
	for _, record := range records {
		earlier, err := find[draftRecord](tx, draftKind, record.ChangeID)
		if err != nil {
			return nil, err
		}
		if last := latest(earlier); last != nil && last.body.says(record) {
			receipts = append(receipts, Submitted{record.ChangeID, last.Seq, true})
			continue
		}
		entry, err := put(tx, s.now(), draftKind, record.ChangeID, g.actor, record)
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, Submitted{record.ChangeID, entry.Seq, false})
	}
	if !slices.ContainsFunc(receipts, func(r Submitted) bool { return !r.Repeat }) {
		_, err = put(tx, s.now(), readKind, "", g.actor, g.attempt) // the check still read the evidence
	}
	return receipts, err
}

func (d draftRecord) says(other draftRecord) bool {
	return d.Evidence == other.Evidence && d.Text == other.Text &&
		slices.EqualFunc(d.Cited, other.Cited, func(a, b boundRow) bool { return a.Hash == b.Hash })
}

// showDraft gives a draft today's lines. The dossier is nil if the case is gone.
func showDraft(entry stored[draftRecord], d *dossier) Draft {
	record := entry.body
	draft := Draft{Stamp: stampOf(entry.Entry), ChangeID: record.ChangeID, Procedure: record.Text.Procedure, Facts: record.Text.Facts,
		Assessment: record.Text.Assessment, FollowUp: record.Text.FollowUp, Citations: []Citation{},
		AIDrafted: true, Model: record.Text.Model, Stale: d == nil || d.fingerprint != record.Evidence}
	byHash, byID := map[string]string{}, map[[2]string]string{}
	if d != nil {
		for _, row := range slices.Backward(d.rows) {
			byHash[row.Hash], byID[[2]string{row.Table, row.RecordID}] = row.SourceID, row.SourceID
		}
	}
	for _, row := range record.Cited {
		today, same := byHash[row.Hash]
		if !same {
			today = byID[[2]string{row.Table, row.RecordID}]
		}
		draft.Citations = append(draft.Citations, Citation{SourceID: today, CitedAs: row.SourceID, RecordID: row.RecordID, Changed: !same})
	}
	return draft
}

func latest[B any](entries []stored[B]) *stored[B] {
	if len(entries) == 0 {
		return nil
	}
	return &entries[len(entries)-1]
}

func latestSeq[B any](entries []stored[B]) uint64 {
	if last := latest(entries); last != nil {
		return last.Seq
	}
	return 0
}

func (s *Service) viewLedger(ctx context.Context, read func(Tx) error) error {
	return unavailable(s.ledger.View(ctx, read))
}

// logIfRefused returns err, once it is in the ledger if it is a refusal.
func (s *Service) logIfRefused(ctx context.Context, g grant, err error) error {
	if !slices.ContainsFunc([]error{ErrInvalid, ErrNotFound, ErrDenied, ErrConflict}, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	g.Reason = printable(err.Error())
	if logErr := s.logRefused(ctx, g); logErr != nil {
		return logErr
	}
	return err
}
