package controls

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// inShares runs a worker on each processor. Each draws the numbers below count
// from one supply, a few at a time, as some may be far more work than others.
func inShares(ctx context.Context, count uint32, work func(numbers func(yield func(uint32) bool)) error) error {
	group, shared := errgroup.WithContext(ctx)
	const share = 2 * lookups
	var next atomic.Uint32
	numbers := func(yield func(uint32) bool) {
		for end := next.Add(share); end-share < count && shared.Err() == nil; end = next.Add(share) {
			for i := end - share; i < min(end, count); i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), int(count/pageSize)+1) {
		group.Go(func() (err error) {
			defer recoverAll(&err)
			return work(numbers)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// inTurn starts the jobs in order, one on each processor. A failure stops only
// the later ones, so that the same data always gives the same error.
func inTurn(ctx context.Context, jobs []func(context.Context) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, len(jobs))
	for i, job := range jobs {
		own := ctx
		later, stopLater := context.WithCancel(ctx)
		defer stopLater()
		group.Go(func() error {
			defer func() {
				if failures[i] != nil {
					stopLater()
				}
			}()
			defer recoverAll(&failures[i])
			failures[i] = job(own)
			return nil
		})
		ctx = later
	}
	return cmp.Or(group.Wait(), cmp.Or(failures...))
}

func inParallel(jobs ...func()) error {
	var group errgroup.Group
	for _, job := range jobs {
		group.Go(func() (err error) {
			defer recoverAll(&err)
			job()
			return nil
		})
	}
	return group.Wait()
}

// failedRead carries the error of a read from deep inside a computation to the
// exported method that began it.
type failedRead struct{ error }

func recoverDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failedRead:
		*err = cause.error
	default:
		panic(cause)
	}
}

// recoverAll is for goroutines, where a panic of a host's code would end the process.
func recoverAll(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failedRead:
		*err = cause.error
	default:
		*err = fmt.Errorf("testing the population failed: %v", cause)
	}
}
