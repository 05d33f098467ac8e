package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding"

	"github.com/tieout/tieout/examples/internal/companion"
	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const (
	maxFile   = 32 << 20
	maxFolder = 1 << 30
	maxDepth  = 64
)

var extensions = []string{".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc"}

// A folder follows the documents under a path. All access goes through an
// os.Root, so that not even a link swapped in during a scan leads out.
type folder struct {
	path     string
	encoding encoding.Encoding

	mu      sync.Mutex
	files   map[string]file
	corpus  *corpus
	scanned time.Time // when the scan that gave corpus began
}

// A file is what was read from one path: its passages, or why it has none.
type file struct {
	stamp    string
	hash     [sha256.Size]byte
	passages []passage
	fault    string
}

// current returns the documents as they are now, reading only what has changed.
func (f *folder) current(ctx context.Context) (*corpus, error) {
	asked := time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.scanned.After(asked) { // calls that waited together share a scan
		return f.corpus, nil
	}
	began := time.Now()
	s := scan{folder: f, found: make(map[string]file, len(f.files))}
	root, err := os.OpenRoot(f.path)
	if err == nil {
		defer root.Close()
		err = s.visit(ctx, root, "")
	}
	if err != nil {
		return nil, toolkit.Errorf(toolkit.Unavailable, "The folder cannot be read: %s.", cause(err))
	}
	if f.corpus == nil || !maps.EqualFunc(f.files, s.found, func(a, b file) bool { return a.hash == b.hash && a.fault == b.fault }) {
		f.corpus = newCorpus(s.found, f.corpus)
		for _, skipped := range f.corpus.skipped {
			if f.files[skipped.File].fault != skipped.Reason {
				slog.Warn("skipped", "file", skipped.File, "reason", skipped.Reason)
			}
		}
	}
	f.files, f.scanned = s.found, began
	return f.corpus, nil
}

// cause leaves out the path of an error, which may lie outside the folder.
func cause(err error) string {
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapper.Err
	}
	return err.Error()
}

type scan struct {
	*folder
	found map[string]file
	bytes int64
}

var errTooMuch = fmt.Errorf("it holds more than %d MB of text: point --dir at a smaller folder", maxFolder>>20)

// visit reads the folder dir, whose files are named prefix + their own name.
func (s *scan) visit(ctx context.Context, dir *os.Root, prefix string) error {
	if strings.Count(prefix, "/") > maxDepth {
		return fmt.Errorf("it lies more than %d folders deep", maxDepth)
	}
	entries, err := fs.ReadDir(dir.FS(), ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := prefix + entry.Name()
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
		case entry.IsDir():
			err = s.descend(ctx, dir, entry.Name(), name+"/")
		case entry.Type()&fs.ModeSymlink != 0:
			err = errors.New("it is a link, and links are not followed")
		case isDocument(name):
			err = s.read(dir, entry, name)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if errors.Is(err, errTooMuch) {
			return err
		} else if err != nil {
			s.found[name], err = file{fault: cause(err)}, nil
		}
	}
	return nil
}

func isDocument(name string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func (s *scan) descend(ctx context.Context, parent *os.Root, name, prefix string) error {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return s.visit(ctx, dir, prefix)
}

func (s *scan) read(dir *os.Root, entry fs.DirEntry, name string) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return fmt.Errorf("it is larger than %d MB: split it", maxFile>>20)
	}
	if s.bytes += info.Size(); s.bytes > maxFolder {
		return errTooMuch
	}
	known, stamp := s.files[name], companion.Stamp(info)
	if stamp != "" && stamp == known.stamp {
		s.found[name] = known
		return nil
	}
	known.stamp = stamp
	opened, err := dir.Open(entry.Name())
	if err != nil {
		return err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFile))
	if err != nil {
		return err
	}
	if hash := sha256.Sum256(data); hash != known.hash {
		text, err := textmatch.Decode(data, s.encoding)
		known.hash, known.passages, known.fault = hash, cut(name, text), ""
		if err != nil {
			known.fault = err.Error()
		}
	}
	s.found[name] = known
	return nil
}
