package evidence_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store"
)

func drawnID(n int) string { return fmt.Sprintf("CHG-%04d", n) }

// drawData has valid changes numbered from 1, each paid 100 times its number.
// Every fifth lacks its approval. One more change is an input error.
func drawData(valid int) controls.Data {
	clean := controlstest.Clean()
	data := controls.Data{Settings: controls.Settings{Training: true}, Users: clean.Users, Approvals: []controls.Approval{}}
	for n := 1; n <= valid; n++ {
		id, vendor, account := drawnID(n), fmt.Sprint("V", n), fmt.Sprintf("220-000-%06d", n)
		change, approval, master, payment := clean.Changes[0], clean.Approvals[0], clean.Vendors[0], clean.Payments[0]
		change.ID, change.VendorID, change.OldAccount, change.NewAccount = id, vendor, "", account
		approval.ID, approval.ChangeID, approval.Account = fmt.Sprint("APR-", n), id, account
		master.VendorID, master.Account = vendor, account
		payment.ID, payment.VendorID, payment.Account, payment.Amount = fmt.Sprint("PAY-", n), vendor, account, fmt.Sprint(100*n)
		data.Changes, data.Vendors, data.Payments = append(data.Changes, change), append(data.Vendors, master), append(data.Payments, payment)
		if n%5 != 0 {
			data.Approvals = append(data.Approvals, approval)
		}
	}
	data.Changes = append(data.Changes, controls.Change{ID: "CHG-BAD"})
	return data
}

type drawFixture struct {
	testing.TB
	*evidence.Service
	source *controlstest.Source
}

func newDrawFixture(t testing.TB, data controls.Data) drawFixture {
	source := controlstest.NewSource(data)
	service, err := store.Open(t.TempDir(), store.WithSource(source))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Close() })
	return drawFixture{t, service, source}
}

func (f drawFixture) mustDraw(request evidence.DrawRequest) evidence.Draw {
	f.Helper()
	draw, err := f.Draw(f.Context(), evidence.Caller{}, request)
	if err != nil {
		f.Fatal(err)
	}
	return draw
}

func drawRead[T any](f drawFixture, read func(*evidence.Run) (T, error)) (result T) {
	f.Helper()
	if err := f.Read(f.Context(), evidence.Caller{}, func(run *evidence.Run) (err error) {
		result, err = read(run)
		return err
	}); err != nil {
		f.Fatal(err)
	}
	return result
}

func (f drawFixture) rows(draw evidence.Draw, window controls.Window) []evidence.DrawnRow {
	return drawRead(f, func(run *evidence.Run) ([]evidence.DrawnRow, error) { return run.DrawRows(f.Context(), draw, window) })
}

func (f drawFixture) ids(draw evidence.Draw, window controls.Window) []string {
	ids := []string{}
	for _, row := range f.rows(draw, window) {
		ids = append(ids, row.ChangeID)
	}
	return ids
}

func (f drawFixture) exclusions(draw evidence.Draw) []evidence.DrawExclusion {
	return drawRead(f, func(run *evidence.Run) ([]evidence.DrawExclusion, error) {
		return run.DrawExclusions(f.Context(), draw, controls.Window{})
	})
}

func (f drawFixture) draws() []evidence.Draw {
	return drawRead(f, func(run *evidence.Run) ([]evidence.Draw, error) { return run.Draws(f.Context()) })
}

func (f drawFixture) evaluate(finding evidence.DrawFinding) (result evidence.DrawEvaluation, err error) {
	err = f.Read(f.Context(), evidence.Caller{}, func(run *evidence.Run) (err error) {
		result, err = run.EvaluateDraw(f.Context(), finding)
		return err
	})
	return result, err
}

func TestRandomDrawTakesTheLowestHashesAndPagesThem(t *testing.T) {
	const valid, size = 2500, 2100
	f := newDrawFixture(t, drawData(valid))
	draw := f.mustDraw(evidence.DrawRequest{Size: size, Seed: "8월 마감"})

	var want []string
	for n := 1; n <= valid; n++ {
		want = append(want, drawnID(n))
	}
	if hash := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(want, "\n")+"\n"))); draw.PopulationHash != hash || draw.PopulationSize != valid {
		t.Errorf("population of %d with hash %s, want %d with %s", draw.PopulationSize, draw.PopulationHash, valid, hash)
	}
	slices.SortFunc(want, func(a, b string) int {
		first, second := sha256.Sum256([]byte("8월 마감\n"+a)), sha256.Sum256([]byte("8월 마감\n"+b))
		return slices.Compare(first[:], second[:])
	})
	for window, want := range map[controls.Window][]string{
		{}: want[:size], {Offset: 990, Limit: 20}: want[990:1010], {Offset: 1000, Limit: 1000}: want[1000:2000],
		{Offset: 2090, Limit: 50}: want[2090:size], {Offset: 5000, Limit: 1}: {}, {Offset: -1, Limit: 1}: want[:1],
	} {
		if diff := cmp.Diff(want, f.ids(draw, window)); diff != "" {
			t.Errorf("window %+v (-want +got):\n%s", window, diff)
		}
	}
	excluded := []evidence.DrawExclusion{{Why: "input_error", ChangeID: "CHG-BAD", SourceID: "vendor_changes.csv:2502"}}
	if diff := cmp.Diff(excluded, f.exclusions(draw)); diff != "" {
		t.Errorf("exclusions (-want +got):\n%s", diff)
	}
}

func TestDrawsIgnoreRowOrderAndSyntheticRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, method := range []sampling.Method{sampling.Random, sampling.Systematic, sampling.Stratified, sampling.MonetaryUnit} {
		f, request := newDrawFixture(t, drawData(40)), evidence.DrawRequest{Method: method, Size: 15, Seed: "s"}
		first := f.mustDraw(request)
		if _, err := f.CreateCase(t.Context(), evidence.Caller{}, ""); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(first, f.mustDraw(request)); diff != "" {
			t.Errorf("%s after a made-up row (-before +after):\n%s", method, diff)
		}
		f.source.Edit(func(data *controls.Data) {
			random.Shuffle(len(data.Changes), func(i, j int) { data.Changes[i], data.Changes[j] = data.Changes[j], data.Changes[i] })
			slices.Reverse(data.Payments)
		})
		shuffled := f.mustDraw(request)
		if diff := cmp.Diff(f.ids(first, controls.Window{}), f.ids(shuffled, controls.Window{})); diff != "" || first.PopulationHash != shuffled.PopulationHash {
			t.Errorf("%s in another row order (-before +after):\n%s", method, diff)
		}
	}
}

func TestADrawIsStoredOnceAndNeverAltered(t *testing.T) {
	f, request := newDrawFixture(t, drawData(20)), evidence.DrawRequest{Size: 20, Seed: "s"}
	first, err := f.Draw(t.Context(), evidence.Caller{User: "kim", Via: "command"}, request)
	if err != nil || first.DrawnBy != "kim" || first.RunID == "" || first.ReviewCount != 4 {
		t.Fatalf("got %+v, %v", first, err)
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if again, err := f.Draw(t.Context(), evidence.Caller{Language: controls.Korean}, request); err != nil || !cmp.Equal(first, again) {
				t.Errorf("the same draw again: got %+v, %v", again, err)
			}
		})
	}
	group.Wait()
	rows := f.rows(first, controls.Window{})

	f.source.Edit(func(data *controls.Data) { data.Approvals, data.Changes = data.Approvals[:0], data.Changes[:20] })
	second := f.mustDraw(request)
	if diff := cmp.Diff([]evidence.Draw{first, second}, f.draws()); diff != "" || second.ReviewCount != 20 {
		t.Errorf("the second draw has %d for review; draws (-want +got):\n%s", second.ReviewCount, diff)
	}
	if diff := cmp.Diff(rows, f.rows(first, controls.Window{})); diff != "" {
		t.Errorf("later data altered a stored draw:\n%s", diff)
	}
}

func TestStratifiedDrawGoesByStatus(t *testing.T) {
	draw := newDrawFixture(t, drawData(50)).mustDraw(evidence.DrawRequest{Method: "Stratified", Size: 10, Seed: "s"})
	want := []sampling.Stratum{{Name: "normal", Population: 40, Size: 8}, {Name: "review", Population: 10, Size: 2}}
	if diff := cmp.Diff(want, draw.Strata); diff != "" || draw.ReviewCount != 2 {
		t.Errorf("%d for review; strata (-want +got):\n%s", draw.ReviewCount, diff)
	}
}

func TestMonetaryDrawKeepsCurrenciesApartAndReportsOddAmounts(t *testing.T) {
	data := drawData(6)
	data.Payments[0].Amount, data.Payments[1].Amount, data.Payments[2].Currency, data.Payments[3].Currency = "0.00", "", "USD", "krw"
	data.Payments[4].Amount = "9000.5"
	refund, cancelled := data.Payments[4], data.Payments[5]
	refund.ID, refund.Amount = "PAY-REFUND", "-9000.5"
	cancelled.ID, cancelled.Status = "PAY-CANCELLED", controls.Cancelled
	data.Payments = append(data.Payments, refund, cancelled)
	f := newDrawFixture(t, data)

	request := evidence.DrawRequest{Method: sampling.MonetaryUnit, Size: 10, Seed: "s"}
	if _, err := f.Draw(t.Context(), evidence.Caller{}, request); !errors.Is(err, evidence.ErrInvalid) || !strings.Contains(err.Error(), "KRW, USD") {
		t.Errorf("with two currencies: got %v", err)
	}
	request.Currency = " krw"
	draw := f.mustDraw(request)
	amounts := &evidence.DrawAmounts{Total: "10000.5", Interval: "1000.05", Zero: 1, Negative: 1, NegativeTotal: "-9000.5", Unreadable: 1, OtherCurrency: 1, Unpaid: 3}
	if diff := cmp.Diff(amounts, draw.Amounts); diff != "" {
		t.Errorf("amounts (-want +got):\n%s", diff)
	}
	excluded := []evidence.DrawExclusion{
		{Why: "input_error", ChangeID: "CHG-BAD", SourceID: "vendor_changes.csv:8"},
		{Why: "zero_amount", ChangeID: "CHG-0001", PaymentID: "PAY-1", Amount: "0.00", SourceID: "payments.csv:2"},
		{Why: "unreadable_amount", ChangeID: "CHG-0002", PaymentID: "PAY-2", SourceID: "payments.csv:3"},
		{Why: "negative_amount", ChangeID: "CHG-0005", PaymentID: "PAY-REFUND", Amount: "-9000.5", SourceID: "payments.csv:8"},
	}
	if diff := cmp.Diff(excluded, f.exclusions(draw)); diff != "" {
		t.Errorf("exclusions (-want +got):\n%s", diff)
	}
	// The refund does not hide the unapproved payment, which spans nine intervals.
	if result, err := f.evaluate(evidence.DrawFinding{DrawID: draw.ID}); err != nil || result.Deviations != 9 || result.Size != 10 {
		t.Errorf("got %+v, %v; want 9 of 10 hits to deviate", result, err)
	}
}

func TestRefusedDrawsStoreNothing(t *testing.T) {
	f := newDrawFixture(t, drawData(5))
	for says, request := range map[string]evidence.DrawRequest{
		"needs a seed":      {Size: 1},
		"UTF-8":             {Size: 1, Seed: "\xff"},
		"at most 1024":      {Size: 1, Seed: strings.Repeat("s", 1025)},
		"not 0":             {Seed: "s"},
		"not 100001":        {Size: evidence.MaxDrawSize + 1, Seed: "s", Method: sampling.MonetaryUnit},
		"at most 5":         {Size: 6, Seed: "s"},
		"unknown method":    {Size: 1, Seed: "s", Method: "best"},
		"chosen, not drawn": {Size: 1, Seed: "s", Method: sampling.Targeted},
		"takes no currency": {Size: 1, Seed: "s", Currency: "KRW"},
		"choose from KRW":   {Size: 1, Seed: "s", Method: sampling.MonetaryUnit, Currency: "EUR"},
	} {
		if _, err := f.Draw(t.Context(), evidence.Caller{}, request); !errors.Is(err, evidence.ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an invalid request that says %q", err, says)
		}
	}
	request := evidence.DrawRequest{Size: 1, Seed: "s"}
	for _, caller := range []evidence.Caller{{Remote: true}, {Remote: true, User: controlstest.Keyer}, {User: controlstest.Keyer, Claimed: controlstest.Auditor}} {
		if _, err := f.Draw(t.Context(), caller, request); !errors.Is(err, evidence.ErrDenied) {
			t.Errorf("%+v: got %v, want a denial", caller, err)
		}
	}
	if draws := f.draws(); len(draws) != 0 {
		t.Errorf("stored %+v", draws)
	}
	if draw, err := f.Draw(t.Context(), evidence.Caller{Remote: true, User: controlstest.Auditor}, request); err != nil || draw.DrawnBy != controlstest.Auditor {
		t.Errorf("a remote reader: got %+v, %v", draw, err)
	}
}

func TestSignOffEndsDrawing(t *testing.T) {
	data := controlstest.Clean()
	data.Settings.Reviewers = []string{"partner"}
	f, request := newDrawFixture(t, data), evidence.DrawRequest{Size: 1, Seed: "s"}
	draw := f.mustDraw(request)
	if _, err := f.Conclude(t.Context(), evidence.Caller{User: controlstest.Auditor},
		evidence.ConclusionRequest{ChangeID: controlstest.ChangeID, Conclusion: evidence.NoException, Comment: "In order."}); err != nil {
		t.Fatal(err)
	}
	if _, err := f.SignOff(t.Context(), evidence.Caller{User: "partner"}, evidence.SignOffRequest{}); err != nil {
		t.Fatal(err)
	}
	if again := f.mustDraw(request); again.ID != draw.ID {
		t.Errorf("re-performing gave %s, want %s", again.ID, draw.ID)
	}
	if _, err := f.Draw(t.Context(), evidence.Caller{}, evidence.DrawRequest{Size: 1, Seed: "another"}); !errors.Is(err, evidence.ErrConflict) {
		t.Errorf("a new draw: got %v, want a conflict", err)
	}
}

func TestEvaluateDraw(t *testing.T) {
	f := newDrawFixture(t, drawData(20))
	draw := f.mustDraw(evidence.DrawRequest{Size: 20, Seed: "s"})
	// With the whole population drawn, the limit is the rate itself.
	for _, c := range []struct {
		deviating []string
		limit     float64
		says      string
	}{
		{nil, 0.2, "does not support relying"},
		{[]string{}, 0, "supports relying"},
		{[]string{"CHG-0001", " CHG-0001"}, 0.05, "input errors, and not covered: 1."},
	} {
		result, err := f.evaluate(evidence.DrawFinding{DrawID: draw.ID, Tolerable: sampling.Percent(10), Deviating: c.deviating})
		if err != nil || result.UpperLimit != c.limit || !strings.Contains(result.Conclusion, c.says) {
			t.Errorf("deviating %q: got %+v, %v; want %v and %q", c.deviating, result, err, c.limit, c.says)
		}
	}
	for _, c := range []struct {
		finding evidence.DrawFinding
		want    error
	}{
		{evidence.DrawFinding{DrawID: "select_day2_samples"}, sampling.ErrTargeted},
		{evidence.DrawFinding{}, evidence.ErrInvalid},
		{evidence.DrawFinding{DrawID: "draw-0"}, evidence.ErrNotFound},
		{evidence.DrawFinding{DrawID: draw.ID, Deviating: []string{"CHG-BAD"}}, evidence.ErrInvalid},
	} {
		if _, err := f.evaluate(c.finding); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v, want %v", c.finding, err, c.want)
		}
	}
}

// fixedDrawSource spares a benchmark the hashing of all data on every call.
type fixedDrawSource struct{ export *controls.Export }

func (s fixedDrawSource) Version(context.Context) (string, error)        { return s.export.Version, nil }
func (s fixedDrawSource) Open(context.Context) (*controls.Export, error) { return s.export, nil }

func BenchmarkDraw(b *testing.B) {
	export, err := drawData(100_000).Open(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	service, err := store.Open(b.TempDir(), store.WithSource(fixedDrawSource{export}))
	if err != nil {
		b.Fatal(err)
	}
	defer service.Close()
	if err := service.Check(b.Context()); err != nil {
		b.Fatal(err)
	}
	for _, method := range []sampling.Method{sampling.Random, sampling.Systematic, sampling.Stratified, sampling.MonetaryUnit} {
		b.Run(string(method), func(b *testing.B) {
			for b.Loop() {
				drawFixture{TB: b, Service: service}.mustDraw(evidence.DrawRequest{Method: method, Size: 100, Seed: "s"})
			}
		})
	}
}
