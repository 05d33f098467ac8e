package httpserve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Verifier returns the user whom a bearer token stands for, having checked its
// expiry too. An error that wraps [ErrInvalidToken] is answered with 401. Any
// other means that the verifier could not tell, and is logged and answered with
// 503, or for a tool call with a failed result whose status is "unavailable", so
// that clients keep their tokens through an outage. Error text is logged, so it must
// not quote the token, and is never sent.
type Verifier func(ctx context.Context, token string) (user string, err error)

// ErrInvalidToken says that a token is unknown, expired or revoked.
var ErrInvalidToken = auth.ErrInvalidToken

// User returns the token's user, inside a route added with [Handler.Handle].
func User(ctx context.Context) string {
	if info := auth.TokenInfoFromContext(ctx); info != nil {
		return info.UserID
	}
	return ""
}

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	// maxToken leaves room for a JWT with many groups.
	maxToken = 16 << 10
)

type userKey struct{}

func (h *Handler) requireToken(next http.Handler) http.Handler {
	// Only the SDK's middleware can pass a user on to MCP handlers, but it sends
	// error text and has no 503. So it is given only requests that are verified.
	passUser := auth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		user, _ := ctx.Value(userKey{}).(string)
		return &auth.TokenInfo{UserID: user}, nil
	}, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(next)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fields := strings.Fields(r.Header.Get("Authorization"))
		if len(fields) != 2 || !strings.EqualFold(fields[0], "Bearer") {
			h.challenge(w, r, "", "Send a token in the header Authorization: Bearer TOKEN.")
			return
		}
		user, err := h.userOf(r.Context(), fields[1])
		switch {
		case errors.Is(err, ErrInvalidToken):
			h.refusals.Do(func() { h.options.Logger.InfoContext(r.Context(), "token refused", "error", err) })
			h.challenge(w, r, `error="invalid_token", `, "The token is unknown, expired or revoked. Get a new one.")
		case err != nil:
			if r.Context().Err() == nil {
				h.outages.Do(func() { h.options.Logger.ErrorContext(r.Context(), "cannot verify tokens", "error", err) })
			}
			h.answerOutage(w, r)
		default:
			passUser.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user)))
		}
	})
}

func (h *Handler) userOf(ctx context.Context, token string) (string, error) {
	if len(token) > maxToken {
		return "", ErrInvalidToken
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	user, err := h.verify(ctx, token)
	if err == nil && strings.TrimSpace(user) == "" {
		return "", fmt.Errorf("%w: it names no user", ErrInvalidToken)
	}
	return user, err
}

func (h *Handler) challenge(w http.ResponseWriter, r *http.Request, fault, message string) {
	metadata := h.resource(r)
	metadata.Path = metadataPath + metadata.Path
	header := fmt.Sprintf("Bearer %sresource_metadata=%q", fault, metadata.String())
	if len(h.options.Scopes) > 0 {
		header += fmt.Sprintf(", scope=%q", strings.Join(h.options.Scopes, " "))
	}
	w.Header().Set("WWW-Authenticate", header)
	http.Error(w, message, http.StatusUnauthorized)
}

// resource is the MCP endpoint as the client sees it.
func (h *Handler) resource(r *http.Request) url.URL {
	if h.public != nil {
		return *h.public
	}
	// A forged header misleads only its sender: the answer is never cached.
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return url.URL{Scheme: "https", Host: r.Host, Path: h.options.Path}
	}
	return url.URL{Scheme: "http", Host: r.Host, Path: h.options.Path}
}

func (h *Handler) serveMetadata(w http.ResponseWriter, r *http.Request) {
	resource := h.resource(r)
	if suffix := strings.TrimPrefix(r.URL.Path, metadataPath); suffix != "" && suffix != resource.Path {
		http.NotFound(w, r)
		return
	}
	auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:               resource.String(),
		AuthorizationServers:   h.options.AuthorizationServers,
		ScopesSupported:        h.options.Scopes,
		BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}
