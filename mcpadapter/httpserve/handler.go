// Package httpserve puts any MCP server on stateless Streamable HTTP, for
// clients of protocol 2026-07-28 and older. No request depends on an earlier
// one, so replicas can come and go behind a load balancer.
//
// [New] returns an [http.Handler] with these routes, which a host can mount in
// its own mux or give to [ListenAndServe]:
//
//	/mcp                                   MCP; needs a bearer token
//	/healthz                               200 while the process runs
//	/readyz                                200 while it should get traffic
//	/.well-known/oauth-protected-resource  where clients get a token (RFC 9728)
package httpserve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"
)

const (
	// DefaultMaxBody is the size limit of a request, in bytes.
	DefaultMaxBody = 2 << 20
	// checkTimeout bounds a readiness check or a token's verification.
	checkTimeout = 10 * time.Second
)

// Options configure a [Handler]. The zero value suits a server that is reached directly.
type Options struct {
	// Path is the route of MCP; "/mcp" by default.
	Path string
	// PublicURL is the MCP endpoint as clients see it through a proxy, such as
	// https://audit.example.com/mcp. Its host is allowed, and the metadata names it.
	PublicURL string
	// AllowedHosts are names that the Host header may hold, each with or without
	// a port. Loopback names are always allowed. With no list and no PublicURL,
	// other names are refused on loopback connections and accepted on the rest.
	AllowedHosts []string
	// AllowedOrigins are other sites whose pages may call the server, such as
	// https://chat.example.com.
	AllowedOrigins []string
	// AuthorizationServers and Scopes tell clients where to get a token and what
	// to ask for. Checking them is the verifier's job.
	AuthorizationServers, Scopes []string
	// MaxBody replaces [DefaultMaxBody].
	MaxBody int64
	// Ready reports whether the server's data can be reached. Its error is
	// logged and never sent.
	Ready func(context.Context) error
	// Logger gets failures; [slog.Default] if nil.
	Logger *slog.Logger
}

// Handler serves one MCP server.
type Handler struct {
	options Options
	verify  Verifier
	public  *url.URL // nil without Options.PublicURL
	origins *http.CrossOriginProtection
	mux     *http.ServeMux
	open    openRequests
	// Anyone can cause these, so each is logged at most once a second.
	outages, refusals rate.Sometimes

	draining      context.Context
	drain         context.CancelFunc
	lastReadiness atomic.Pointer[readiness]
	probing       chan struct{}
}

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)+$`)

// New returns the handler of server. It adds a middleware to server that marks
// results as private for caches and keeps a handler's panic from ending the process.
func New(server *mcp.Server, verify Verifier, options Options) (*Handler, error) {
	if server == nil || verify == nil {
		return nil, errors.New("httpserve: a server and a token verifier are both required")
	}
	options.Path = cmp.Or(options.Path, "/mcp")
	if !plainPath.MatchString(options.Path) || options.Path == "/healthz" || options.Path == "/readyz" {
		return nil, fmt.Errorf("path %q: give one such as /mcp", options.Path)
	}
	if options.MaxBody <= 0 {
		options.MaxBody = DefaultMaxBody
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	h := &Handler{options: options, verify: verify, mux: http.NewServeMux(), probing: make(chan struct{}, 1)}
	h.outages.Interval, h.refusals.Interval = time.Second, time.Second
	h.draining, h.drain = context.WithCancel(context.Background())
	if err := h.parseSites(); err != nil {
		return nil, err
	}

	server.AddReceivingMiddleware(h.protect)
	streamable := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		DisableLocalhostProtection:   true, // checkSite does this, and knows of proxies
		MaxRequestBodyBytes:          options.MaxBody,
		PropagateRequestCancellation: true,
	})
	h.Handle(options.Path, h.endSubscriptions(streamable))
	h.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	h.mux.HandleFunc("GET /readyz", h.serveReadiness)
	h.mux.HandleFunc(metadataPath, h.serveMetadata)
	h.mux.HandleFunc(metadataPath+"/", h.serveMetadata)
	return h, nil
}

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	h.mux.ServeHTTP(w, r)
}

// Handle adds a route, such as "GET /metrics", with the Host, Origin and token
// checks of MCP. [User] tells its handler whose token it was.
func (h *Handler) Handle(pattern string, handler http.Handler) {
	h.mux.Handle(pattern, h.checkSite(h.requireToken(h.open.limit(handler))))
}

// HandlePublic adds a route that anyone who can reach the server may call.
func (h *Handler) HandlePublic(pattern string, handler http.Handler) {
	h.mux.Handle(pattern, handler)
}

// Drain fails the readiness check and ends subscriptions, which would otherwise
// hold up a shutdown for ever. Calls are still served. [ListenAndServe] calls
// it; a host with its own server passes it to [http.Server.RegisterOnShutdown].
func (h *Handler) Drain() { h.drain() }

func (h *Handler) endSubscriptions(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The SDK refuses a subscription whose header does not say so.
		if r.Header.Get("Mcp-Method") == "subscriptions/listen" {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(h.draining, cancel)()
			_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // where there is none, there is none to lift
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) protect(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if p := recover(); p != nil {
				h.options.Logger.ErrorContext(ctx, "handler panicked", "method", method, "panic", p, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error"}
			}
		}()
		if result, err = next(ctx, method, req); err != nil {
			return nil, err
		}
		// Everything here is behind a token, so no shared cache may hand it on.
		const private = "private"
		switch r := result.(type) {
		case *mcp.DiscoverResult:
			r.CacheScope = private
		case *mcp.ListToolsResult:
			r.CacheScope = private
		case *mcp.ListPromptsResult:
			r.CacheScope = private
		case *mcp.ListResourcesResult:
			r.CacheScope = private
		case *mcp.ListResourceTemplatesResult:
			r.CacheScope = private
		case *mcp.ReadResourceResult:
			own := *r // the handler may share its result between calls
			own.CacheScope = private
			result = &own
		}
		return result, nil
	}
}

type readiness struct {
	started time.Time
	err     error
}

func (h *Handler) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if h.draining.Err() != nil || h.ready(r.Context()) != nil {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// ready runs one check at a time and shares it among those who waited for it,
// because the route needs no token.
func (h *Handler) ready(ctx context.Context) error {
	if h.options.Ready == nil {
		return nil
	}
	asked := time.Now()
	select {
	case h.probing <- struct{}{}:
		defer func() { <-h.probing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if last := h.lastReadiness.Load(); last != nil && last.started.After(asked) {
		return last.err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	check := &readiness{started: time.Now()}
	check.err = h.options.Ready(ctx)
	if last := h.lastReadiness.Swap(check); check.err != nil && (last == nil || last.err == nil) {
		h.options.Logger.WarnContext(ctx, "not ready", "error", check.err)
	}
	return check.err
}
