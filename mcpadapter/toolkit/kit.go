package toolkit

import (
	"log/slog"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// MaxReply is the size in bytes that the JSON of every reply stays under.
	MaxReply = 25_000
	// DefaultRate is the calls a second that each caller may make. A busy agent makes about ten.
	DefaultRate = 500
	// DefaultTimeout is how long a call may take.
	DefaultTimeout = 2 * time.Minute
)

// Kit adds tools to one server. Its tools share one rate limit and one trace.
type Kit struct {
	server    *mcp.Server
	limiter   *limiter
	timeout   time.Duration
	logger    *slog.Logger
	mask      func(name, value string) string
	observers []func(Call)
	schemas   map[reflect.Type]*jsonschema.Schema
}

// Option changes a default of [New].
type Option func(*Kit)

// New returns a Kit that adds tools to server.
func New(server *mcp.Server, options ...Option) *Kit {
	k := &Kit{
		server:  server,
		limiter: newLimiter(DefaultRate),
		timeout: DefaultTimeout,
		schemas: map[reflect.Type]*jsonschema.Schema{},
	}
	for _, option := range options {
		option(k)
	}
	return k
}

// Server returns the server that k adds to.
func (k *Kit) Server() *mcp.Server { return k.server }

// WithRate lets each caller make perSecond calls a second, and that many at
// once. Zero means no limit.
func WithRate(perSecond float64) Option {
	return func(k *Kit) { k.limiter = newLimiter(perSecond) }
}

// WithTimeout sets how long a call may take. Zero means no limit.
func WithTimeout(d time.Duration) Option {
	return func(k *Kit) { k.timeout = d }
}

// WithTrace logs every call to logger at level Info. Without it, or with nil,
// only panics and unexpected errors are logged, to [slog.Default].
func WithTrace(logger *slog.Logger) Option {
	return func(k *Kit) { k.logger = logger }
}

// WithMask shows argument values in the trace, as mask returns them. It gets a
// string as it is and any other value as JSON. Without it, the trace shows
// which arguments were given, and no value but a member of an enum.
func WithMask(mask func(name, value string) string) Option {
	return func(k *Kit) { k.mask = mask }
}

// WithObserver calls observe after every call, before the reply leaves, from
// many goroutines. It suits metrics, and may be given more than once.
func WithObserver(observe func(Call)) Option {
	return func(k *Kit) { k.observers = append(k.observers, observe) }
}

// WithSchema gives the schema of T, for a type that cannot be a [Schemer]
// because it belongs to another package.
func WithSchema[T any](schema *jsonschema.Schema) Option {
	return func(k *Kit) { k.schemas[reflect.TypeFor[T]()] = schema }
}
