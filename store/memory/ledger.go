// Package memory is a ledger that lives and dies with the process, for tests.
package memory

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tieout/tieout/evidence"
)

// Ledger is an [evidence.Ledger] in memory.
type Ledger struct {
	mutex   sync.RWMutex
	entries []evidence.Entry
}

// NewLedger returns an empty ledger.
func NewLedger() *Ledger { return &Ledger{} }

// View implements [evidence.Ledger].
func (l *Ledger) View(ctx context.Context, read func(evidence.Tx) error) error {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return read(&tx{entries: l.entries})
}

// Update implements [evidence.Ledger].
func (l *Ledger) Update(ctx context.Context, write func(evidence.Tx) error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	t := &tx{entries: l.entries, writable: true}
	if err := write(t); err != nil {
		return err
	}
	l.entries = t.entries
	return nil
}

type tx struct {
	entries  []evidence.Entry
	writable bool
}

func (t *tx) Head() (evidence.Head, error) {
	if len(t.entries) == 0 {
		return evidence.Head{}, nil
	}
	last := t.entries[len(t.entries)-1]
	return evidence.Head{Seq: last.Seq, Hash: last.Hash}, nil
}

func (t *tx) Put(entry evidence.Entry) error {
	if !t.writable || entry.Seq != uint64(len(t.entries))+1 {
		return fmt.Errorf("entry %d does not follow the head in an update", entry.Seq)
	}
	t.entries = append(t.entries, detached(entry))
	return nil
}

func (t *tx) Find(kind, key string) (found []evidence.Entry, _ error) {
	for _, entry := range t.entries {
		if entry.Kind == kind && entry.Key != "" && (key == "" || entry.Key == key) {
			found = append(found, detached(entry))
		}
	}
	return found, nil
}

func (t *tx) Scan(after uint64, limit int) (found []evidence.Entry, _ error) {
	for i := after; i < uint64(len(t.entries)) && len(found) < limit; i++ {
		found = append(found, detached(t.entries[i]))
	}
	return found, nil
}

func detached(entry evidence.Entry) evidence.Entry {
	entry.Body = slices.Clone(entry.Body)
	return entry
}
