// Package bolt keeps the ledger in one bbolt file that any number of processes
// can share. docs/ledger.md describes the format.
package bolt

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/tieout/tieout/evidence"
)

// Ledger is an [evidence.Ledger] in a file. An open bbolt file locks out every
// other process, so it is opened for each transaction and needs no Close.
type Ledger struct {
	path string
	// turn is held by the goroutine that commits what is waiting.
	turn chan struct{}

	mutex   sync.Mutex
	waiting []*update
	// written is the file as the last commit left it. It is guarded by turn.
	written fs.FileInfo
}

// New returns the ledger at path. The first update creates the file and its
// folder, readable by their owner alone.
func New(path string) *Ledger { return &Ledger{path: path, turn: make(chan struct{}, 1)} }

// View implements [evidence.Ledger].
func (l *Ledger) View(ctx context.Context, read func(evidence.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) {
		return read(&tx{})
	}
	unlock, err := l.lock(ctx, shared)
	if err != nil {
		return err
	}
	defer unlock()
	reading := &update{write: read}
	err = l.transact(shared, func(stored *bbolt.Tx, _ *os.File) error {
		reading.run(&tx{ledger: l, stored: stored})
		return nil
	})
	return reading.result(err)
}

// Update implements [evidence.Ledger]. Updates that wait together are committed
// together.
func (l *Ledger) Update(ctx context.Context, write func(evidence.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	u := &update{write: write, done: make(chan error, 1)}
	l.mutex.Lock()
	l.waiting = append(l.waiting, u)
	l.mutex.Unlock()
	var err error
	select {
	case err := <-u.done:
		return u.result(err)
	case l.turn <- struct{}{}:
		err = l.commitWaiting(ctx, u)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && l.withdraw(u) {
		return err
	}
	return u.result(<-u.done)
}

// withdraw reports whether u was still waiting, and so will never run.
func (l *Ledger) withdraw(u *update) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	before := len(l.waiting)
	l.waiting = slices.DeleteFunc(l.waiting, func(other *update) bool { return other == u })
	return len(l.waiting) < before
}

// commitWaiting ends the turn. It fails only if it could not lock the file, and
// then leaves the others waiting, as the cause may be this caller's context.
func (l *Ledger) commitWaiting(ctx context.Context, own *update) error {
	defer func() { <-l.turn }()
	if len(own.done) > 0 {
		return nil
	}
	unlock, err := l.lock(ctx, exclusive)
	if err != nil {
		return err
	}
	l.mutex.Lock()
	batch := l.waiting
	l.waiting = nil
	l.mutex.Unlock()

	err = errors.New("an update ended its goroutine")
	defer func() {
		unlock()
		for _, u := range batch {
			u.done <- err
		}
	}()
	err = l.commit(batch)
	return nil
}

var errNothingPut = errors.New("nothing to commit")

func (l *Ledger) commit(batch []*update) error {
	if err := l.prepare(); err != nil {
		return err
	}
	err := l.transact(exclusive, func(stored *bbolt.Tx, file *os.File) error {
		replaced := &pages{l, file, make([]byte, stored.DB().Info().PageSize)}
		if err := replaced.checkCommon(stored); err != nil {
			return err
		}
		outcome := errNothingPut
		for _, u := range batch {
			t := &tx{ledger: l, stored: stored}
			if u.run(t); u.failed() || len(t.pending) == 0 {
				continue
			}
			if outcome = t.store(replaced); outcome != nil {
				break
			}
		}
		return outcome
	})
	if err != nil && !errors.Is(err, errNothingPut) {
		return err
	}
	l.written, _ = os.Stat(l.path) // without it, the next commit checks the file first
	return nil
}

// update is one caller's function and what came of it.
type update struct {
	write    func(evidence.Tx) error
	done     chan error // the outcome of the commit
	err      error
	panicked any
}

func (u *update) run(t *tx) {
	defer func() { u.panicked = recover() }()
	u.err = u.write(t)
}

func (u *update) failed() bool { return u.err != nil || u.panicked != nil }

// result hands the function's outcome back to the goroutine that passed it.
func (u *update) result(committed error) error {
	if u.panicked != nil {
		panic(u.panicked)
	}
	if u.err != nil {
		return u.err
	}
	return committed
}
