package storetest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
)

// Appender checks a source that is also a [controls.Appender]. Each subtest calls
// open for a new one that holds data.
func Appender(t *testing.T, open func(t *testing.T, data controls.Data) controls.Source) {
	t.Helper()
	for _, check := range []struct {
		name string
		run  func(*testing.T, controls.Source, controls.Appender)
	}{
		{"adds the change as given", addsAsGiven},
		{"adds nothing on a failure", addsNothingOnFailure},
		{"excludes other appenders", excludesOthers},
	} {
		t.Run(check.name, func(t *testing.T) {
			source := open(t, clean())
			appender, ok := source.(controls.Appender)
			if !ok {
				t.Fatalf("%T is no controls.Appender", source)
			}
			check.run(t, source, appender)
		})
	}
}

// laterChange undoes the clean change, so that it alters that one's verdict too.
func laterChange(number int) controls.Change {
	return controls.Change{ID: fmt.Sprint("CHG-", number), VendorID: controlstest.VendorID, ChangedBy: controlstest.Keyer,
		ChangedAt: controlstest.At("2026-08-20 09:15:30"), OldAccount: controlstest.NewAccount, NewAccount: controlstest.OldAccount,
		NewBank: "004", Reason: "\"계좌\" 변경, back again"}
}

func addsAsGiven(t *testing.T, source controls.Source, appender controls.Appender) {
	before, want := tested(t, source, nil), clean()
	must(t, appender.Append(t.Context(), func(context.Context) (controls.Change, error) { return laterChange(2), nil }))
	want.Changes = append(want.Changes, laterChange(2))
	if versionOf(t, source) == before.Version() {
		t.Error("the version is as it was")
	}
	extended := tested(t, source, before)
	equal(t, "the verdicts", verdicts(t, tested(t, want, nil)), verdicts(t, extended))
	equal(t, "the run id, with and without the earlier population", tested(t, source, nil).RunID(), extended.RunID())
	equal(t, "the tables", contentsOf(t, want), contentsOf(t, source))
}

func addsNothingOnFailure(t *testing.T, source controls.Source, appender controls.Appender) {
	err := appender.Append(t.Context(), func(context.Context) (controls.Change, error) { return laterChange(2), errRefused })
	if !errors.Is(err, errRefused) {
		t.Errorf("Append returned %v, not the error of next", err)
	}
	if recovered(func() error {
		return appender.Append(t.Context(), func(context.Context) (controls.Change, error) { panic(errRefused) })
	}) == nil {
		t.Error("an Append that panicked returned nil")
	}
	addsAsGiven(t, source, appender)
}

func excludesOthers(t *testing.T, source controls.Source, appender controls.Appender) {
	together(func(int) {
		err := appender.Append(t.Context(), func(ctx context.Context) (controls.Change, error) {
			population, err := controls.Test(ctx, source, controls.Options{})
			if err != nil {
				return controls.Change{}, err
			}
			return laterChange(population.Summary().Total + 1), nil
		})
		if err != nil {
			t.Error(err)
		}
	})
	want := clean()
	for n := range writers * turns {
		want.Changes = append(want.Changes, laterChange(n+2))
	}
	equal(t, "the tables", contentsOf(t, want), contentsOf(t, source))
}
