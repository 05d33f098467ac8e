package evidence

import (
	"context"
	"runtime"
	"sync"

	"github.com/tieout/tieout/controls"
)

const rowsPerBatch = 1024

// EachRow visits the verdicts of a selection in order, on the calling goroutine.
// It builds them ahead on every core, so it suits lists of any length.
func (r *Run) EachRow(ctx context.Context, rows controls.Selection, visit func(controls.Row) error) error {
	return inOrder(ctx, r, rows.Len(), func(run *Run, i int) (controls.Row, error) { return run.Row(rows.At(i)) }, visit)
}

// inOrder calls build for 0 to count, in batches that workers take in turn, each
// with a Run of its own.
func inOrder[T any](ctx context.Context, r *Run, count int, build func(*Run, int) (T, error), visit func(T) error) error {
	type batch struct {
		items []T
		err   error
	}
	batches := (count + rowsPerBatch - 1) / rowsPerBatch
	built := make([]chan batch, min(runtime.GOMAXPROCS(0), batches))
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	for worker := range built {
		built[worker] = make(chan batch, 1)
		workers.Go(func() {
			run := r.service.newRun(r.population, r.caller)
			defer run.view.Close()
			for number := worker; number < batches; number += len(built) {
				items, err := buildBatch(run, number*rowsPerBatch, min(count, (number+1)*rowsPerBatch), build)
				select {
				case built[worker] <- batch{items, err}:
				case <-ctx.Done():
					return
				}
			}
		})
	}
	for number := range batches {
		var next batch
		select {
		case next = <-built[number%len(built)]:
		case <-ctx.Done():
			next.err = ctx.Err()
		}
		for i := 0; i < len(next.items) && next.err == nil; i++ {
			next.err = visit(next.items[i])
		}
		if next.err != nil {
			return next.err
		}
	}
	return nil
}

func buildBatch[T any](run *Run, from, to int, build func(*Run, int) (T, error)) (items []T, err error) {
	defer recoverHost(&err)
	items = make([]T, to-from)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = build(run, from+i)
	}
	return items, err
}
