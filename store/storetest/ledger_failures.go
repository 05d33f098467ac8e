package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/tieout/tieout/evidence"
)

var errRefused = errors.New("refused by the test")

// recovered turns a panic into an error. A ledger may pass a panic on to its
// caller or return it, but must not raise it on another goroutine.
func recovered(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return call()
}

func rollsBackOnError(t *testing.T, ledger evidence.Ledger) {
	want := add(t, ledger, entry("read", "a"))
	err := ledger.Update(t.Context(), func(tx evidence.Tx) error {
		_, err := put(tx, entry("read", "a"), entry("read", "absent"))
		return errors.Join(err, errRefused)
	})
	if !errors.Is(err, errRefused) {
		t.Errorf("Update returned %v, not the error of write", err)
	}
	if err := ledger.View(t.Context(), func(evidence.Tx) error { return errRefused }); !errors.Is(err, errRefused) {
		t.Errorf("View returned %v, not the error of read", err)
	}
	holds(t, ledger, want)
	holds(t, ledger, append(want, add(t, ledger, entry("read", "b"))...))
}

func rollsBackOnPanic(t *testing.T, ledger evidence.Ledger) {
	want := add(t, ledger, entry("read", "a"))
	for _, transact := range []func(context.Context, func(evidence.Tx) error) error{ledger.Update, ledger.View} {
		err := recovered(func() error {
			return transact(t.Context(), func(tx evidence.Tx) error {
				_, _ = put(tx, entry("read", "absent"))
				panic(errRefused)
			})
		})
		if err == nil {
			t.Error("a transaction that panicked returned nil")
		}
	}
	holds(t, ledger, want)
	holds(t, ledger, append(want, add(t, ledger, entry("read", "b"))...))
}

func refusesCancelledContext(t *testing.T, ledger evidence.Ledger) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := ledger.Update(ctx, func(tx evidence.Tx) error {
		_, err := put(tx, entry("read", "absent"))
		return err
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Update returned %v, want context.Canceled", err)
	}
	if err := ledger.View(ctx, func(evidence.Tx) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("View returned %v, want context.Canceled", err)
	}
	holds(t, ledger, add(t, ledger, entry("read", "a")))
}

// cancelledMidway lets the update go either way, but it must be whole, and nil means stored.
func cancelledMidway(t *testing.T, ledger evidence.Ledger) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := ledger.Update(ctx, func(tx evidence.Tx) error {
		_, first := put(tx, entry("read", "a"))
		cancel()
		_, second := put(tx, entry("read", "b"))
		return errors.Join(first, second)
	})
	add(t, ledger, entry("read", "c"))
	if n := len(chain(t, ledger)); n != 3 && (n != 1 || err == nil) {
		t.Errorf("Update returned %v, and %d of its 2 entries were stored", err, n-1)
	}
}

// chain returns every entry, having checked that each follows the one before.
func chain(t *testing.T, ledger evidence.Ledger) []evidence.Entry {
	t.Helper()
	all := scanAll(t, ledger)
	var head evidence.Head
	for _, e := range all {
		equal(t, "the chain", e.After(head), e)
		head = evidence.Head{Seq: e.Seq, Hash: e.Hash}
	}
	return all
}

const writers, turns = 8, 6

// together calls work with each number below writers*turns, from several goroutines.
func together(work func(n int)) {
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for turn := range turns {
				work(writer*turns + turn)
			}
		})
	}
	group.Wait()
}

func formsOneChain(t *testing.T, ledger evidence.Ledger) {
	stored := make([][]evidence.Entry, writers*turns)
	together(func(n int) {
		key := strconv.Itoa(n)
		err := ledger.Update(t.Context(), func(tx evidence.Tx) (err error) {
			stored[n], err = put(tx, entry("read", key), entry("read", key))
			return err
		})
		if err == nil {
			err = ledger.View(t.Context(), func(tx evidence.Tx) error {
				found, err := tx.Find("read", key)
				equal(t, "the entries of an update that has returned", stored[n], found)
				return err
			})
		}
		if err != nil || stored[n][1].Seq != stored[n][0].Seq+1 {
			t.Errorf("update %d failed, or another wrote between its entries (error: %v)", n, err)
		}
	})
	equal(t, "the number of entries", 2*writers*turns, len(chain(t, ledger)))
}

func decidesOnce(t *testing.T, ledger evidence.Ledger) {
	together(func(n int) {
		key := strconv.Itoa(n % turns)
		err := ledger.Update(t.Context(), func(tx evidence.Tx) error {
			found, err := tx.Find("run", key)
			if err == nil && len(found) == 0 {
				_, err = put(tx, entry("run", key))
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
	equal(t, "entries put only if absent", turns, len(chain(t, ledger)))
}

func confinesFailure(t *testing.T, ledger evidence.Ledger) {
	const succeeds, fails, panics, cancels = 0, 1, 2, 3
	together(func(n int) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := recovered(func() error {
			return ledger.Update(ctx, func(tx evidence.Tx) error {
				_, err := put(tx, entry("read", strconv.Itoa(n)))
				switch n % 4 {
				case fails:
					return errRefused
				case panics:
					panic(errRefused)
				case cancels:
					cancel()
					_, err = tx.Find("read", "absent")
					return errors.Join(err, ctx.Err())
				}
				return err
			})
		})
		if (err == nil) != (n%4 == succeeds) {
			t.Errorf("update %d returned %v", n, err)
		}
	})
	var want, got []int
	for n := succeeds; n < writers*turns; n += 4 {
		want = append(want, n)
	}
	all := chain(t, ledger)
	for _, e := range all {
		n, _ := strconv.Atoi(e.Key)
		got = append(got, n)
	}
	slices.Sort(got)
	equal(t, "the updates stored", want, got)
	holds(t, ledger, all)
}

func viewsOneState(t *testing.T, ledger evidence.Ledger) {
	together(func(n int) {
		var err error
		if n%2 == 0 {
			err = ledger.Update(t.Context(), func(tx evidence.Tx) error {
				_, err := put(tx, entry("read", "a"), entry("read", "b"))
				return err
			})
		} else {
			err = ledger.View(t.Context(), func(tx evidence.Tx) error {
				all, err := tx.Scan(0, 2*writers*turns)
				if len(all)%2 != 0 {
					t.Error("a View saw half of an update")
				}
				return errors.Join(err, shows(t, tx, all))
			})
		}
		if err != nil {
			t.Error(err)
		}
	})
}
