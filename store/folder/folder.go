// Package folder reads a folder of exports as a [controls.Source], and adds
// changes to its log as a [controls.Appender].
//
// It reads files as companies have them: CSV in any usual dialect and encoding,
// workbooks, Korean or English headers, and field-level change logs. What cannot
// be told from a file is never guessed: the error names the line to add to
// tieout.toml. docs/data-format.md describes the files and the settings.
package folder

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/config"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// SettingsFile is the name of the settings in a folder.
const SettingsFile = "tieout.toml"

// ownFolder is where a folder of exports keeps what is not an export.
const ownFolder = ".tieout"

// Options adjust a [Source]. A blank field takes its default.
type Options struct {
	// Settings is a file to read in place of the folder's tieout.toml.
	Settings string
	// State is a folder for disposable files, in place of the folder's .tieout.
	State string
	// Encoding, such as "cp949", is that of files for which the settings give none
	// of their own. A byte-order mark outranks it.
	Encoding string
}

// Source is a folder of exports. It is safe for concurrent use, and holds no
// export open between calls.
type Source struct {
	dir, state string
	watcher    watcher
	// appending lets one goroutine at a time wait for the lock between processes.
	appending chan struct{}

	mutex sync.Mutex
	// latest is the last export opened, and base the last one known to be fully scanned.
	latest, base *export
}

// New returns the source in dir. It fails only if dir is no folder: a fault in a
// file is an error of the call that meets it, and goes when the file is mended.
func New(dir string, options Options) (*Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("cannot open the folder of exports: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: give the folder that holds the exports", dir)
	}
	state, err := filepath.Abs(cmp.Or(options.State, filepath.Join(dir, ownFolder)))
	if err == nil && options.Settings != "" {
		options.Settings, err = filepath.Abs(options.Settings)
	}
	if err != nil {
		return nil, err
	}
	return &Source{dir: dir, state: state, watcher: watcher{dir: dir, options: options}, appending: make(chan struct{}, 1)}, nil
}

// ReadSettings reads only the settings, for a source whose records are elsewhere.
func ReadSettings(dir string, options Options) (controls.Settings, error) {
	name, text, err := settingsText(dir, options)
	if err != nil {
		return controls.Settings{}, err
	}
	parsed, err := config.Parse(name, text, options.Encoding)
	if err != nil {
		return controls.Settings{}, err
	}
	return parsed.Settings, nil
}

// Version differs whenever an export or the settings do. It takes a few stats.
func (s *Source) Version(ctx context.Context) (string, error) {
	v, err := s.watcher.look(ctx)
	if err != nil {
		return "", err
	}
	return v.version, nil
}

// Open returns the exports as they are now. They are read when they are scanned.
func (s *Source) Open(ctx context.Context) (*controls.Export, error) {
	e, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	reading, err := json.Marshal(e.config.Files)
	if err != nil {
		return nil, err
	}
	return &controls.Export{
		Version: e.version, Settings: e.config.Settings, Reading: readerVersion + string(reading),
		Changes:   e.changes(),
		Approvals: tableOf(e.files[controls.ApprovalsTable], (*decoder).approval),
		Vendors:   tableOf(e.files[controls.VendorsTable], (*decoder).vendor),
		Opening:   tableOf(e.files[controls.OpeningTable], (*decoder).vendor),
		Evidence:  tableOf(e.files[controls.EvidenceTable], (*decoder).evidence),
		Payments:  tableOf(e.files[controls.PaymentsTable], (*decoder).payment),
		Users:     tableOf(e.files[controls.UsersTable], (*decoder).user),
		Extends:   e.extends,
		Index:     e.index(),
	}, nil
}

// readerVersion changes when the same bytes and settings could give other records.
const readerVersion = "folder/1 "

func (s *Source) open(ctx context.Context) (*export, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	v, err := s.watcher.look(ctx)
	if err != nil {
		return nil, err
	}
	if s.latest != nil && s.latest.version == v.version {
		return s.latest, nil
	}
	if s.latest != nil && s.latest.scanned() {
		s.base = s.latest
	}
	e, err := newExport(s, v)
	if err != nil {
		return nil, err
	}
	if s.base != nil {
		e.extend(ctx, s.base)
	}
	s.latest = e
	e.removeStaleSpools()
	return e, nil
}

// export is the folder at one version.
type export struct {
	*view
	source  *Source
	files   map[string]*file // by table
	extends []string
}

func newExport(s *Source, v *view) (*export, error) {
	e := &export{view: v, source: s, files: map[string]*file{}}
	for _, entry := range v.entries {
		f, err := newFile(e, entry)
		if err != nil {
			return nil, err
		}
		e.files[entry.table.Name] = f
	}
	return e, nil
}

func (e *export) log() *file { return e.files[controls.ChangesTable] }

func (e *export) scanned() bool {
	for _, f := range e.files {
		if f.scanned.Load() == nil {
			return false
		}
	}
	return true
}

// checkZones refuses times in a zone beside times in none. Each scan calls it
// as it ends, so the last one sees every table.
func (e *export) checkZones() error {
	zoned, bare := e.zones()
	if zoned == "" || bare == "" {
		return nil
	}
	return fmt.Errorf(`%s has a time zone or offset, but %s has none: add a line such as timezone = "Asia/Seoul" at the top of %s`,
		zoned, bare, e.config.Name)
}

// zones names a time that has a zone and one that has none, among those scanned.
func (e *export) zones() (zoned, bare string) {
	if e.config.BarePeriod {
		bare = "the period in " + e.config.Name
	}
	for _, entry := range e.entries {
		f := e.files[entry.table.Name]
		if s := f.scanned.Load(); s != nil {
			zoned, bare = cmp.Or(zoned, s.Zoned.in(f)), cmp.Or(bare, s.Bare.in(f))
		}
	}
	return zoned, bare
}

// place is a cell. Its zero value is none.
type place struct {
	Line   int
	Column schema.Column
}

func (p place) in(f *file) string {
	if p.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s at %s:%d", p.Column, f.name, p.Line)
}
