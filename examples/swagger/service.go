package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"
)

// patience is how long a slow server may delay a reply that can do without it.
const patience = 2 * time.Second

// A service keeps one source's document up to date. Reading goes on in the
// background, so that a server that hangs holds up no other.
type service struct {
	source
	lifetime context.Context
	interval time.Duration

	mu      sync.Mutex
	latest  reading
	started time.Time     // when the newest reading began
	pending chan struct{} // closed when it ends; nil once it has
}

// A reading is the outcome of reading a source. After a failure it still has
// the last good document, if there was one.
type reading struct {
	document *document
	err      error
	at       time.Time
	mark     string
	// version and fault are the hash of the last bytes read and why they could
	// not be parsed, so that the same bytes are parsed once.
	version string
	fault   error
}

func newService(lifetime context.Context, from source, interval time.Duration) *service {
	s := &service{source: from, lifetime: lifetime}
	if isURL(from.Spec) {
		s.interval = interval
	}
	s.refresh()
	return s
}

// refresh starts a reading if one is due. It returns the channel of the reading
// under way, if any, and how much longer that is worth waiting for.
func (s *service) refresh() (pending <-chan struct{}, worth time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil && time.Since(s.latest.at) >= s.interval {
		s.pending, s.started = make(chan struct{}), time.Now()
		go func(previous reading) {
			next := s.reread(previous)
			s.mu.Lock()
			defer s.mu.Unlock()
			close(s.pending)
			s.latest, s.pending = next, nil
		}(s.latest)
	}
	return s.pending, patience - time.Since(s.started)
}

func (s *service) reread(r reading) reading {
	data, mark, err := s.read(s.lifetime, r.mark)
	if err == nil {
		r.mark = mark
		if version := fmt.Sprintf("%x", sha256.Sum256(data)); version != r.version {
			var parsed *document
			if parsed, r.fault = parseDocument(data, version); r.fault == nil {
				r.document = parsed
			}
			r.version = version
		}
	}
	if err == nil || errors.Is(err, errUnchanged) {
		err = r.fault
	}
	r.err, r.at = err, time.Now()
	return r
}

var errSlow = errors.New("its server has not answered yet")

// current returns the document as it is now, or the last good one beside an
// error. It outwaits a slow server only if needed is set and there is no copy.
func (s *service) current(ctx context.Context, needed bool) (*document, error) {
	pending, worth := s.refresh()
	if pending != nil {
		var giveUp <-chan time.Time
		if isURL(s.Spec) && (!needed || s.snapshot().document != nil) {
			giveUp = time.After(worth)
		}
		select {
		case <-pending:
		case <-giveUp:
			return s.snapshot().document, errSlow
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	latest := s.snapshot()
	return latest.document, latest.err
}

func (s *service) snapshot() reading {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}
