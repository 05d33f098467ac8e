// Package store wires the usual storage in one call: a folder of exports as the
// source, and a bbolt file beside it as the ledger. Its subpackages hold the
// implementations.
package store

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/bolt"
	"github.com/tieout/tieout/store/folder"
)

// Option adjusts [Open].
type Option func(*wiring)

type wiring struct {
	evidence.Config
	folder folder.Options
}

// Open returns a service over the exports in dir. It holds no lock and no open
// file, so any number of processes can use one folder. The exports are read on
// the first call, and again whenever they change.
func Open(dir string, options ...Option) (*evidence.Service, error) {
	w := wiring{Config: evidence.Config{Now: time.Now}}
	for _, option := range options {
		option(&w)
	}
	state, err := filepath.Abs(cmp.Or(w.folder.State, filepath.Join(dir, ".tieout")))
	if err != nil {
		return nil, err
	}
	w.folder.State = state
	if w.Source == nil {
		if w.Source, err = folder.New(dir, w.folder); err != nil {
			return nil, err
		}
	}
	if w.Ledger == nil {
		w.Ledger = bolt.New(filepath.Join(state, "ledger.db"))
	}
	return evidence.New(w.Config)
}

// WithRules adds the host's own rules.
func WithRules(rules ...controls.Rule) Option {
	return func(w *wiring) { w.Rules = append(w.Rules, rules...) }
}

// WithPolicy replaces [evidence.DefaultPolicy].
func WithPolicy(policy evidence.Policy) Option { return func(w *wiring) { w.Policy = policy } }

// WithLedger replaces the bbolt ledger.
func WithLedger(ledger evidence.Ledger) Option { return func(w *wiring) { w.Ledger = ledger } }

// WithSource replaces the folder as the source. The folder then holds only state.
func WithSource(source controls.Source) Option { return func(w *wiring) { w.Source = source } }

// WithClock replaces [time.Now].
func WithClock(now func() time.Time) Option { return func(w *wiring) { w.Now = now } }

// WithSettings reads the settings from a file other than the folder's tieout.toml.
func WithSettings(file string) Option { return func(w *wiring) { w.folder.Settings = file } }

// WithState keeps the ledger and the index in dir, instead of the folder's .tieout.
func WithState(dir string) Option { return func(w *wiring) { w.folder.State = dir } }

// WithEncoding names the encoding, such as "cp949", of files for which the settings give none.
func WithEncoding(name string) Option { return func(w *wiring) { w.folder.Encoding = name } }
