package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
)

// SignOff is a second person's acceptance of the review, which locks the period.
type SignOff struct {
	Stamp
	Comment string `json:"comment"`
	// RunID, Summary and Sources describe the exports that were signed for.
	RunID   string               `json:"test_run_id"`
	Summary controls.Summary     `json:"summary"`
	Sources []controls.TableInfo `json:"sources"`
	// Changed names the files that are no longer those, or else "settings" if the
	// settings or the rules differ. The sign-off does not cover such changes.
	Changed []string `json:"changed_since"`
	// Addenda are the notes added afterwards, oldest first.
	Addenda []Addendum `json:"addenda"`
}

// Addendum is a dated note added after sign-off.
type Addendum struct {
	Stamp
	// ChangeID is blank for a note on the whole period.
	ChangeID string `json:"change_id"`
	Text     string `json:"text"`
}

// SignOffRequest asks to sign off the period.
type SignOffRequest struct {
	// Comment is required if there are follow-ups, unlogged changes, or concluded
	// cases that the exports no longer hold.
	Comment string `json:"comment"`
	// Seen, if not blank, is the [ReviewProgress.Version] that the signer saw.
	Seen string `json:"seen"`
}

// One ledger holds one period, whatever the settings later say of its dates.
const (
	signOffKind  = "sign_off"
	addendumKind = "addendum"
	periodKey    = "period"
)

type signOffRecord struct {
	attempt
	Comment string               `json:"comment"`
	Summary controls.Summary     `json:"summary"`
	Sources []controls.TableInfo `json:"sources"`
}

type addendumRecord struct {
	attempt
	ChangeID string `json:"change_id,omitempty"`
	Text     string `json:"text"`
}

// checkUnlocked fails with [ErrConflict] once the period is signed off.
func checkUnlocked(tx Tx) error {
	signed, err := find[signOffRecord](tx, signOffKind, periodKey)
	if err == nil && len(signed) > 0 {
		return lockedError(stampOf(signed[0].Entry))
	}
	return err
}

func lockedError(signed Stamp) error {
	return refuse(ErrConflict, "%s signed off the period at %s, and it is locked: only an addendum can be added", signed.By, signed.At.Format(time.RFC3339))
}

// SignOff locks the period, for good. Every review and error case must have a
// conclusion, and none may be stale. The signer needs audit:review, made none of
// the conclusions that stand, and took no part in the changes that they are on.
func (s *Service) SignOff(ctx context.Context, caller Caller, request SignOffRequest) (signOff *SignOff, err error) {
	if err := checkLength("the comment", request.Comment, MaxTextLength); err != nil {
		return nil, err
	}
	err = s.withRun(ctx, caller, func(run *Run) error {
		g, err := run.authorize(ctx, CanReview, "sign_off", "")
		if err != nil {
			return err
		}
		return s.logIfRefused(ctx, g, unavailable(s.ledger.Update(ctx, func(tx Tx) (err error) {
			signOff, err = run.signOff(ctx, tx, g, request)
			return err
		})))
	})
	if err != nil {
		return nil, err
	}
	return signOff, nil
}

func (r *Run) signOff(ctx context.Context, tx Tx, g grant, request SignOffRequest) (*SignOff, error) {
	request.Comment = r.maskNote(tidyText(request.Comment))
	book, err := r.readBook(tx)
	if err != nil {
		return nil, err
	}
	if signed := book.signOff; signed != nil {
		if r.population.SamePerson(signed.By, g.actor) && signed.Comment == request.Comment && signed.RunID == r.ID {
			return signed, nil // a double submit
		}
		return nil, lockedError(signed.Stamp)
	}
	progress, standing, err := r.progress(ctx, book)
	if err != nil {
		return nil, err
	}
	if err := r.checkReady(progress, len(standing), request); err != nil {
		return nil, err
	}
	for _, conclusion := range standing {
		if r.population.SamePerson(conclusion.Actor, g.actor) {
			return nil, refuse(ErrDenied, "%s concluded on %s, and a second person must sign off: ask a reviewer who made none of the conclusions", g.actor, conclusion.body.ChangeID)
		}
		d, err := r.dossier(conclusion.body.ChangeID)
		if err == nil {
			err = r.checkIndependent(d, g.actor)
		}
		if err != nil {
			return nil, err
		}
	}
	if _, err := put(tx, r.service.now(), signOffKind, periodKey, g.actor, signOffRecord{g.attempt, request.Comment, r.Summary, r.Sources()}); err != nil {
		return nil, err
	}
	return r.readSignOff(tx)
}

func (r *Run) checkReady(p ReviewProgress, conclusions int, request SignOffRequest) error {
	switch {
	case request.Seen != "" && request.Seen != p.Version:
		return refuse(ErrConflict, "the exports or the review changed after you looked: look again, then sign off")
	case !p.Finished():
		return refuse(ErrConflict, "the review is not finished (without a conclusion that stands: %d of %d; stale: %d). Conclude next on %s",
			p.Open, p.Required, p.Stale, strings.Join(p.Next, ", "))
	case conclusions == 0 && r.Summary.Total > 0:
		return refuse(ErrConflict, "there is no conclusion to sign off: a first reviewer concludes on at least one case, such as those of a sample")
	case request.Comment == "" && p.FollowUp+r.UnloggedCount+p.Removed > 0:
		return refuse(ErrInvalid, "matters are left open (follow-ups: %d; unlogged changes: %d; concluded cases no longer in the exports: %d): say in a comment how they will be dealt with",
			p.FollowUp, r.UnloggedCount, p.Removed)
	}
	return nil
}

// readSignOff returns nil if the period is not signed off.
func (r *Run) readSignOff(tx Tx) (*SignOff, error) {
	signed, err := find[signOffRecord](tx, signOffKind, periodKey)
	if err != nil || len(signed) == 0 {
		return nil, err
	}
	addenda, err := find[addendumRecord](tx, addendumKind, periodKey)
	if err != nil {
		return nil, err
	}
	record := signed[0].body
	signOff := &SignOff{Stamp: stampOf(signed[0].Entry), Comment: record.Comment, RunID: record.RunID, Summary: record.Summary,
		Sources: record.Sources, Changed: []string{}, Addenda: []Addendum{}}
	for _, entry := range addenda {
		signOff.Addenda = append(signOff.Addenda, Addendum{stampOf(entry.Entry), entry.body.ChangeID, entry.body.Text})
	}
	if record.RunID != r.ID {
		signOff.Changed = changedInputs(record.Sources, r.Sources())
	}
	return signOff, nil
}

func changedInputs(then, now []controls.TableInfo) (files []string) {
	copies := map[[2]string]int{}
	for _, source := range slices.Concat(then, now) {
		copies[[2]string{source.File, source.SHA256}]++
	}
	for file, count := range copies {
		if count%2 == 1 {
			files = append(files, file[0])
		}
	}
	if len(files) == 0 {
		return []string{"settings"}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// AddAddendum adds a dated note to a period that is signed off: on one change
// or, with a blank changeID, on all of it. It needs audit:review, and alters no
// conclusion.
func (s *Service) AddAddendum(ctx context.Context, caller Caller, changeID, text string) (addendum Addendum, err error) {
	if text, err = requiredText("the addendum", text); err != nil {
		return addendum, err
	}
	err = s.withRun(ctx, caller, func(run *Run) error {
		g, err := run.authorize(ctx, CanReview, "addendum", changeID)
		if err != nil {
			return err
		}
		return s.logIfRefused(ctx, g, unavailable(s.ledger.Update(ctx, func(tx Tx) (err error) {
			addendum, err = run.addAddendum(tx, g, strings.TrimSpace(changeID), text)
			return err
		})))
	})
	return addendum, err
}

func (r *Run) addAddendum(tx Tx, g grant, changeID, text string) (Addendum, error) {
	signOff, err := r.readSignOff(tx)
	if err != nil {
		return Addendum{}, err
	}
	if signOff == nil {
		return Addendum{}, refuse(ErrConflict, "the period is not signed off, so there is nothing to add to: record a conclusion instead")
	}
	record := addendumRecord{g.attempt, changeID, r.maskNote(text)}
	if changeID != "" {
		d, err := r.dossier(changeID)
		if err == nil {
			record.ChangeID, record.Text, err = d.name, d.masker().text(text), r.checkIndependent(d, g.actor)
		} else if errors.Is(err, ErrNotFound) {
			// A concluded case that has left the exports is just what needs a note.
			if history, readErr := readHistory(tx, changeID); readErr != nil || len(history.conclusions) > 0 {
				err = readErr
			}
		}
		if err != nil {
			return Addendum{}, err
		}
	}
	if count := len(signOff.Addenda); count > 0 {
		if last := signOff.Addenda[count-1]; last.By == g.actor && last.ChangeID == record.ChangeID && last.Text == record.Text && r.service.now().Sub(last.At) < time.Hour {
			return last, nil // a double submit
		}
	}
	entry, err := put(tx, r.service.now(), addendumKind, periodKey, g.actor, record)
	return Addendum{stampOf(entry), record.ChangeID, record.Text}, err
}
