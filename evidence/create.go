package evidence

import (
	"context"
	"errors"

	"github.com/tieout/tieout/controls"
)

const createKind = "create"

type createRecord struct {
	ChangeID string `json:"change_id"`
	Via      string `json:"via,omitempty"`
}

// CreateCase appends one made-up change with no approval to training data, and
// returns its row. A repeated idempotency key returns the row made the first time.
func (s *Service) CreateCase(ctx context.Context, caller Caller, idempotencyKey string) (row controls.Row, err error) {
	appender, canAppend := s.source.(controls.Appender)
	// Loading first keeps a long load outside the appenders' lock.
	if err := s.Read(ctx, caller, func(run *Run) error {
		switch {
		case !run.Settings.Training:
			g := grant{printable(caller.User), attempt{Action: createKind, RunID: run.ID, Via: caller.Via}}
			return run.logRefusal(ctx, g, refuse(ErrDenied, "made-up changes go only into a training folder; tieout demo writes one"))
		case !canAppend:
			return refuse(ErrInvalid, "this source is read-only")
		}
		return nil
	}); err != nil {
		return row, err
	}
	var change controls.Change
	errRepeat := errors.New("already created")
	err = appender.Append(ctx, func(ctx context.Context) (controls.Change, error) {
		err := s.withRun(ctx, caller, func(run *Run) (err error) {
			var repeat bool
			if change, repeat, err = run.invent(ctx, idempotencyKey); repeat {
				return errRepeat
			}
			return err
		})
		return change, err
	})
	if err != nil && !errors.Is(err, errRepeat) {
		return row, unavailable(err)
	}
	err = s.withRun(ctx, caller, func(run *Run) error {
		position, err := run.Find(change.ID)
		if err == nil {
			row, err = run.Row(position)
		}
		return err
	})
	return row, err
}

// invent picks the next change and logs it before it is appended, so that a
// crash in between cannot make one key create two rows.
func (r *Run) invent(ctx context.Context, idempotencyKey string) (change controls.Change, repeat bool, err error) {
	if change, err = r.view.Invent(controls.TimeOf(r.service.now(), controls.Second)); err != nil {
		return change, false, unavailable(err)
	}
	s, key := r.service, ""
	if idempotencyKey != "" {
		key = contentHash(r.caller.User, idempotencyKey) // the caller's text stays out of the ledger
	}
	var earlier []stored[createRecord]
	if key != "" {
		if err := s.ledger.View(ctx, func(tx Tx) (err error) {
			earlier, err = find[createRecord](tx, createKind, key)
			return err
		}); err != nil {
			return change, false, unavailable(err)
		}
	}
	for _, entry := range earlier {
		if _, err := r.Find(entry.body.ChangeID); err == nil {
			return controls.Change{ID: entry.body.ChangeID}, true, nil
		}
	}
	return change, false, unavailable(s.ledger.Update(ctx, func(tx Tx) error {
		_, err := put(tx, s.now(), createKind, key, printable(r.caller.User), createRecord{change.ID, r.caller.Via})
		return err
	}))
}
