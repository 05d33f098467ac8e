package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/tieout/tieout/examples/internal/companion"
	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const maxFile = 512 << 20

type folder struct {
	files    fs.FS
	encoding encoding.Encoding
}

// A live value is built from some files, and again whenever they change.
type live[T any] struct {
	folder
	names []string
	build func(texts []string) (T, error)

	mu             sync.Mutex
	stamp, version string
	value          T
	fault          error
}

// current is load for a tool: the caller may read why the files are no good.
func (l *live[T]) current() (value T, version string, err error) {
	if value, version, err = l.load(); err != nil {
		err = toolkit.Errorf(toolkit.Unavailable, "The shop's data cannot be read: %v.", err)
	}
	return value, version, err
}

// load returns the value for the files as they are now, and a hash of them.
func (l *live[T]) load() (value T, version string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stamp, err := l.takeStamp()
	if err != nil {
		return value, "", err
	}
	if stamp == "" || stamp != l.stamp {
		texts, version, err := l.read()
		if err != nil {
			return value, "", err
		}
		if version != l.version {
			l.value, l.fault = l.build(texts)
		}
		l.stamp, l.version = stamp, version
	}
	return l.value, l.version, l.fault
}

// takeStamp joins the files' stamps. It is blank if one of them is.
func (l *live[T]) takeStamp() (stamp string, err error) {
	var stamps []string
	for _, name := range l.names {
		switch info, err := fs.Stat(l.files, name); {
		case errors.Is(err, fs.ErrNotExist):
			return "", fmt.Errorf("the --data folder has no %s", name)
		case err != nil:
			return "", err
		case !info.Mode().IsRegular() || info.Size() > maxFile:
			return "", fmt.Errorf("%s must be a regular file of at most %d MB", name, maxFile>>20)
		default:
			stamps = append(stamps, companion.Stamp(info))
		}
	}
	if slices.Contains(stamps, "") {
		return "", nil
	}
	return fmt.Sprint(stamps), nil
}

func (l *live[T]) read() (texts []string, version string, err error) {
	for _, name := range l.names {
		data, err := fs.ReadFile(l.files, name)
		if err != nil {
			return nil, "", err
		}
		text, err := textmatch.Decode(data, l.encoding)
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", name, err)
		}
		texts, version = append(texts, text), fmt.Sprintf("%s%x", version, sha256.Sum256(data))
	}
	return texts, version, nil
}
