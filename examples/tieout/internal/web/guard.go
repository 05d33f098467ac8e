package web

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// contentPolicy admits the embedded files alone. Trusted Types makes the browser
// refuse any string as markup, so that text from an export stays text.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard refuses requests made by other sites, and keeps replies out of caches.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "strict-origin") // never the token; no-referrer would blank Origin too
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch origin := r.Header.Get("Origin"); {
		case !s.isOwnHost(r.Host):
			http.Error(w, "unknown Host: open the address that tieout web printed", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "requests from other sites are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost refuses a name that another site could point at this machine. Any
// port will do, as a tunnel changes it.
func (s *server) isOwnHost(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || s.remote
	}
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.host)
}

// requireToken wants the token in a header. A cookie would also go to every
// other server on this machine, as cookies ignore the port.
func (s *server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); !found || !s.isToken(token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, failure{Kind: "expired", Message: "open the address that tieout web printed"})
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}
