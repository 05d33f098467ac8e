package folder

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/config"
	"github.com/tieout/tieout/store/folder/internal/stamp"
)

// view is what one look at the folder saw.
type view struct {
	version  string
	settings [sha256.Size]byte
	config   *config.Config
	entries  []entry // the change log first
	// settled says that any further change must alter a stamp.
	settled bool
}

// entry is a table's file at one moment.
type entry struct {
	*located
	token
}

// token differs whenever a file's bytes do.
type token struct {
	Stamp stamp.Stamp
	// Size leaves out a row that is still being appended.
	Size int64
	// Edits counts the changes that left the stamp as it was. Other processes
	// know nothing of them.
	Edits int64
}

// sighting is what is known of a file that has kept one stamp.
type sighting struct {
	token
	first time.Time
	hash  uint64
	// settled says that any further change must alter the stamp.
	settled bool
}

// watcher turns the state of the folder into a version.
type watcher struct {
	dir     string
	options Options

	mutex sync.Mutex
	// Each of these is kept for as long as what it came from is unchanged.
	settingsStamp quietStamp
	settings      [sha256.Size]byte
	config        *config.Config
	names         []string
	listed        bool
	located       []located
	sightings     map[string]*sighting // by table
}

// quietStamp is a stamp, and whether it was old enough to trust when it was taken.
type quietStamp struct {
	stamp   stamp.Stamp
	trusted bool
}

func (q quietStamp) refreshed(path string) (now quietStamp, unchanged bool) {
	began := time.Now()
	s, err := stamp.Of(path)
	return quietStamp{s, err == nil && s.Doubt(began) <= 0}, err == nil && q.trusted && q.stamp == s
}

func (w *watcher) look(ctx context.Context) (*view, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.refresh(); err != nil {
		return nil, err
	}
	v := &view{settings: w.settings, config: w.config, entries: make([]entry, len(w.located)), settled: true}
	key := append(make([]byte, 0, 1024), w.settings[:]...)
	for i := range w.located {
		l := &w.located[i]
		t, err := w.sight(ctx, l)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is missing: put it back, or correct file under [%s] in %s", l.path, l.table.Name, w.config.Name)
		} else if err != nil {
			return nil, err
		}
		v.entries[i], v.settled = entry{l, t}, v.settled && w.sightings[l.table.Name].settled
		key = t.append(append(append(key, l.table.Name...), l.name...))
	}
	sum := sha256.Sum256(key)
	v.version = hex.EncodeToString(sum[:16])
	return v, nil
}

func (t token) append(key []byte) []byte {
	s := t.Stamp
	for _, n := range [...]int64{int64(s.Device), int64(s.Inode), s.Size, s.Modified, s.Changed, t.Size, t.Edits} {
		key = binary.LittleEndian.AppendUint64(key, uint64(n))
	}
	return key
}

// refresh reads the settings and lists the folder again, if they may have changed.
func (w *watcher) refresh() error {
	if now, unchanged := w.settingsStamp.refreshed(settingsPath(w.dir, w.options)); !unchanged {
		name, text, err := settingsText(w.dir, w.options)
		if err != nil {
			return err
		}
		if sum := sha256.Sum256(append([]byte(w.options.Encoding+"\n"), text...)); sum != w.settings {
			parsed, err := config.Parse(name, text, w.options.Encoding)
			if err != nil {
				return err
			}
			w.settings, w.config, w.listed = sum, parsed, false
		}
		w.settingsStamp = now
	}
	// Some filesystems do not stamp a folder when its files come and go, so the
	// names are always listed.
	names, err := listExports(w.dir)
	if err != nil || w.listed && slices.Equal(names, w.names) {
		return err
	}
	w.located, err = locate(w.dir, names, w.config)
	w.names, w.listed = names, err == nil
	return err
}

// sight returns a file's token. While its stamp is too recent to trust, the
// bytes are hashed at each look, and once more afterwards.
func (w *watcher) sight(ctx context.Context, l *located) (token, error) {
	began := time.Now()
	now, err := stamp.Of(l.path)
	if err != nil {
		return token{}, err
	}
	seen := w.sightings[l.table.Name]
	if seen == nil || seen.Stamp != now {
		return w.firstSight(ctx, l)
	}
	if !seen.settled {
		hash, err := quickHash(ctx, l.path, seen.Size)
		if err != nil {
			return token{}, err
		}
		if hash != seen.hash {
			seen.hash = hash
			seen.Edits++
		}
		// The second test is for a file server whose clock is ahead of ours.
		seen.settled = now.Doubt(began) <= 0 || began.Sub(seen.first) > now.Tick()
	}
	return seen.token, nil
}

func (w *watcher) firstSight(ctx context.Context, l *located) (token, error) {
	for attempt := 0; ; attempt++ {
		seen := &sighting{first: time.Now()}
		var err error
		if seen.token, err = w.measure(ctx, l); err != nil {
			return token{}, err
		}
		doubt := seen.Stamp.Doubt(seen.first)
		if doubt > 0 && doubt <= stamp.FineTick && seen.Size > 16<<20 && attempt == 0 {
			time.Sleep(doubt) // quicker than hashing so large a file twice
			continue
		}
		if seen.settled = doubt <= 0; !seen.settled {
			if seen.hash, err = quickHash(ctx, l.path, seen.Size); err != nil {
				return token{}, err
			}
		}
		if w.sightings == nil {
			w.sightings = map[string]*sighting{}
		}
		w.sightings[l.table.Name] = seen
		return seen.token, nil
	}
}

func (w *watcher) measure(ctx context.Context, l *located) (t token, err error) {
	if l.table.Name == controls.ChangesTable {
		t.Stamp, t.Size, err = wholeRows(ctx, w.dir, l)
	} else {
		t.Stamp, err = stamp.Of(l.path)
		t.Size = t.Stamp.Size
	}
	switch {
	case err != nil:
	case !t.Stamp.Regular:
		err = fmt.Errorf("%s is not an ordinary file: save the export there", l.name)
	case t.Size > maxFileBytes:
		err = tooLarge(l.name)
	}
	return t, err
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of 4 GiB: export a shorter period", name)
}

func quickHash(ctx context.Context, path string, size int64) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxh3.New()
	err = copyStart(ctx, hash, file, size)
	return hash.Sum64(), err
}

// distrust changes the version after a file was found to differ from its token.
func (w *watcher) distrust(e entry) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if seen := w.sightings[e.table.Name]; seen != nil && seen.token == e.token {
		seen.Edits++
	}
}
