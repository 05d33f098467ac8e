package toolkit

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Call is the record of a finished call.
type Call struct {
	Tool     string // or the name given to [Guard]
	Caller   Caller
	Status   Status
	Duration time.Duration
	Size     int // bytes in a tool's reply
}

func (k *Kit) record(ctx context.Context, active *activeCall, status Status, size int, arguments maskedArguments) {
	call := Call{Tool: active.name, Caller: active.caller, Status: status, Duration: time.Since(active.start), Size: size}
	// Masks and observers are the host's code, and the SDK recovers nothing.
	defer func() {
		if p := recover(); p != nil {
			slog.ErrorContext(ctx, "observer failed", "tool", call.Tool, "panic", p)
		}
	}()
	if k.logger != nil {
		k.logger.LogAttrs(ctx, slog.LevelInfo, "call",
			slog.String("tool", call.Tool),
			slog.String("caller", call.Caller.User),
			slog.String("client", call.Caller.Client),
			slog.String("status", string(status)),
			slog.Float64("duration_ms", float64(call.Duration.Microseconds())/1000),
			slog.Int("size", size),
			slog.Any("arguments", arguments))
	}
	for _, observe := range k.observers {
		observe(call)
	}
}

// maskedArguments logs the declared arguments of a call. Undeclared ones are
// left out, since even their names are the caller's free text.
type maskedArguments struct {
	schema *jsonschema.Schema
	raw    json.RawMessage
	mask   func(name, value string) string
}

// maxTraced is the longest argument value that the trace shows.
const maxTraced = 500

func (a maskedArguments) LogValue() slog.Value {
	var given map[string]json.RawMessage
	if len(a.raw) > maxArguments || json.Unmarshal(a.raw, &given) != nil {
		return slog.GroupValue()
	}
	var attrs []slog.Attr
	for _, name := range a.schema.PropertyOrder {
		raw, ok := given[name]
		if !ok {
			continue
		}
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		switch {
		case a.mask != nil:
			value = clip(a.mask(name, value), maxTraced)
		case !slices.Contains(a.schema.Properties[name].Enum, any(value)):
			value = "***"
		}
		attrs = append(attrs, slog.String(name, value))
	}
	return slog.GroupValue(attrs...)
}
