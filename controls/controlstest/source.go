package controlstest

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/tieout/tieout/controls"
)

// Source is a [controls.Source] and [controls.Appender] in memory, whose data a
// test can change at any time. It is safe for concurrent use.
type Source struct {
	appending sync.Mutex

	mutex   sync.Mutex
	data    controls.Data
	version int
	// extends are the versions since the last edit.
	extends []string
}

// NewSource returns a source that starts with a copy of data.
func NewSource(data controls.Data) *Source { return &Source{data: clone(data)} }

func clone(d controls.Data) controls.Data {
	d.Changes, d.Approvals, d.Evidence = slices.Clone(d.Changes), slices.Clone(d.Approvals), slices.Clone(d.Evidence)
	d.Vendors, d.Opening = slices.Clone(d.Vendors), slices.Clone(d.Opening)
	d.Payments, d.Users = slices.Clone(d.Payments), slices.Clone(d.Users)
	return d
}

// Edit changes the data, as editing an export would.
func (s *Source) Edit(edit func(*controls.Data)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.data, s.extends = clone(s.data), nil
	edit(&s.data)
	s.version++
}

// Version implements [controls.Source].
func (s *Source) Version(context.Context) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return strconv.Itoa(s.version), nil
}

// Open implements [controls.Source].
func (s *Source) Open(ctx context.Context) (*controls.Export, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	export, err := s.data.Open(ctx)
	if err != nil {
		return nil, err
	}
	export.Version, export.Extends = strconv.Itoa(s.version), slices.Clone(s.extends)
	return export, nil
}

// Append implements [controls.Appender].
func (s *Source) Append(ctx context.Context, next func(context.Context) (controls.Change, error)) error {
	s.appending.Lock()
	defer s.appending.Unlock()
	change, err := next(ctx)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.data.Changes, s.extends = append(s.data.Changes, change), append(s.extends, strconv.Itoa(s.version))
	s.version++
	return nil
}
