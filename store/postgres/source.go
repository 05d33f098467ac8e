package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

// Source is a read-only [controls.Source] over tables or views that are named as
// the export files are, with the documented columns.
//
// A load copies one snapshot of them to the state folder, and package folder
// reads that. So a cell means what it would in a file, and a million rows need
// not be held in memory.
type Source struct {
	database
	dir     string
	options folder.Options
	// seed keeps anyone from planning an edit that leaves the fingerprint as it was.
	seed int64

	// looking guards last. looks counts those begun.
	looking turn
	looks   atomic.Uint64
	last    look

	// loading guards copies.
	loading turn
	copies  copies
}

// look is the outcome of one call of Version.
type look struct {
	number      uint64
	fingerprint fingerprint
	version     string
	err         error
}

// turn is a mutex that a caller can stop waiting for.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) give() { <-t }

// NewSource returns the source at url. Its settings are in dir's tieout.toml, if
// there is one, and its state is in dir's .tieout, unless options say otherwise.
func NewSource(url, dir string, options folder.Options) (*Source, error) {
	// A mistyped folder would mean default settings.
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("cannot open the folder of the settings: %w", err)
	}
	db, err := newDatabase(url)
	if err != nil {
		return nil, err
	}
	return &Source{
		database: db, dir: dir, options: options, seed: rand.Int64(), looking: make(turn, 1), loading: make(turn, 1),
		copies: copies{state: cmp.Or(options.State, filepath.Join(dir, ".tieout"))},
	}, nil
}

// Close waits for a load in progress, closes the connections and removes the
// copies. Exports that were opened can no longer be read.
func (s *Source) Close() {
	s.pool.Close()
	s.loading <- struct{}{}
	defer s.loading.give()
	s.copies.keepLast(0)
}

// Version implements [controls.Source]. It has the server scan the tables, unless
// none is a view and the server has committed nothing since. Concurrent calls
// share a scan that began after they did.
func (s *Source) Version(ctx context.Context) (string, error) {
	arrived := s.looks.Load()
	if err := s.looking.take(ctx); err != nil {
		return "", err
	}
	defer s.looking.give()
	if s.last.number <= arrived {
		l := look{number: s.looks.Add(1)}
		l.err = s.read(ctx, func(ctx context.Context, snapshot *snapshot, settings settings) (err error) {
			l.fingerprint, err = snapshot.fingerprint(ctx, s.seed, s.last.fingerprint)
			l.version = versionOf(l.fingerprint, settings)
			return err
		})
		if err := ctx.Err(); err != nil {
			return "", err // this caller's alone
		}
		s.last = l
	}
	return s.last.version, s.last.err
}

// Open implements [controls.Source]. The export can be read until the data has
// changed and been opened twice more, and then fails with [controls.ErrChanged].
func (s *Source) Open(ctx context.Context) (*controls.Export, error) {
	if err := s.loading.take(ctx); err != nil {
		return nil, err
	}
	defer s.loading.give()
	err := s.read(ctx, func(ctx context.Context, snapshot *snapshot, settings settings) error {
		f, err := snapshot.fingerprint(ctx, s.seed, fingerprint{})
		if err != nil {
			return err
		}
		version := versionOf(f, settings)
		if last := s.copies.last(); last != nil && last.version == version && last.exists() {
			return nil
		}
		return s.copies.add(version, func(c *copied) error { return c.fill(ctx, snapshot, settings) })
	})
	if err != nil {
		return nil, err
	}
	return s.copies.last().open(ctx)
}

// settings is the settings file at one moment.
type settings struct {
	name string
	text []byte
}

func versionOf(f fingerprint, s settings) string {
	return fmt.Sprintf("%x", sha256.Sum256(append(f.sum[:], s.text...)))
}

// read calls use with the settings and the tables as they are now.
func (s *Source) read(ctx context.Context, use func(context.Context, *snapshot, settings) error) error {
	parsed, err := folder.ReadSettings(s.dir, s.options)
	if err != nil {
		return err
	}
	path := cmp.Or(s.options.Settings, filepath.Join(s.dir, folder.SettingsFile))
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.inSnapshot(ctx, parsed.Timezone, func(ctx context.Context, snapshot *snapshot) error {
		return use(ctx, snapshot, settings{filepath.Base(path), text})
	})
}
