package evidence

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tieout/tieout/controls"
)

// Config is what a [Service] is made of. Source, Ledger and Now are required.
type Config struct {
	Source controls.Source
	Ledger Ledger
	Now    func() time.Time
	// Policy is [DefaultPolicy] if nil.
	Policy Policy
	// Rules are the host's own, tested beside the built-in ones.
	Rules []controls.Rule
}

// Service gives permission-checked, logged and masked access to a source. Every
// call sees the data as it is now. It is safe for concurrent use.
type Service struct {
	source controls.Source
	ledger Ledger
	policy Policy
	rules  []controls.Rule
	now    func() time.Time

	current atomic.Pointer[controls.Population]
	mutex   sync.Mutex // guards loading
	loading *load
	// background counts loads and index writes, which outlive the calls that began them.
	background sync.WaitGroup
}

// New returns a service. It reads nothing until the first call.
func New(config Config) (*Service, error) {
	if config.Source == nil || config.Ledger == nil || config.Now == nil {
		return nil, errors.New("evidence: Config needs a Source, a Ledger and Now (time.Now); store.Open supplies all three")
	}
	if config.Policy == nil {
		config.Policy = DefaultPolicy{}
	}
	return &Service{source: config.Source, ledger: config.Ledger, policy: config.Policy, rules: slices.Clone(config.Rules), now: config.Now}, nil
}

// Close brings the source's index up to date, so that the next start is quick.
// Call it after the last call has returned. Nothing is lost without it.
func (s *Service) Close() error {
	s.background.Wait()
	if population := s.current.Load(); population != nil {
		_ = population.SaveIndex()
	}
	return nil
}

// Training reports whether the source is training data, without loading it.
func (s *Service) Training(ctx context.Context) (bool, error) {
	export, err := s.source.Open(ctx)
	if err != nil {
		return false, unavailable(err)
	}
	return export.Settings.Training, nil
}

// Check reports whether the data can be read and the ledger reached.
func (s *Service) Check(ctx context.Context) error {
	if _, err := s.population(ctx); err != nil {
		return err
	}
	_, err := s.Head(ctx)
	return err
}

// Head returns the end of the ledger's chain, without verifying it.
func (s *Service) Head(ctx context.Context) (head Head, err error) {
	err = s.ledger.View(ctx, func(tx Tx) error {
		head, err = tx.Head()
		return err
	})
	return head, unavailable(err)
}

// attempts bounds how often a call starts again on data that keeps changing.
const attempts = 4

// Read calls read with the current test run, which is valid until read returns.
// If read fails with [controls.ErrChanged], it is called again on the new data.
func (s *Service) Read(ctx context.Context, caller Caller, read func(*Run) error) error {
	return s.withRun(ctx, caller, func(run *Run) error {
		if caller.Remote {
			if _, err := run.authorize(ctx, CanRead, "list", ""); err != nil {
				return err
			}
		}
		return read(run)
	})
}

// withRun is Read for methods that authorize for themselves.
func (s *Service) withRun(ctx context.Context, caller Caller, use func(*Run) error) error {
	for attempt := 1; ; attempt++ {
		population, err := s.population(ctx)
		if err != nil {
			return err
		}
		run := s.newRun(population, caller)
		err = use(run)
		_ = run.view.Close() // it only read
		if !errors.Is(err, controls.ErrChanged) {
			return err
		}
		s.current.CompareAndSwap(population, nil)
		if attempt == attempts {
			return err
		}
	}
}
