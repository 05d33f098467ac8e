package toolkit

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxCallers bounds the limiter's memory to a few megabytes.
	maxCallers = 20_000
	// maxPause is the longest that a call waits for its turn instead of being
	// refused, so that a script calling in a loop is paced at the default rate.
	maxPause = 4 * time.Millisecond
)

// limiter keeps a token bucket for each caller. Callers live in two
// generations: when the young one fills, the old one is forgotten, so a caller
// who keeps calling is never forgotten.
type limiter struct {
	perSecond float64

	mu         sync.Mutex
	young, old map[string]*rate.Limiter
}

func newLimiter(perSecond float64) *limiter {
	return &limiter{perSecond: perSecond, young: map[string]*rate.Limiter{}}
}

func (l *limiter) admit(user string) *Error {
	pause, ok := l.reserve(user, time.Now())
	if !ok {
		return &Error{RateLimited, fmt.Sprintf("Too many calls: the limit is %g a second. Try again in %s.", l.perSecond, pause.Round(time.Millisecond))}
	}
	time.Sleep(pause)
	return nil
}

// reserve returns how long user must wait, and whether the turn was kept.
func (l *limiter) reserve(user string, now time.Time) (time.Duration, bool) {
	if !(l.perSecond > 0) {
		return 0, true
	}
	user = strings.ToLower(user)
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.young[user]
	if bucket == nil {
		if bucket = l.old[user]; bucket == nil {
			bucket = rate.NewLimiter(rate.Limit(l.perSecond), int(min(math.Ceil(l.perSecond), math.MaxInt32)))
		}
		if len(l.young) >= maxCallers/2 {
			l.old, l.young = l.young, map[string]*rate.Limiter{}
		}
		l.young[user] = bucket
	}
	turn := bucket.ReserveN(now, 1)
	pause := turn.DelayFrom(now)
	if pause > maxPause {
		turn.CancelAt(now)
		return pause, false
	}
	return pause, true
}
