package bolt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

type access bool

const (
	shared    access = false
	exclusive access = true
)

const (
	lockPoll = time.Millisecond
	// lockWait is far above any transaction, so only a stopped process uses it up.
	lockWait = 30 * time.Second
)

// lock waits for the file. Whoever is next holds the gate, so a busy process
// cannot take the lock again before a waiting one has had its turn.
func (l *Ledger) lock(ctx context.Context, mode access) (unlock func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	gate, lock := flock.New(l.path+".gate"), flock.New(l.path+".lock")
	if err = os.MkdirAll(filepath.Dir(l.path), 0o700); err == nil {
		_, err = gate.TryLockContext(waiting, lockPoll)
	}
	if err == nil {
		if mode == exclusive {
			_, err = lock.TryLockContext(waiting, lockPoll)
		} else {
			_, err = lock.TryRLockContext(waiting, lockPoll)
		}
		_ = gate.Unlock() // closing the file unlocks it in any case
	}
	switch {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another process has held the ledger %s for %s: resume or end it", l.path, lockWait)
	}
	return nil, l.unusable(err)
}
