package postgres

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// copies are a source's snapshots on disk, oldest first. Each is a folder for its
// owner alone, beside a lock that tells other processes that it is in use.
type copies struct {
	state string
	kept  []*copied
}

func (c *copies) last() *copied {
	if len(c.kept) == 0 {
		return nil
	}
	return c.kept[len(c.kept)-1]
}

// add keeps the copy before the new one, as calls may still be reading it.
func (c *copies) add(version string, fill func(*copied) error) error {
	state, err := filepath.Abs(c.state)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	removeAbandoned(state)
	fresh := &copied{version: version, dir: filepath.Join(state, copyPrefix+rand.Text())}
	// The lock comes first, so that the folder never looks abandoned.
	fresh.lock = lockOf(fresh.dir)
	if err = fresh.lock.Lock(); err == nil {
		err = os.Mkdir(fresh.dir, 0o700)
	}
	if err == nil {
		err = fill(fresh)
	}
	if err != nil {
		remove(fresh.dir, fresh.lock)
		return err
	}
	c.kept = append(c.kept, fresh)
	c.keepLast(2)
	return nil
}

func (c *copies) keepLast(n int) {
	for len(c.kept) > n {
		remove(c.kept[0].dir, c.kept[0].lock)
		c.kept[0], c.kept = nil, c.kept[1:]
	}
}

const copyPrefix = "postgres-copy-"

func lockOf(dir string) *flock.Flock { return flock.New(dir + ".lock") }

// remove leaves what it cannot remove to a later removeAbandoned.
func remove(dir string, lock *flock.Flock) {
	_ = os.RemoveAll(dir)
	_ = lock.Close()
	_ = os.Remove(lock.Path())
}

// removeAbandoned removes the copies of processes that were killed.
func removeAbandoned(state string) {
	entries, _ := os.ReadDir(state)
	for _, entry := range entries {
		if isCopy, _ := filepath.Match(copyPrefix+"*", entry.Name()); isCopy && entry.IsDir() {
			dir := filepath.Join(state, entry.Name())
			lock := lockOf(dir)
			if free, _ := lock.TryLock(); free {
				remove(dir, lock)
			}
		}
	}
}
