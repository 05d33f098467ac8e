package store_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// The archive is a signed-off folder with every kind of entry, as format 1 stored
// it. Never write it again: users have folders like it.
func TestAFolderOfFormat1OpensWhole(t *testing.T) {
	archive, dir := must(zip.OpenReader("testdata/format-1.zip")), t.TempDir()
	defer archive.Close()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	service, ctx := must(store.Open(dir)), t.Context()
	defer service.Close()
	const head = "d340c10b1796ac3268efe4c0f0ede0d660cfaee2ec7e0db04cd3b565498dfd48"
	got := []string{fmt.Sprint(must(service.Verify(ctx, head)).Seq), must(service.Tokens(ctx))[0].User}
	err := service.Export(ctx, evidence.Caller{User: "U701"}, evidence.ExportRequest{}, func(p *evidence.WorkingPaper) error {
		draft, signed := p.Drafts[0], p.Review.SignOff
		got = append(got, fmt.Sprint(p.Review.Concluded, p.Review.Stale, draft.Stale), draft.Citations[1].RecordID, p.Conclusions[8].Comment, signed.By, signed.Addenda[0].Text)
		return p.EachDrawn(ctx, p.Draws[0], func(row evidence.DrawnRow) error { got = append(got, row.ChangeID); return nil })
	})
	want := []string{"19", "U703", "9 0 false", "PAY-2608-023", "Example 30.", "U702", "Example.",
		"CHG-2608-021", "CHG-2608-022", "CHG-2608-025", "CHG-2608-011", "CHG-2608-010"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

type policy func(evidence.Request) bool

func (p policy) Allows(_ context.Context, r evidence.Request) (bool, error) { return p(r), nil }

func TestAHostsRulePolicyAndClockAreUsed(t *testing.T) {
	dir, noon := t.TempDir(), time.Date(2026, 9, 1, 12, 0, 0, 0, time.UTC)
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	service := must(store.Open(dir,
		store.WithRules(controls.Rule{ID: "X-01", Test: func(*controls.Case) controls.Finding { return controls.Finding{Result: controls.Fail} }}),
		store.WithPolicy(policy(func(r evidence.Request) bool { return r.User == "U601" && r.Now.Equal(noon) })),
		store.WithClock(func() time.Time { return noon })))
	defer service.Close()
	query := evidence.CaseQuery{ChangeID: "CHG-2608-001"}
	if row := must(service.Case(t.Context(), evidence.Caller{User: "U601"}, query)).Row; row.Rules["X-01"] != controls.Fail || row.Status != controls.Review {
		t.Errorf("got %+v", row)
	}
	if _, err := service.Case(t.Context(), evidence.Caller{User: "U701"}, query); !errors.Is(err, evidence.ErrDenied) {
		t.Errorf("the default policy's auditor got %v", err)
	}
}

func ExampleOpen() {
	dir := must(os.MkdirTemp("", "exports"))
	defer os.RemoveAll(dir)
	_ = demo.Write(dir)

	service := must(store.Open(dir))
	defer service.Close()
	ctx := context.Background()
	_ = service.Read(ctx, evidence.Caller{}, func(run *evidence.Run) error {
		rows := must(run.Select(ctx, controls.Filter{Signal: controls.Reverted}))
		fmt.Println(run.Summary.Review, "for review; changed and changed back:", must(run.Row(rows.At(0))).ChangeID)
		return nil
	})
	file := must(service.Case(ctx, evidence.Caller{User: "U701"}, evidence.CaseQuery{ChangeID: "CHG-2608-027"}))
	fmt.Println(file.Payments[0].Amount, "KRW went to", file.Change.NewAccount)
	// Output:
	// 8 for review; changed and changed back: CHG-2608-027
	// 184800000 KRW went to ****0864
}
