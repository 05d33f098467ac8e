package evidence_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/memory"
)

// door is a service over the clean case, with a ledger that can be broken.
type door struct {
	*evidence.Service
	source *controlstest.Source
	ledger *breakableLedger
}

type breakableLedger struct {
	evidence.Ledger
	broken atomic.Bool
}

func (l *breakableLedger) Update(ctx context.Context, write func(evidence.Tx) error) error {
	if l.broken.Load() {
		return errors.New("disk full")
	}
	return l.Ledger.Update(ctx, write)
}

func newDoor(t *testing.T, edit func(*controls.Data), rules ...controls.Rule) door {
	t.Helper()
	d := door{source: controlstest.NewSource(controlstest.Clean()), ledger: &breakableLedger{Ledger: memory.NewLedger()}}
	d.source.Edit(edit)
	var err error
	if d.Service, err = evidence.New(evidence.Config{Source: d.source, Ledger: d.ledger, Rules: rules,
		Now: func() time.Time { return time.Date(2026, 9, 15, 23, 0, 0, 0, time.UTC) }}); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d door) entries(t *testing.T) (list []evidence.Entry) {
	t.Helper()
	if err := d.ledger.View(t.Context(), func(tx evidence.Tx) (err error) {
		list, err = tx.Scan(0, 1000)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return list
}

func (d door) summary(t *testing.T) (summary controls.Summary) {
	t.Helper()
	if err := d.Read(t.Context(), evidence.Caller{}, func(run *evidence.Run) error { summary = run.Summary; return nil }); err != nil {
		t.Fatal(err)
	}
	return summary
}

func unedited(*controls.Data)     {}
func asTraining(d *controls.Data) { d.Settings.Training = true }

func TestWhoMayOpenACase(t *testing.T) {
	const auditor = controlstest.Auditor
	auditorIs := func(edit func(*controls.User)) func(*controls.Data) {
		return func(d *controls.Data) { edit(&d.Users[4]) }
	}
	named := func(d *controls.Data) { d.Settings.Readers = []string{"Guest", controlstest.Keyer} }
	for name, c := range map[string]struct {
		edit    func(*controls.Data)
		caller  evidence.Caller
		allowed bool
	}{
		"auditor":                  {unedited, evidence.Caller{User: auditor, Claimed: " AUDITOR "}, true},
		"clerk":                    {unedited, evidence.Caller{User: controlstest.Keyer}, false},
		"on behalf of another":     {asTraining, evidence.Caller{User: auditor, Claimed: controlstest.Keyer}, false},
		"declared on real data":    {unedited, evidence.Caller{Claimed: auditor}, false},
		"declared on training":     {asTraining, evidence.Caller{Claimed: auditor}, true},
		"declared from afar":       {asTraining, evidence.Caller{Claimed: auditor, Remote: true}, false},
		"inactive":                 {auditorIs(func(u *controls.User) { u.Status = controls.Inactive }), evidence.Caller{User: auditor}, false},
		"last day":                 {auditorIs(func(u *controls.User) { u.ValidTo = controlstest.At("2026-09-15") }), evidence.Caller{User: auditor}, true},
		"expired":                  {auditorIs(func(u *controls.User) { u.ValidTo = controlstest.At("2026-09-14") }), evidence.Caller{User: auditor}, false},
		"not yet valid":            {auditorIs(func(u *controls.User) { u.ValidFrom = controlstest.At("2026-09-16") }), evidence.Caller{User: auditor}, false},
		"unreadable limit":         {auditorIs(func(u *controls.User) { u.ValidTo = controlstest.At("?") }), evidence.Caller{User: auditor}, false},
		"named and not listed":     {named, evidence.Caller{User: "guest"}, true},
		"named and listed":         {named, evidence.Caller{User: controlstest.Keyer}, true},
		"named and listed as gone": {func(d *controls.Data) { named(d); d.Users[1].Status = controls.Inactive }, evidence.Caller{User: controlstest.Keyer}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDoor(t, c.edit)
			file, err := d.Case(t.Context(), c.caller, evidence.CaseQuery{ChangeID: controlstest.ChangeID})
			_, missing := d.Case(t.Context(), c.caller, evidence.CaseQuery{ChangeID: "CHG-404"})
			want := []string{"run", "refusal", "refusal"}
			if c.allowed {
				if want[1] = "read"; err != nil || !errors.Is(missing, evidence.ErrNotFound) {
					t.Errorf("got %v and %v", err, missing)
				}
			} else if file != nil || !errors.Is(err, evidence.ErrDenied) || missing.Error() != err.Error() {
				t.Errorf("got %v and %v, want the same refusal twice", err, missing)
			}
			var kinds []string
			for _, entry := range d.entries(t) {
				kinds = append(kinds, entry.Kind)
			}
			if diff := cmp.Diff(want, kinds); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRemoteCallersNeedPermissionForLists(t *testing.T) {
	d := newDoor(t, unedited)
	err := d.Read(t.Context(), evidence.Caller{User: controlstest.Keyer, Remote: true}, func(*evidence.Run) error { return errors.New("read") })
	if !errors.Is(err, evidence.ErrDenied) {
		t.Errorf("got %v", err)
	}
}

func TestNoEvidenceLeavesUnlogged(t *testing.T) {
	d, caller, query := newDoor(t, unedited), evidence.Caller{User: controlstest.Auditor}, evidence.CaseQuery{ChangeID: controlstest.ChangeID}
	d.summary(t)
	d.ledger.broken.Store(true)
	if file, err := d.Case(t.Context(), caller, query); file != nil || !errors.Is(err, evidence.ErrUnavailable) {
		t.Errorf("with a broken ledger: %v, %v", file, err)
	}
	d.ledger.broken.Store(false)
	if _, err := d.Case(t.Context(), caller, query); err != nil {
		t.Errorf("with the ledger mended: %v", err)
	}
}

func TestEachRunIsStoredOnceWithItsExceptions(t *testing.T) {
	d := newDoor(t, unedited)
	for _, who := range []string{controlstest.Keyer, controlstest.Approver, controlstest.Keyer} {
		d.source.Edit(func(data *controls.Data) { data.Approvals[0].DecidedBy = who })
		if got := d.summary(t); (got.Review == 1) != (who == controlstest.Keyer) {
			t.Errorf("approved by %s: %+v", who, got)
		}
	}
	entries := d.entries(t)
	if len(entries) != 3 || !strings.Contains(string(entries[1].Body), `"change_ids":["CHG-1"]`) {
		t.Errorf("the ledger holds %v", entries)
	}
}

func TestCreateCase(t *testing.T) {
	if _, err := newDoor(t, unedited).CreateCase(t.Context(), evidence.Caller{}, ""); !errors.Is(err, evidence.ErrDenied) {
		t.Errorf("on real data: %v", err)
	}
	d := newDoor(t, asTraining)
	var group sync.WaitGroup
	ids := make([]string, 12)
	for i := range ids {
		group.Go(func() {
			row, err := d.CreateCase(t.Context(), evidence.Caller{}, fmt.Sprint("key", i%4))
			if ids[i] = row.ChangeID; err != nil || row.Rules[controls.ApprovedInTime] != controls.Fail || !row.Synthetic {
				t.Errorf("%+v, %v", row, err)
			}
		})
	}
	group.Wait()
	if got, want := d.summary(t), (controls.Summary{Total: 5, Valid: 5, Normal: 1, Review: 4}); got != want || !cmp.Equal(ids[:8], ids[4:]) {
		t.Errorf("got %+v and %v", got, ids)
	}
}
