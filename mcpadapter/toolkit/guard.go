package toolkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Guard gives the handler of a resource, prompt or completion what [Add] gives
// a tool: the rate limit, the deadline, panic recovery, the trace (under name),
// [CallerOf] and [Progress]. A failure becomes a JSON-RPC error whose message
// starts with the status and whose data is the usual envelope. A
// [*jsonrpc.Error], such as [mcp.ResourceNotFoundError], is passed on as it is.
func Guard[P mcp.Params, R any](k *Kit, name string, handle func(context.Context, *mcp.ServerRequest[P]) (R, error)) func(context.Context, *mcp.ServerRequest[P]) (R, error) {
	type answer struct {
		result   R
		protocol *jsonrpc.Error
	}
	return func(ctx context.Context, req *mcp.ServerRequest[P]) (R, error) {
		call := begin(name, req)
		a, failure := run(ctx, k, call, func(ctx context.Context) (answer, error) {
			result, err := handle(ctx, req)
			if protocol, ok := errors.AsType[*jsonrpc.Error](err); ok {
				return answer{protocol: protocol}, nil
			}
			return answer{result: result}, err
		})
		var none R
		switch {
		case failure != nil:
			k.record(ctx, call, failure.Status, 0, maskedArguments{})
			return none, protocolError(failure)
		case a.protocol != nil:
			k.record(ctx, call, InvalidRequest, 0, maskedArguments{})
			return none, a.protocol
		}
		k.record(ctx, call, Success, 0, maskedArguments{})
		return a.result, nil
	}
}

func protocolError(failure *Error) *jsonrpc.Error {
	code := int64(jsonrpc.CodeInternalError)
	if failure.Status != Unavailable && failure.Status != RateLimited {
		code = jsonrpc.CodeInvalidParams
	}
	return &jsonrpc.Error{
		Code:    code,
		Message: fmt.Sprintf("%s: %s", failure.Status, clip(failure.Message, maxMessage)),
		Data:    envelope(failure.Status, failure.Message),
	}
}

// run does work under the rate limit and the deadline. The work has its own
// goroutine so that the deadline holds even if it ignores its context.
func run[T any](ctx context.Context, k *Kit, call *activeCall, work func(context.Context) (T, error)) (T, *Error) {
	var none T
	if failure := k.limiter.admit(call.caller.User); failure != nil {
		return none, failure
	}
	if k.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, k.timeout)
		defer cancel()
	}
	call.ctx = ctx
	defer call.finished.Store(true)

	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		o := outcome{err: errors.New("the handler ended its goroutine")}
		defer func() {
			if p := recover(); p != nil {
				o.err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
			}
			done <- o
		}()
		o.value, o.err = work(context.WithValue(ctx, callKey{}, call))
	}()

	select {
	case o := <-done:
		if o.err != nil {
			return none, k.explain(ctx, call.name, o.err)
		}
		return o.value, nil
	case <-ctx.Done():
		return none, k.explain(ctx, call.name, ctx.Err())
	}
}

// explain turns any error into one that is safe to send.
func (k *Kit) explain(ctx context.Context, name string, err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok && failure != nil {
		switch failure.Status {
		case InvalidRequest, NotFound, PermissionDenied, RateLimited, Unavailable:
			return failure
		}
	}
	switch {
	case ctx.Err() == nil || !errors.Is(err, ctx.Err()):
		cmp.Or(k.logger, slog.Default()).ErrorContext(ctx, "call failed", "tool", name, "error", err)
		return &Error{Unavailable, "The server failed to answer. Its log has the cause."}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Unavailable, "The call ran out of time. A change that it was making may still complete; check, then try again."}
	default:
		return &Error{Unavailable, "The call was cancelled."}
	}
}
