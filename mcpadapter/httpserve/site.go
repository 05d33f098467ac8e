package httpserve

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// parseSites checks the options that name hosts, and puts them in the form that requests use.
func (h *Handler) parseSites() error {
	hosts, origins := slices.Clone(h.options.AllowedHosts), slices.Clone(h.options.AllowedOrigins)
	for _, host := range hosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("allowed host %q: give a name such as audit.example.com, with no scheme or wildcard", host)
		}
	}
	if h.options.PublicURL != "" {
		public, err := url.Parse(h.options.PublicURL)
		if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" {
			return fmt.Errorf("public URL %q: give one such as https://audit.example.com%s", h.options.PublicURL, h.options.Path)
		}
		if public.Path == "" || public.Path == "/" {
			public.Path = h.options.Path
		}
		h.public = public
		hosts, origins = append(hosts, public.Hostname()), append(origins, public.Scheme+"://"+public.Host)
	}
	h.origins = http.NewCrossOriginProtection()
	for i, origin := range origins {
		origins[i] = strings.ToLower(strings.TrimSuffix(origin, "/"))
		if err := h.origins.AddTrustedOrigin(origins[i]); err != nil {
			return fmt.Errorf("allowed origin: %w; give one such as https://chat.example.com", err)
		}
	}
	h.options.AllowedHosts, h.options.AllowedOrigins = hosts, origins
	return nil
}

// checkSite refuses what a page on another site makes a browser send, directly
// or by pointing its own name at this server.
func (h *Handler) checkSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !h.hostAllowed(r) {
			http.Error(w, "This Host is not allowed. Behind a proxy, add the public name to the server's allowed hosts.", http.StatusForbidden)
			return
		}
		if h.origins.Check(r) != nil {
			http.Error(w, "This Origin is not allowed. Add it to the server's allowed origins.", http.StatusForbidden)
			return
		}
		w.Header().Add("Vary", "Origin")
		if origin := r.Header.Get("Origin"); slices.Contains(h.options.AllowedOrigins, origin) {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate")
			if r.Method == http.MethodOptions { // a preflight never has the token
				w.Header().Set("Access-Control-Allow-Methods", "GET, POST")
				w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) hostAllowed(r *http.Request) bool {
	if isLoopback(r.Host) {
		return true
	}
	if len(h.options.AllowedHosts) == 0 {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
		return !ok || !isLoopback(local.String())
	}
	return slices.ContainsFunc(h.options.AllowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, r.Host) || strings.EqualFold(allowed, hostname(r.Host))
	})
}

func hostname(hostport string) string { return (&url.URL{Host: hostport}).Hostname() }

func isLoopback(hostport string) bool {
	name := hostname(hostport)
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
