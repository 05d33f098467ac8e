package evidence

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tieout/tieout/controls"
)

type progressKey struct{}

// WithProgress returns a context under which a call that waits for a load
// reports its progress, a few times a second, on the calling goroutine.
func WithProgress(ctx context.Context, report func(done, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// load is one reading of the source, shared by every call that waits for it.
type load struct {
	finished   chan struct{}
	population *controls.Population
	err        error

	done, total atomic.Int64
	cancel      context.CancelFunc
	waiting     int // guarded by Service.mutex
}

// population returns a population no older than the call, with its run in the ledger.
func (s *Service) population(ctx context.Context) (*controls.Population, error) {
	for {
		version, err := s.source.Version(ctx)
		if err != nil {
			return nil, unavailable(err)
		}
		if current := s.current.Load(); current != nil && current.Version() == version {
			return current, nil
		}
		l, began := s.joinLoad(ctx)
		if err := s.await(ctx, l); err != nil {
			return nil, err
		}
		// A load that was already under way may have opened older data.
		if began || l.err == nil && l.population.Version() == version {
			return l.population, unavailable(l.err)
		}
	}
}

func (s *Service) joinLoad(ctx context.Context) (l *load, began bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if began = s.loading == nil; began {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		l := &load{finished: make(chan struct{}), cancel: cancel}
		s.loading = l
		s.background.Go(func() { s.runLoad(ctx, l) })
	}
	s.loading.waiting++
	return s.loading, began
}

func (s *Service) await(ctx context.Context, l *load) error {
	report, _ := ctx.Value(progressKey{}).(func(done, total int64))
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-l.finished:
			return nil
		case <-tick.C:
			if total := l.total.Load(); report != nil && total > 0 {
				report(l.done.Load(), total)
			}
		case <-ctx.Done():
			s.mutex.Lock()
			defer s.mutex.Unlock()
			// A caller that only ran out of time will ask again, so its load goes on.
			if l.waiting--; l.waiting == 0 && errors.Is(ctx.Err(), context.Canceled) {
				l.cancel()
			}
			return ctx.Err()
		}
	}
}

func (s *Service) runLoad(ctx context.Context, l *load) {
	l.population, l.err = s.test(ctx, l)
	l.cancel()
	s.mutex.Lock()
	first := l.err == nil && s.current.Swap(l.population) == nil
	s.loading = nil
	s.mutex.Unlock()
	close(l.finished)
	// Later populations wait for Close, so that each append does not rewrite the index.
	if first {
		_ = l.population.SaveIndex() // without an index, the next start is only slower
	}
}

func (s *Service) test(ctx context.Context, l *load) (population *controls.Population, err error) {
	defer recoverHost(&err)
	options := controls.Options{Rules: s.rules, Previous: s.current.Load(), Progress: func(done, total int64) {
		l.done.Store(done)
		l.total.Store(total)
	}}
	for attempt := 1; ; attempt++ {
		if population, err = controls.Test(ctx, s.source, options); err == nil {
			err = s.recordRun(ctx, population)
		}
		if !errors.Is(err, controls.ErrChanged) || attempt == attempts {
			return population, err
		}
		options.Previous = nil
	}
}

// The kinds of entry that record a run. Its exceptions follow it in parts, so
// that no entry is huge.
const (
	runKind           = "run"
	exceptionsKind    = "run_exceptions"
	exceptionsPerPart = 20_000
)

type runRecord struct {
	Summary  controls.Summary     `json:"summary"`
	Sources  []controls.TableInfo `json:"sources"`
	Settings controls.Settings    `json:"settings"`
	Unlogged int                  `json:"unlogged_change_count"`
}

// recordRun stores a run, unless the ledger has it already.
func (s *Service) recordRun(ctx context.Context, population *controls.Population) error {
	id, known := population.RunID(), false
	lookUp := func(tx Tx) error {
		entries, err := tx.Find(runKind, id)
		known = len(entries) > 0
		return err
	}
	if err := s.ledger.View(ctx, lookUp); err != nil || known {
		return err
	}
	parts, err := population.Exceptions(exceptionsPerPart)
	if err != nil {
		return err
	}
	shown := view{population.View(controls.English)}
	defer shown.Close()
	if err := shown.showExceptions(parts); err != nil {
		return err
	}
	record := runRecord{population.Summary(), population.Sources(), maskSettings(population.Settings()), population.UnloggedCount()}
	return s.ledger.Update(ctx, func(tx Tx) error {
		if err := lookUp(tx); err != nil || known {
			return err
		}
		_, err := put(tx, s.now(), runKind, id, "", record)
		for i := 0; i < len(parts) && err == nil; i++ {
			_, err = put(tx, s.now(), exceptionsKind, id, "", parts[i])
		}
		return err
	})
}
