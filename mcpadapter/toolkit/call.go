package toolkit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Caller is who made a call.
type Caller struct {
	// User is the user of the verified bearer token. It is empty on stdio.
	User string
	// Remote is true over HTTP. A remote caller with no User is unknown, and
	// must not be trusted as a local one is.
	Remote bool
	// Client is the name that the client program gives itself, unverified. It
	// is empty for clients older than protocol 2026-07-28 on stateless HTTP.
	Client string
}

// CallerOf returns who made the call that ctx belongs to.
func CallerOf(ctx context.Context) Caller {
	if call, ok := ctx.Value(callKey{}).(*activeCall); ok {
		return call.caller
	}
	return Caller{}
}

// progressGap keeps a tight loop from flooding the client.
const progressGap = 100 * time.Millisecond

// Progress tells the client how far the call that ctx belongs to has come; a
// total of 0 is unknown. It does nothing if the client did not ask, or once the
// call is over. Any goroutine may call it, as often as it likes: reports that
// come too fast or do not advance are dropped.
func Progress(ctx context.Context, done, total float64, message string) {
	call, ok := ctx.Value(callKey{}).(*activeCall)
	if !ok || call.progressToken == nil {
		return
	}
	call.mu.Lock()
	defer call.mu.Unlock()
	first, last := call.reportedAt.IsZero(), total > 0 && done >= total
	due := first || done > call.reported && (last || time.Since(call.reportedAt) >= progressGap)
	if !due || call.finished.Load() {
		return
	}
	call.reported, call.reportedAt = done, time.Now()
	// A client that has gone away is noticed when the reply is written.
	_ = call.session.NotifyProgress(call.ctx, &mcp.ProgressNotificationParams{
		ProgressToken: call.progressToken, Progress: done, Total: total, Message: message,
	})
}

type callKey struct{}

// activeCall is what a handler's context knows of its request.
type activeCall struct {
	name          string
	caller        Caller
	start         time.Time
	session       *mcp.ServerSession
	progressToken any
	ctx           context.Context // routes progress to the request's own HTTP stream
	finished      atomic.Bool

	mu         sync.Mutex
	reported   float64
	reportedAt time.Time
}

func begin[P mcp.Params](name string, req *mcp.ServerRequest[P]) *activeCall {
	call := &activeCall{name: name, start: time.Now(), session: req.Session}
	if params, ok := any(req.Params).(mcp.RequestParams); ok {
		call.progressToken = params.GetProgressToken()
	}
	if client := req.ClientInfo(); client != nil {
		call.caller.Client = clip(client.Name, 100)
	}
	if extra := req.Extra; extra != nil {
		call.caller.Remote = extra.Header != nil || extra.TokenInfo != nil
		if extra.TokenInfo != nil {
			call.caller.User = extra.TokenInfo.UserID
		}
	}
	return call
}
