package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/tieout/tieout/evidence"
)

func (l *Ledger) damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s: %s; restore it from a backup, or move it away to start a new one",
		evidence.ErrDamaged, l.path, fmt.Sprintf(format, args...))
}

func (l *Ledger) unusable(err error) error {
	return fmt.Errorf("cannot use the ledger %s: %w; check the folder's permissions and free space, or keep the state elsewhere (--state DIR)", l.path, err)
}

// prepare makes sure that the file exists and is safe to open for writing,
// which reads pages before any check can run.
func (l *Ledger) prepare() error {
	info, err := os.Stat(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := l.create(); err != nil {
			return l.unusable(err)
		}
		return nil
	case err != nil:
		return l.unusable(err)
	case l.written != nil && os.SameFile(info, l.written) && info.Size() == l.written.Size() && info.ModTime().Equal(l.written.ModTime()):
		return nil
	}
	return l.transact(shared, func(*bbolt.Tx, *os.File) error { return nil })
}

// create goes by rename, so that an empty file always means damage.
func (l *Ledger) create() error {
	fresh := l.path + ".new"
	if err := os.Remove(fresh); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	db, err := bbolt.Open(fresh, 0o600, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(initialize), db.Close()); err != nil {
		return err
	}
	if err := os.Rename(fresh, l.path); err != nil {
		return err
	}
	for _, name := range []string{filepath.Dir(l.path), filepath.Dir(filepath.Dir(l.path))} {
		if dir, err := os.Open(name); err == nil {
			_ = dir.Sync() // Windows cannot sync a folder
			_ = dir.Close()
		}
	}
	return nil
}

// guard runs bbolt code, which meets a damaged page with a panic or a fault.
func (l *Ledger) guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = l.damaged("a page cannot be read (%v)", cause)
		}
	}()
	return work()
}

// transact opens the file for one transaction. The caller holds the lock.
func (l *Ledger) transact(mode access, use func(*bbolt.Tx, *os.File) error) error {
	db, file, size, err := l.open(mode)
	if err != nil {
		return err
	}
	defer db.Close() // what was committed is already durable
	return l.guard(func() error {
		var refused error
		checked := func(stored *bbolt.Tx) error {
			if stored.Size() > size {
				refused = l.damaged("it is cut short, at %d of %d bytes", size, stored.Size())
			} else if refused = l.checkFormat(stored); refused == nil {
				refused = use(stored, file)
			}
			return refused
		}
		if mode == shared {
			err = db.View(checked)
		} else {
			err = db.Update(checked)
		}
		if err != nil && refused == nil {
			return l.unusable(err)
		}
		return err
	})
}

func (l *Ledger) open(mode access) (db *bbolt.DB, file *os.File, size int64, err error) {
	options := &bbolt.Options{ReadOnly: mode == shared, Timeout: 5 * time.Second, NoStatistics: true}
	options.OpenFile = func(name string, flag int, permissions os.FileMode) (*os.File, error) {
		if file, err = os.OpenFile(name, flag&^os.O_CREATE, permissions); err != nil {
			return nil, err
		}
		info, err := file.Stat()
		if err == nil && info.Size() == 0 {
			err = bolterrors.ErrInvalid // bbolt would start a new ledger in it
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		size = info.Size()
		return file, nil
	}
	err = l.guard(func() (err error) {
		db, err = bbolt.Open(l.path, 0o600, options)
		return err
	})
	_, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return db, file, size, nil
	case errors.Is(err, evidence.ErrDamaged):
		abandon(file)
		return nil, nil, 0, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, nil, 0, fmt.Errorf("another program has the ledger %s open: close it", l.path)
	case ofSystem:
		return nil, nil, 0, l.unusable(err)
	}
	return nil, nil, 0, l.damaged("it is cut short or is no ledger (%d bytes; %v)", size, err)
}
