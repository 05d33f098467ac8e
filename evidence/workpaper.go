package evidence

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tieout/tieout/controls"
)

// PaperState says how far a working paper can be relied on.
type PaperState string

// The states of a working paper. Only SignedOff is a finished one.
const (
	Unfinished          PaperState = "unfinished"
	AwaitingSignOff     PaperState = "awaiting_sign_off"
	SignedOff           PaperState = "signed_off"
	ChangedAfterSignOff PaperState = "changed_after_sign_off"
)

// State is the state of a working paper exported now.
func (p ReviewProgress) State() PaperState {
	switch {
	case p.SignOff != nil && len(p.SignOff.Changed) == 0:
		return SignedOff
	case p.SignOff != nil:
		return ChangedAfterSignOff
	case p.Finished():
		return AwaitingSignOff
	}
	return Unfinished
}

// ExportRequest asks for the working paper.
type ExportRequest struct {
	// Name says, for the ledger, where the paper goes.
	Name string
	// FullAccounts leaves the evidence's account numbers unmasked. It needs
	// audit:review, and is logged. Drafts and comments were masked when stored.
	FullAccounts bool
}

// WorkingPaper is the whole review of a period at one moment. Its methods stream
// the lists that grow with the population. Package report writes it to a file.
type WorkingPaper struct {
	State PaperState `json:"state"`
	// UnloggedCount is 0 also when there is no opening master: see Coverage.
	UnloggedCount int               `json:"unlogged_change_count"`
	RunID         string            `json:"test_run_id"`
	PeriodStart   controls.Time     `json:"period_start"`
	PeriodEnd     controls.Time     `json:"period_end"`
	Exported      Stamp             `json:"exported"`
	Language      controls.Language `json:"language"`
	FullAccounts  bool              `json:"full_accounts"`
	// Head is this export's own entry, so it covers all that the paper shows.
	Head Head `json:"ledger"`

	Summary  controls.Summary      `json:"summary"`
	Tally    controls.Tally        `json:"tally"`
	Review   ReviewProgress        `json:"review"`
	Rules    []controls.Definition `json:"rules"`
	Signals  []controls.Definition `json:"signals"`
	Settings controls.Settings     `json:"settings"`
	Sources  []controls.TableInfo  `json:"sources"`
	Coverage []controls.Gap        `json:"coverage"`
	// Draws are all that were ever made, oldest first.
	Draws []Draw `json:"-"`
	// Drafts and Conclusions are all that were ever stored, by case and then oldest first.
	Drafts      []Draft      `json:"drafts"`
	Conclusions []Conclusion `json:"conclusions"`

	run    *Run
	states map[string]ReviewState // of the cases that have a history
}

const exportKind = "export"

// Export calls write with the working paper, which is valid until write returns.
// It needs audit:read, and is in the ledger before write is called. If it fails,
// discard what was written.
func (s *Service) Export(ctx context.Context, caller Caller, request ExportRequest, write func(*WorkingPaper) error) error {
	began := false
	return s.withRun(ctx, caller, func(run *Run) error {
		if began {
			return refuse(ErrConflict, "the exports changed while the working paper was being written: export it again")
		}
		g, err := run.authorize(ctx, CanRead, "export", request.Name)
		if err == nil && request.FullAccounts {
			g, err = run.authorize(ctx, CanReview, "export", request.Name)
		}
		if err != nil {
			return err
		}
		g.FullAccounts = request.FullAccounts
		paper, err := run.workingPaper(ctx, g)
		if err != nil {
			return unavailable(err)
		}
		began = true
		return write(paper)
	})
}

func (r *Run) workingPaper(ctx context.Context, g grant) (_ *WorkingPaper, err error) {
	p := &WorkingPaper{UnloggedCount: r.UnloggedCount, RunID: r.ID, Language: cmp.Or(r.caller.Language, controls.English), FullAccounts: g.FullAccounts,
		Summary: r.Summary, Tally: r.Tally(), Rules: r.Rules(), Signals: controls.SignalDefinitions(r.caller.Language), Settings: r.Settings,
		Sources: r.Sources(), Drafts: []Draft{}, Conclusions: []Conclusion{}, run: r, states: map[string]ReviewState{}}
	p.PeriodStart, p.PeriodEnd = r.Span()
	if p.Coverage, err = r.Coverage(); err != nil {
		return nil, err
	}
	var book reviewBook
	var all caseHistory
	var draws []stored[Draw]
	if err := r.service.ledger.Update(ctx, func(tx Tx) (err error) {
		if book, err = r.readBook(tx); err != nil {
			return err
		}
		if all, err = readHistory(tx, ""); err != nil {
			return err
		}
		if draws, err = find[Draw](tx, drawKind, ""); err != nil {
			return err
		}
		entry, err := put(tx, r.service.now(), exportKind, "", g.actor, g.attempt)
		p.Exported, p.Head = stampOf(entry), Head{entry.Seq, entry.Hash}
		return err
	}); err != nil {
		return nil, err
	}
	for _, draw := range draws {
		p.Draws = append(p.Draws, draw.body)
	}
	if p.Review, _, err = r.progress(ctx, book); err != nil {
		return nil, err
	}
	p.State = p.Review.State()
	return p, p.addHistories(ctx, all)
}

func (p *WorkingPaper) addHistories(ctx context.Context, all caseHistory) error {
	histories := map[string]caseHistory{}
	for _, entry := range all.drafts {
		history := histories[entry.body.ChangeID]
		history.drafts = append(history.drafts, entry)
		histories[entry.body.ChangeID] = history
	}
	for _, entry := range all.conclusions {
		history := histories[entry.body.ChangeID]
		history.conclusions = append(history.conclusions, entry)
		histories[entry.body.ChangeID] = history
	}
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		history, fingerprint := histories[name], ""
		d, err := p.run.dossier(name)
		if err == nil {
			fingerprint, err = d.fingerprint, ctx.Err()
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		for i, entry := range history.drafts {
			draft := showDraft(entry, d)
			draft.Superseded = i < len(history.drafts)-1
			p.Drafts = append(p.Drafts, draft)
		}
		state := ReviewState{Drafted: len(history.drafts) > 0}
		for _, c := range history.showConclusions(fingerprint) {
			p.Conclusions = append(p.Conclusions, c)
			state.Conclusion, state.By, state.Stale = c.Conclusion, c.By, c.Stale
		}
		p.states[name] = state
	}
	return nil
}

// Person returns a user's name from the user list, or blank.
func (p *WorkingPaper) Person(userID string) string {
	for _, user := range p.run.population.Users(userID) {
		if user.Name != "" {
			return MaskText(user.Name)
		}
	}
	return ""
}
