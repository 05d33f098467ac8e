package httpserve

import (
	"net/http"
	"sync"
)

// maxOpen is how many requests one user may have open. A rate limit on tools
// does not bound the memory that slow requests and subscriptions hold.
const maxOpen = 256

// openRequests counts each user's requests in progress.
type openRequests struct {
	mu     sync.Mutex
	byUser map[string]int
}

func (o *openRequests) add(user string, n int) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byUser == nil {
		o.byUser = map[string]int{}
	}
	if o.byUser[user] += n; o.byUser[user] == 0 {
		delete(o.byUser, user)
	}
	return o.byUser[user]
}

func (o *openRequests) limit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user := User(r.Context())
		defer o.add(user, -1)
		if o.add(user, 1) > maxOpen {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "You have too many requests open. Let some finish first.", http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}
