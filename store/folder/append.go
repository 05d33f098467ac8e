package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tieout/tieout/controls"
)

// Append implements [controls.Appender]. It adds one row to the change log, in
// that file's own dialect, and refuses a workbook, a mapped log, and a value for
// which the file has no column. No crash alters an earlier byte or leaves a half
// row that counts as data.
func (s *Source) Append(ctx context.Context, next func(context.Context) (controls.Change, error)) error {
	if _, err := s.appendable(ctx); err != nil { // before anything is written to the folder
		return err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	log, err := s.appendable(ctx)
	if err != nil {
		return err
	}
	if err := s.finishPending(log.located); err != nil {
		return fmt.Errorf("cannot finish an interrupted append to %s: %w", log.name, err)
	}
	change, err := next(ctx)
	if err != nil {
		return err
	}
	if log, err = s.appendable(ctx); err != nil {
		return err
	}
	row, err := log.spell(ctx, change)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.write(log, &pending{File: filepath.Base(log.path), Offset: log.Size, Bytes: row})
}

func (s *Source) appendable(ctx context.Context) (*file, error) {
	for attempt := 1; ; attempt++ {
		log, err := s.openLog(ctx)
		if !errors.Is(err, controls.ErrChanged) || attempt == 5 {
			return log, err
		}
	}
}

func (s *Source) openLog(ctx context.Context) (*file, error) {
	e, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	log := e.log()
	l, err := log.prepare(ctx)
	switch {
	case err != nil:
		return nil, err
	case l.Form.Workbook:
		return nil, fmt.Errorf("cannot append to %s, which is a workbook: save the change log as CSV", log.name)
	case l.isFieldLog():
		return nil, fmt.Errorf("cannot append to %s, which is a field-level log: appending needs one row for each change", log.name)
	case len(log.options.Columns) > 0:
		return nil, fmt.Errorf("cannot append to %s, whose columns are mapped in %s: appending needs the usual headers", log.name, e.config.Name)
	}
	return log, nil
}

// lock excludes every other appender. The lock stays with the exports, since two
// processes may keep their state apart.
func (s *Source) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case s.appending <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := flock.New(filepath.Join(s.dir, ownFolder, "append.lock"))
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, time.Millisecond)
	}
	if err != nil {
		<-s.appending
		return nil, fmt.Errorf("cannot lock the change log: %w", err)
	}
	return func() {
		_ = lock.Close()
		<-s.appending
	}, nil
}

// finishPending adds what is missing from a row that was begun.
func (s *Source) finishPending(l *located) error {
	p, err := readPending(s.dir, l)
	if p == nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	torn, err := p.torn(file, size)
	if torn {
		_, err = file.WriteAt(p.Bytes, p.Offset) // which also mends the zeros of a power cut
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return err
	}
	return s.removePending()
}

func (s *Source) removePending() error {
	return patiently(func() error {
		if err := os.Remove(pendingPath(s.dir)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func (s *Source) write(log *file, p *pending) error {
	file, err := os.OpenFile(log.path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return fmt.Errorf("cannot append to %s; close any program that has it open: %w", log.name, err)
	}
	defer file.Close()
	if err := replaceFile(pendingPath(s.dir), true, func(out io.Writer) error { return json.NewEncoder(out).Encode(p) }); err != nil {
		return fmt.Errorf("cannot append to %s: %w", log.name, err)
	}
	if !log.untouched() || log.Stamp.Size != p.Offset {
		return errors.Join(log.changed(), s.removePending())
	}
	if _, err = file.Write(p.Bytes); err == nil {
		err = file.Sync()
	}
	if err == nil {
		_ = s.removePending() // the row is safe, and a note of a whole row is harmless
		return nil
	}
	// Take back what was written. If even that fails, the note hides it.
	if os.Truncate(log.path, p.Offset) == nil && file.Sync() == nil {
		_ = s.removePending()
	}
	return fmt.Errorf("cannot append to %s: %w", log.name, err)
}
