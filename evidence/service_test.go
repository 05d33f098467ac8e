package evidence_test

import (
	"context"
	"encoding/json"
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

func TestAccountsAreMaskedEverywhere(t *testing.T) {
	const spellings = "to 220/000/222222, ２２００００２２２２２２ or 1002-456-789012"
	leaky := controls.Rule{ID: "X", Test: func(c *controls.Case) controls.Finding {
		return controls.Finding{Result: controls.Fail, Detail: "see " + c.Change.NewAccount}
	}}
	d := newDoor(t, func(d *controls.Data) {
		d.Changes[0].Reason, d.Vendors[0].Name, d.Vendors[0].Holder, d.Evidence[0].Location = spellings, spellings, spellings+" Kim", spellings
		d.Approvals[0].Note, d.Approvals[0].Stage, d.Approvals[0].Decision = spellings, spellings, spellings
		d.Payments[0].Account, d.Payments[0].Faults = "990-000-992222", []controls.Fault{{Column: "amount", Value: spellings}}
		d.Settings.SharedAccountsAllowed, d.Opening = []string{"1002-456-789012"}, []controls.VendorAccount{{VendorID: "V2", Account: "1002-456-789012"}}
	}, leaky)
	caller := evidence.Caller{User: controlstest.Auditor}
	file, err := d.Case(t.Context(), caller, evidence.CaseQuery{ChangeID: controlstest.ChangeID})
	if err != nil {
		t.Fatal(err)
	}
	_, missing := d.Case(t.Context(), caller, evidence.CaseQuery{ChangeID: "1002-456-789012"})
	shown := []any{file, missing.Error(), d.entries(t)}
	if err := d.Read(t.Context(), caller, func(run *evidence.Run) error {
		row, rowErr := run.Row(0)
		gaps, gapsErr := run.Coverage()
		unlogged, unloggedErr := run.Unlogged(controls.Window{})
		shown = append(shown, row, gaps, unlogged, run.Settings)
		return errors.Join(rowErr, gapsErr, unloggedErr)
	}); err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(shown)
	for _, secret := range []string{"222222", "111111", "２２２２２２", "789012", "992222"} {
		if at := strings.Index(string(encoded), secret); at >= 0 {
			t.Errorf("%s is shown: %s", secret, encoded[max(at-150, 0):at+20])
		}
	}
	if got, want := file.Change.Reason+" "+file.Payments[0].Account, "to ****2222 (A), ****2222 (A) or ****9012 ****2222 (B)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFullAccountsNeedReviewAndAreLogged(t *testing.T) {
	d, query := newDoor(t, func(d *controls.Data) { d.Settings.Readers = []string{"guest"} }), evidence.CaseQuery{ChangeID: controlstest.ChangeID, FullAccounts: true}
	if _, err := d.Case(t.Context(), evidence.Caller{User: "guest"}, query); !errors.Is(err, evidence.ErrDenied) {
		t.Errorf("for a reader: %v", err)
	}
	file, err := d.Case(t.Context(), evidence.Caller{User: controlstest.Auditor}, query)
	if err != nil || file.Change.NewAccount != controlstest.NewAccount || !strings.Contains(string(d.entries(t)[2].Body), `"full_accounts":true`) {
		t.Errorf("for a reviewer: %+v, %v", file, err)
	}
}

func TestMaskText(t *testing.T) {
	for text, want := range map[string]string{
		"국민 123456-04-567890으로 변경":              "국민 ****7890으로 변경",
		"110 223 333444 (신한)":                   "****3444 (신한)",
		"acct110223333444":                      "acct****3444",
		"IBAN DE89 3704 0044 0532 0130 00 now":  "IBAN ****3000 now",
		"GB29NWBK60161331926819":                "****6819",
		"2026-08-10 110-223-333444":             "2026-08-10 ****3444",
		"U102 2026-08-12 14:00, R-02 2026.8.3":  "",
		"110-223-333444 2026-08-10":             "****3444 2026-08-10",
		"to 110/223/333444":                     "to ****3444",
		"2026-08-1012345":                       "****2345",
		"2026-08-10 12345678":                   "2026-08-10 ****5678",
		"on 2026-08-10 14:00:00, 1,200,000,000": "",
		"2026. 8. 3. and 20260803, 03.08.2026":  "",
		"CHG-2608-023, PAY-00000123, ****1234":  "",
	} {
		if want == "" {
			want = text
		}
		if got := evidence.MaskText(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
