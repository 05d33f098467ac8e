package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tieout/tieout/controls"
)

// ReviewState is how far the review of one row has come.
type ReviewState struct {
	// Required means that the period cannot be signed off without a conclusion.
	Required bool `json:"required"`
	Drafted  bool `json:"drafted"`
	// Conclusion is the latest one, or blank.
	Conclusion Judgement `json:"conclusion"`
	By         string    `json:"by"`
	Stale      Staleness `json:"stale"`
}

func needsConclusion(o controls.Outcome) bool { return o.Status != controls.Normal && !o.Synthetic }

// ReviewStates returns the state of each of a page of rows.
func (r *Run) ReviewStates(ctx context.Context, rows []controls.Row) ([]ReviewState, error) {
	histories := make([]caseHistory, len(rows))
	if err := r.service.viewLedger(ctx, func(tx Tx) (err error) {
		for i := 0; i < len(rows) && err == nil; i++ {
			histories[i], err = readHistory(tx, caseName(rows[i].ChangeID))
		}
		return err
	}); err != nil {
		return nil, err
	}
	states := make([]ReviewState, len(rows))
	for i, history := range histories {
		states[i] = ReviewState{Required: needsConclusion(rows[i].Outcome), Drafted: len(history.drafts) > 0}
		if last := latest(history.conclusions); last != nil {
			stale, err := r.staleness(last.body, latestSeq(history.drafts))
			if err != nil {
				return nil, err
			}
			states[i].Conclusion, states[i].By, states[i].Stale = last.body.Conclusion, last.Actor, stale
		}
	}
	return states, nil
}

// staleness reads the case only if the exports changed after the conclusion.
func (r *Run) staleness(c conclusionRecord, draft uint64) (Staleness, error) {
	if c.RunID == r.ID {
		return c.staleness(c.Evidence, draft), nil
	}
	d, err := r.dossier(c.ChangeID)
	if errors.Is(err, ErrNotFound) {
		return CaseRemoved, nil
	} else if err != nil {
		return "", err
	}
	return c.staleness(d.fingerprint, draft), nil
}

// ReviewProgress counts the review of the period, in rows. Made-up training
// rows count for nothing.
type ReviewProgress struct {
	// Required is the number of review and error rows. Of those, Concluded have a
	// conclusion that stands, and Open have none or a stale one.
	Required  int `json:"required"`
	Concluded int `json:"concluded"`
	Open      int `json:"open"`

	// The other counts include normal rows.
	Drafted int `json:"drafted"`
	Stale   int `json:"stale"`
	// NoException, FollowUp and Exception count the conclusions that stand.
	NoException int `json:"no_exception"`
	FollowUp    int `json:"follow_up"`
	Exception   int `json:"exception"`
	// Removed counts concluded cases that the exports no longer hold.
	Removed int `json:"removed"`

	// Next are the first few cases that are stale or open.
	Next []string `json:"next"`
	// SignOff is nil until the period is signed off.
	SignOff *SignOff `json:"sign_off"`
	// Version changes with the exports, the drafts and the conclusions.
	Version string `json:"version"`
}

// Finished reports whether every case that needs a conclusion has one, and none is stale.
func (p ReviewProgress) Finished() bool { return p.Open == 0 && p.Stale == 0 }

// ReviewProgress counts what is concluded and what is left.
func (r *Run) ReviewProgress(ctx context.Context) (ReviewProgress, error) {
	var book reviewBook
	if err := r.service.viewLedger(ctx, func(tx Tx) (err error) {
		book, err = r.readBook(tx)
		return err
	}); err != nil {
		return ReviewProgress{}, err
	}
	progress, _, err := r.progress(ctx, book)
	return progress, err
}

// reviewBook is the latest that the ledger holds on every case, by ledger key.
type reviewBook struct {
	drafts      map[string]uint64
	conclusions map[string]stored[conclusionRecord]
	signOff     *SignOff
	lastEntry   uint64
}

func (r *Run) readBook(tx Tx) (book reviewBook, err error) {
	drafts, err := tx.Find(draftKind, "") // long, and only their numbers matter here
	if err != nil {
		return book, err
	}
	conclusions, err := find[conclusionRecord](tx, conclusionKind, "")
	if err != nil {
		return book, err
	}
	book = reviewBook{drafts: map[string]uint64{}, conclusions: map[string]stored[conclusionRecord]{}}
	for _, entry := range drafts {
		book.drafts[entry.Key], book.lastEntry = entry.Seq, max(book.lastEntry, entry.Seq)
	}
	for _, entry := range conclusions {
		book.conclusions[entry.Key], book.lastEntry = entry, max(book.lastEntry, entry.Seq)
	}
	book.signOff, err = r.readSignOff(tx)
	return book, err
}

const nextCases = 10

// progress also returns the conclusions that stand, in the order of their cases.
func (r *Run) progress(ctx context.Context, book reviewBook) (p ReviewProgress, standing []stored[conclusionRecord], err error) {
	p = ReviewProgress{Next: []string{}, SignOff: book.signOff, Version: fmt.Sprint(r.ID, ":", book.lastEntry)}
	for key := range book.drafts {
		if _, err := r.locate(key); err == nil {
			p.Drafted++
		}
	}
	judged := map[Judgement]*int{NoException: &p.NoException, FollowUp: &p.FollowUp, Exception: &p.Exception}
	for _, key := range slices.Sorted(maps.Keys(book.conclusions)) {
		entry := book.conclusions[key]
		outcome, rows, err := r.outcomeOf(entry.body.ChangeID)
		if errors.Is(err, ErrNotFound) {
			p.Removed++
			continue
		} else if err != nil {
			return p, nil, err
		}
		stale, err := r.staleness(entry.body, book.drafts[key])
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
			return p, nil, err
		case outcome.Synthetic:
		case stale != "":
			p.Stale += rows
			p.addNext(entry.body.ChangeID)
		case judged[entry.body.Conclusion] != nil:
			standing = append(standing, entry)
			*judged[entry.body.Conclusion] += rows
			if needsConclusion(outcome) {
				p.Concluded += rows
			}
		}
	}
	for _, status := range []controls.Status{controls.Review, controls.Error} {
		rows, err := r.Select(ctx, controls.Filter{Status: status, Real: true})
		if err != nil {
			return p, nil, err
		}
		p.Required += rows.Len()
		for i := 0; i < rows.Len() && len(p.Next) < nextCases; i++ {
			id, err := r.view.ChangeID(rows.At(i))
			if err != nil {
				return p, nil, unavailable(err)
			}
			if _, concluded := book.conclusions[ledgerKey(caseName(id))]; !concluded {
				p.addNext(caseName(id))
			}
		}
	}
	p.Open = p.Required - p.Concluded
	return p, standing, nil
}

func (p *ReviewProgress) addNext(name string) {
	if len(p.Next) < nextCases && !slices.Contains(p.Next, name) {
		p.Next = append(p.Next, name)
	}
}

// outcomeOf returns a named case's verdict and its number of rows.
func (r *Run) outcomeOf(name string) (outcome controls.Outcome, rows int, err error) {
	position, err := r.locate(name)
	if err != nil {
		return outcome, 0, err
	}
	if _, rows, err = r.extent(position); err == nil {
		outcome, err = r.view.Outcome(position)
	}
	return outcome, rows, unavailable(err)
}
