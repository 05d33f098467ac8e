package controls_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

// report is all that a population says.
type report struct {
	population *controls.Population
	RunID      string
	Summary    controls.Summary
	Tally      controls.Tally
	Coverage   []controls.Gap
	Unlogged   []controls.Unlogged
	Cases      []*controls.Case
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testAll(t *testing.T, source controls.Source, options controls.Options) report {
	t.Helper()
	p := must(controls.Test(t.Context(), source, options))
	view := p.View(controls.English)
	defer view.Close()
	r := report{p, p.RunID(), p.Summary(), p.Tally(), must(view.Coverage()), must(view.Unlogged(controls.Window{})), nil}
	for position := range r.Summary.Total {
		r.Cases = append(r.Cases, must(view.Case(position, controls.Window{})))
	}
	return r
}

func (r report) Equal(other report) bool {
	return fmt.Sprint(r.RunID, r.Summary, r.Tally, r.Coverage, r.Unlogged) == fmt.Sprint(other.RunID, other.Summary, other.Tally, other.Coverage, other.Unlogged) &&
		slices.EqualFunc(r.Cases, other.Cases, func(a, b *controls.Case) bool { return fmt.Sprint(*a) == fmt.Sprint(*b) })
}

// verdicts leaves out what depends on lines.
func (r report) verdicts() (list []string) {
	for _, c := range r.Cases {
		list = append(list, fmt.Sprint(c.Row.Outcome, c.PaymentCount, len(c.Approvals), len(c.Evidence)))
	}
	for _, entry := range r.Unlogged {
		list = append(list, entry.VendorID+entry.Kind+entry.Account)
	}
	slices.Sort(list)
	return list
}

// tangle makes a small export in which everything collides: few vendors, people,
// accounts and days, at every precision.
func tangle(seed uint64) data {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	vendor := func() string { return pick("V1", "V2", "V3") }
	who := func() string { return pick("a", "b", "c", "d", "e", "A", "") }
	account := func() string {
		return pick("11111", "11111", "22222", "22222", "33333", "44444", "GB55555", "GB55555", "011111", "**222", "")
	}
	bank := func() string { return pick("", "", "", "4", "88") }
	when := func() controls.Time {
		return at(fmt.Sprintf("2026-08-%02d", 1+random.IntN(9)) + pick("", " 10:00", " 10:00:00", " 10:00:30", " 15:00:00", " 15:00:00", " 99"))
	}
	d := data{Approvals: []controls.Approval{}, Opening: []controls.VendorAccount{}, Settings: controls.Settings{Training: true,
		RequiredApprovers: 1 + random.IntN(4)/3, ApprovalDeadline: controls.Deadline(pick("", "", string(controls.BeforePayment)))}}
	for i := range 8 {
		c := controls.Change{ID: fmt.Sprint("C", i*7%8-random.IntN(12)/11), VendorID: vendor(), RequestedBy: who(), ChangedBy: "keyer", ChangedAt: when(),
			OldAccount: account(), NewAccount: account(), NewBank: bank(), Origin: pick("", "", "", "", "", controls.Synthetic)}
		d.Changes = append(d.Changes, c)
		for range random.IntN(4) {
			a := controls.Approval{ID: fmt.Sprint("A", len(d.Approvals)), ChangeID: pick(c.ID, c.ID, c.ID, ""), VendorID: c.VendorID, Stage: pick("", "", "", "2"),
				Decision:  controls.Decision(pick("approved", "approved", "approved", "approved", "rejected", "revoked", "pending", "?")),
				DecidedBy: who(), DecidedAt: when(), Account: pick(c.NewAccount, c.NewAccount, account())}
			d.Approvals = append(d.Approvals, a)
		}
		d.Evidence = append(d.Evidence, controls.Evidence{ID: fmt.Sprint("E", i), ChangeID: c.ID, Status: controls.Verified, VerifiedBy: who(), VerifiedAt: when(), Account: c.NewAccount})
		d.Payments = append(d.Payments, controls.Payment{ID: fmt.Sprint("P", i), VendorID: vendor(), Account: account(), Amount: "5", PaidAt: when()})
		if i%2 == 0 {
			d.Vendors = append(d.Vendors, controls.VendorAccount{VendorID: c.VendorID, Name: "n", Holder: pick("n", "m"), Account: c.NewAccount, Bank: bank()})
			d.Opening = append(d.Opening, controls.VendorAccount{VendorID: c.VendorID, Account: c.OldAccount, Bank: bank()})
		}
	}
	d.Users = []controls.User{{ID: "a", Permissions: []string{"vendor:approve"}}, {ID: "b", Permissions: []string{"vendor:approve"}}, {ID: "c", Account: "44444"}}
	return d
}

func shuffled[R any](random *rand.Rand, records []R) []R {
	records = slices.Clone(records)
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	return records
}

const seeds = 200

func TestRowOrderChangesNoVerdict(t *testing.T) {
	for seed := range uint64(seeds) {
		d, random := tangle(seed), rand.New(rand.NewPCG(seed, 2))
		want := testAll(t, d, controls.Options{}).verdicts()
		d.Changes, d.Approvals, d.Evidence = shuffled(random, d.Changes), shuffled(random, d.Approvals), shuffled(random, d.Evidence)
		d.Vendors, d.Opening, d.Payments = shuffled(random, d.Vendors), shuffled(random, d.Opening), shuffled(random, d.Payments)
		if diff := cmp.Diff(want, testAll(t, d, controls.Options{}).verdicts()); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestExplanationsAgreeWithVerdicts(t *testing.T) {
	for seed := range uint64(seeds) {
		r := testAll(t, tangle(seed), controls.Options{})
		korean := r.population.View(controls.Korean)
		for position, c := range r.Cases {
			c.Rules = append(c.Rules, must(korean.Case(position, controls.Window{})).Rules...)
			for _, f := range c.Rules {
				if f.Result != c.Row.Rules[f.RuleID] || len(f.Detail) < 10 || strings.ContainsAny(f.Detail, "{}\n") || strings.Contains(f.Detail, "  ") || len(f.SourceIDs) == 0 {
					t.Fatalf("seed %d, %s: %+v in %v", seed, c.Row.ChangeID, f, c.Row.Rules)
				}
			}
			if row := must(korean.Row(position)); len(c.Signals) != len(c.Row.Signals) || row.Reason == "" || row.Reason == c.Row.Reason {
				t.Fatalf("seed %d: %+v, %q", seed, c, row.Reason)
			}
		}
	}
}

func TestSyntheticRowsAffectNothing(t *testing.T) {
	realOnly := func(r report) []string {
		r.Cases = slices.DeleteFunc(r.Cases, func(c *controls.Case) bool { return c.Row.Synthetic })
		return r.verdicts()
	}
	for seed := range uint64(seeds) {
		d := tangle(seed)
		want := realOnly(testAll(t, d, controls.Options{}))
		d.Changes = slices.DeleteFunc(d.Changes, func(c controls.Change) bool { return c.Origin != "" })
		if diff := cmp.Diff(want, realOnly(testAll(t, d, controls.Options{}))); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

// If coarse times give a pass or a fail, no exact times inside them may give the opposite.
func TestCoarseTimesNeverOverstate(t *testing.T) {
	for seed := range uint64(seeds) {
		d, random := tangle(seed), rand.New(rand.NewPCG(seed, 3))
		d.Approvals = slices.DeleteFunc(d.Approvals, func(a controls.Approval) bool { return a.ChangeID == "" })
		coarse := testAll(t, d, controls.Options{})
		sharpen := func(when *controls.Time) {
			if when.IsKnown() {
				*when = controls.TimeOf(when.Start().Add(time.Duration(random.Int64N(int64(when.End().Sub(when.Start()))))), controls.Second)
			}
		}
		for i := range d.Changes {
			// A payment to the new account on the day of the change is taken to follow it.
			if d.Settings.ApprovalDeadline != controls.BeforePayment {
				sharpen(&d.Changes[i].ChangedAt)
				sharpen(&d.Payments[i].PaidAt)
			}
		}
		for i := range d.Approvals {
			sharpen(&d.Approvals[i].DecidedAt)
		}
		for i, exact := range testAll(t, d, controls.Options{}).Cases {
			for rule, was := range coarse.Cases[i].Row.Rules {
				if now := exact.Row.Rules[rule]; exact.Row.Status != controls.Error && (was == pass && now != pass || was == fail && now == pass) {
					t.Fatalf("seed %d, %s, %s: %s on coarse times, %s on exact ones", seed, exact.Row.ChangeID, rule, was, now)
				}
			}
		}
	}
}

func TestAppendingEqualsTestingAfresh(t *testing.T) {
	for seed := range uint64(2 * seeds) {
		whole := []data{tangle(seed), world(seed)}[seed%2]
		part := whole
		part.Changes = whole.Changes[:len(whole.Changes)/2]
		source := controlstest.NewSource(part)
		first := testAll(t, source, controls.Options{})
		latest := first
		for _, c := range whole.Changes[len(part.Changes):] {
			if err := source.Append(t.Context(), func(context.Context) (controls.Change, error) { return c, nil }); err != nil {
				t.Fatal(err)
			}
			latest = testAll(t, source, controls.Options{Previous: latest.population})
		}
		if want := testAll(t, whole, controls.Options{}); !latest.Equal(want) {
			t.Fatalf("seed %d:\n%s", seed, cmp.Diff(want.verdicts(), latest.verdicts()))
		}
		if first.population.Summary() != first.Summary {
			t.Fatalf("seed %d: appending altered the earlier population", seed)
		}
	}
}

// indexed is a source with an index in memory, which counts scans of its log.
type indexed struct {
	data
	saved []byte
	scans int
}

type countedTable struct {
	controls.Table[controls.Change]
	scans *int
}

func (c countedTable) Scan(ctx context.Context, from int, yield func([]controls.Change) error, progress func(int64, int64)) error {
	if from == 0 {
		*c.scans++
	}
	return c.Table.Scan(ctx, from, yield, progress)
}

type memoryIndex struct{ *indexed }

func (s *indexed) Open(ctx context.Context) (*controls.Export, error) {
	export := must(s.data.Open(ctx))
	export.Index, export.Changes = memoryIndex{s}, countedTable{export.Changes, &s.scans}
	return export, nil
}

func (m memoryIndex) Open() (io.ReaderAt, int64, error) {
	if m.saved == nil {
		return nil, 0, fs.ErrNotExist
	}
	return bytes.NewReader(m.saved), int64(len(m.saved)), nil
}

func (m memoryIndex) Save(write func(io.Writer) error) error {
	var buffer bytes.Buffer
	err := write(&buffer)
	m.saved = buffer.Bytes()
	return err
}

func TestIndex(t *testing.T) {
	for seed := range uint64(40) {
		source := &indexed{data: tangle(seed)}
		if seed == 0 {
			source.data = busy(1500, 700) // several pages
		}
		want := testAll(t, source, controls.Options{})
		if err := want.population.SaveIndex(); err != nil {
			t.Fatal(err)
		}
		if got := testAll(t, source, controls.Options{}); !got.Equal(want) || source.scans != 1 {
			t.Fatalf("seed %d: restored with %d scans, or differently", seed, source.scans)
		}
		restored := must(controls.Test(t.Context(), source, controls.Options{}))
		source.saved[0] ^= 1
		if _, err := restored.View(controls.English).Case(0, controls.Window{}); !errors.Is(err, controls.ErrChanged) {
			t.Fatalf("seed %d: damage in use gave %v", seed, err)
		}
		source.saved[0] ^= 1
		source.saved[rand.New(rand.NewPCG(seed, 4)).IntN(len(source.saved))] ^= 4
		if got := testAll(t, source, controls.Options{}); !got.Equal(want) || source.scans != 2 {
			t.Fatalf("seed %d: a damaged index was trusted", seed)
		}
	}
}

func TestPeriod(t *testing.T) {
	d := controlstest.Clean()
	all(master(thirdAccount), change("2026-09-01 00:00:00", newAccount, thirdAccount), change("2026-08-31", "", "5"), change("?", "", "6"))(&d)
	d.Settings.PeriodStart, d.Settings.PeriodEnd = at("2026-08-01"), at("2026-08-31 12:00")
	var got []string
	for _, c := range testAll(t, d, controls.Options{}).Cases {
		got = append(got, c.Row.ChangeID+" "+string(c.Row.Rules[controls.AccountMatches]))
	}
	if diff := cmp.Diff([]string{"CHG-1 pass", "CHG-3 fail", "CHG-4 not_applicable"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCoverage(t *testing.T) {
	d := controlstest.Clean()
	d.Vendors, d.Evidence, d.Settings.Waive = nil, nil, []string{"R-04"}
	all(paid("2026-08-20", "2.2E+11"), func(d *data) {
		d.Approvals = append(d.Approvals, controls.Approval{ChangeID: "CHG-9", Faults: []controls.Fault{{Column: "decided_at", Value: "x"}}})
	})(&d)
	var got []string
	for _, gap := range testAll(t, d, controls.Options{}).Coverage {
		if got = append(got, fmt.Sprint(gap.Subject, " ", gap.State, " ", gap.Count)); gap.Reason == "" || gap.Fix == "" {
			t.Errorf("%+v lacks a reason or a fix", gap)
		}
	}
	want := []string{"R-04 waived 1", "paid_other_account partial 0", "shared_account partial 0", "unverified not_tested 0",
		"holder_mismatch not_tested 0", "completeness not_tested 0", "accounts partial 1", "approvals note 1", "approvals partial 1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRunIDFollowsInputs(t *testing.T) {
	id := func(e edit, rules ...controls.Rule) string {
		d := controlstest.Clean()
		e(&d)
		return must(controls.Test(t.Context(), d, controls.Options{Rules: rules})).RunID()
	}
	rule := controls.Rule{ID: "X", Test: func(*controls.Case) controls.Finding { return controls.Finding{Result: pass} }}
	if id(all()) != id(func(d *data) { d.Settings.ApprovalDays = 90 }) {
		t.Error("the same inputs gave two ids")
	}
	ids := []string{id(all()), id(twoApprovers), id(noPayments), id(all(), rule)}
	rule.Version = "2"
	ids = append(ids, id(all(), rule))
	if slices.Sort(ids); len(slices.Compact(ids)) != 5 {
		t.Errorf("different inputs share an id: %v", ids)
	}
}

func TestBadSettingsAndRulesAreNamed(t *testing.T) {
	for want, c := range map[string]struct {
		settings controls.Settings
		rule     controls.Rule
	}{
		`"R-09"`:        {settings: controls.Settings{Waive: []string{"R-09"}}},
		`"revert"`:      {settings: controls.Settings{Escalate: []string{"revert"}}},
		"approval_days": {settings: controls.Settings{ApprovalDays: -1}},
		"period":        {settings: controls.Settings{PeriodStart: at("2026-09-01"), PeriodEnd: at("2026-08-01")}},
		`"R-02"`:        {rule: controls.Rule{ID: "R-02", Test: func(*controls.Case) controls.Finding { return controls.Finding{} }}},
		"boom":          {rule: controls.Rule{ID: "X", Test: func(*controls.Case) controls.Finding { panic("boom") }}},
	} {
		d, options := controlstest.Clean(), controls.Options{}
		if d.Settings = c.settings; c.rule.ID != "" {
			options.Rules = []controls.Rule{c.rule}
		}
		if _, err := controls.Test(t.Context(), d, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %s", err, want)
		}
	}
}

func TestSelectAndInvent(t *testing.T) {
	d := busy(12, 12)
	d.Settings.Training, d.Approvals, d.Vendors[3].Name = true, d.Approvals[2:], "(주) 한빛 Ｔrading"
	source := controlstest.NewSource(d)
	if err := source.Append(t.Context(), func(ctx context.Context) (controls.Change, error) {
		return must(controls.Test(ctx, source, controls.Options{})).View(controls.English).Invent(controls.Time{})
	}); err != nil {
		t.Fatal(err)
	}
	view := must(controls.Test(t.Context(), source, controls.Options{})).View(controls.English)
	ids := func(rows controls.Selection) (list string) {
		for i := range rows.Len() {
			list += strings.TrimPrefix(must(view.ChangeID(rows.At(i))), "CHG-0000") + " "
		}
		return list
	}
	for filter, want := range map[controls.Filter]string{
		{Status: controls.Review}:             "00 01 12 ",
		{Status: controls.Review, Real: true}: "00 01 ",
		{Rule: "R-02"}:                        "00 01 12 ",
		{Signal: controls.PaidUnapproved}:     "00 01 ",
		{Search: "한빛t"}:                       "03 ",
		{Search: "chg-00001"}:                 "10 11 12 ",
	} {
		if got := ids(must(view.Select(t.Context(), filter))); got != want {
			t.Errorf("%+v picked %s, want %s", filter, got, want)
		}
	}
	if rows, normal, _ := view.Targeted(t.Context()); ids(rows) != "02 03 04 05 00 01 " || normal != 4 {
		t.Errorf("targeted %s with %d normal", ids(rows), normal)
	}
	if _, err := view.Select(t.Context(), controls.Filter{Signal: "odd"}); !errors.Is(err, controls.ErrFilter) {
		t.Errorf("an unknown signal gave %v", err)
	}
	linked := 0
	if err := view.LinkedPayments(t.Context(), func(position int, payment *controls.Payment) error {
		if linked++; payment.ID[4:] != must(view.ChangeID(position))[4:] {
			t.Errorf("%s went to row %d", payment.ID, position)
		}
		return nil
	}); err != nil || linked != 12 {
		t.Errorf("%d linked payments, %v", linked, err)
	}
}
