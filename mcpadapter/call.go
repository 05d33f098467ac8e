package mcpadapter

import (
	"context"
	"errors"
	"strings"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// caller says who is asking. claimed is the request's requester_user_id.
func (a *adapter) caller(ctx context.Context, claimed string) evidence.Caller {
	caller := evidence.Caller{User: a.user, Claimed: claimed, Via: "mcp", Language: a.language}
	if who := toolkit.CallerOf(ctx); who.Remote {
		caller.User, caller.Remote, caller.Via = who.User, true, "mcp-http"
	}
	return caller
}

func (a *adapter) read(ctx context.Context, use func(*evidence.Run) error) error {
	return a.service.Read(ctx, a.caller(ctx, ""), use)
}

// admit is the permission check of a tool that needs no data.
func (a *adapter) admit(ctx context.Context) error {
	if !toolkit.CallerOf(ctx).Remote {
		return nil
	}
	return a.read(ctx, func(*evidence.Run) error { return nil })
}

func addTool[In, Out any](a *adapter, tool toolkit.Tool, handle toolkit.Handler[In, Out]) {
	toolkit.Add(a.kit, tool, func(ctx context.Context, in In) (Out, string, error) {
		out, message, err := handle(withProgress(ctx), in)
		return out, message, withStatus(err)
	})
}

func withProgress(ctx context.Context) context.Context {
	return evidence.WithProgress(ctx, func(done, total int64) {
		toolkit.Progress(ctx, float64(done), float64(total), "Reading the exports")
	})
}

// withStatus gives an error of the service its status. The toolkit hides any other.
func withStatus(err error) error {
	var status toolkit.Status
	switch {
	case errors.Is(err, evidence.ErrInvalid), errors.Is(err, evidence.ErrConflict):
		status = toolkit.InvalidRequest
	case errors.Is(err, evidence.ErrNotFound):
		status = toolkit.NotFound
	case errors.Is(err, evidence.ErrDenied):
		status = toolkit.PermissionDenied
	case errors.Is(err, evidence.ErrUnavailable):
		status = toolkit.Unavailable
	default:
		return err
	}
	return &toolkit.Error{Status: status, Message: err.Error()}
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return toolkit.Errorf(toolkit.InvalidRequest, "%v", err)
}

// tagged puts in a cursor what the next call needs before it can rebuild the
// list. The tag must be in the list's scope, so that it is checked.
func tagged(tag string, next toolkit.Next) toolkit.Next {
	if next.NextCursor != "" {
		next.NextCursor += "." + tag
	}
	return next
}

// untag undoes tagged.
func untag(paging *toolkit.Paging) (tag string) {
	if cursor, tag, found := strings.Cut(paging.Cursor, "."); found && cursor != "" {
		paging.Cursor = cursor
		return tag
	}
	return ""
}
