package httpserve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// DefaultAddr is on loopback, so that nothing is exposed until asked for.
const DefaultAddr = "127.0.0.1:8080"

// ErrPlainHTTP is returned for an address off loopback with neither TLS nor [Listen.AllowPlainHTTP].
var ErrPlainHTTP = errors.New("plain HTTP off loopback would expose tokens and data")

// Listen says where and how [ListenAndServe] listens.
type Listen struct {
	// Addr is a host and port; [DefaultAddr] if empty. Port 0 picks a free one.
	Addr string
	// CertFile and KeyFile are PEM files that turn TLS on.
	CertFile, KeyFile string
	// AllowPlainHTTP permits an address off loopback without TLS, for a server
	// behind a proxy that ends TLS.
	AllowPlainHTTP bool
	// DrainDelay is how long requests are still accepted after readiness starts
	// to fail, so that a load balancer can notice.
	DrainDelay time.Duration
	// ShutdownTimeout is how long calls in flight get after that; 30 seconds by default.
	ShutdownTimeout time.Duration
	// Mux, if set, is served in place of the handler, which the host has mounted in it.
	Mux http.Handler
	// Started, if set, is told the URL of the MCP endpoint once it accepts connections.
	Started func(url string)
}

// ListenAndServe serves h until ctx ends, lets the calls in flight finish, and
// returns nil. A client gets 10 seconds to send its headers and 30 to send a
// request, and a reply must be out within 5 minutes.
func ListenAndServe(ctx context.Context, h *Handler, listen Listen) error {
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(h.options.Logger.Handler(), slog.LevelWarn),
	}
	if listen.Mux != nil {
		server.Handler = listen.Mux
	}
	scheme, serve := "http", server.Serve
	if listen.CertFile != "" || listen.KeyFile != "" {
		if listen.CertFile == "" || listen.KeyFile == "" {
			return errors.New("TLS needs both a certificate file and a key file")
		}
		certificate, err := tls.LoadX509KeyPair(listen.CertFile, listen.KeyFile)
		if err != nil {
			return fmt.Errorf("loading the TLS certificate and key: %w", err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
		scheme, serve = "https", func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}

	address, err := net.ResolveTCPAddr("tcp", cmp.Or(listen.Addr, DefaultAddr))
	if err != nil {
		return fmt.Errorf("%w; give a host and port such as %s", err, DefaultAddr)
	}
	if scheme == "http" && !address.IP.IsLoopback() && !listen.AllowPlainHTTP {
		return fmt.Errorf("%s: %w", listen.Addr, ErrPlainHTTP)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	if listen.Started != nil {
		listen.Started(scheme + "://" + listener.Addr().String() + h.options.Path)
	}
	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	h.Drain()
	time.Sleep(listen.DrainDelay)
	timeout := cmp.Or(listen.ShutdownTimeout, 30*time.Second)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return errors.Join(fmt.Errorf("calls still running after %s were cut off", timeout), server.Close())
	}
	return nil
}
