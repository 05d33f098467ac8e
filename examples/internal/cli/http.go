package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/tieout/tieout/mcpadapter/httpserve"
)

// HTTPFlags are the address, TLS and proxy flags of an HTTP server. A program
// fills in the rest of Options, such as Ready, and passes it to [httpserve.New].
type HTTPFlags struct {
	Options httpserve.Options
	Listen  httpserve.Listen
}

// Add declares the flags.
func (f *HTTPFlags) Add(flags *pflag.FlagSet) {
	flags.StringVar(&f.Listen.Addr, "addr", httpserve.DefaultAddr, "`host:port` to listen on")
	flags.StringVar(&f.Listen.CertFile, "tls-cert", "", "PEM `file` with the TLS certificate chain")
	flags.StringVar(&f.Listen.KeyFile, "tls-key", "", "PEM `file` with the TLS key")
	flags.BoolVar(&f.Listen.AllowPlainHTTP, "allow-plain-http", false, "listen off loopback without TLS, behind a proxy that ends TLS")
	flags.DurationVar(&f.Listen.DrainDelay, "drain", 0, "on shutdown, keep serving this long while /readyz fails")
	flags.StringVar(&f.Options.PublicURL, "public-url", "", "the `URL` that clients use, when there is a proxy")
	flags.StringSliceVar(&f.Options.AllowedHosts, "allow-host", nil, "another `name` that the Host header may hold (repeatable)")
	flags.StringSliceVar(&f.Options.AllowedOrigins, "allow-origin", nil, "another `site` whose pages may call the server (repeatable)")
}

// Serve serves handler until ctx ends, and says on stderr where it listens.
func (f *HTTPFlags) Serve(ctx context.Context, handler *httpserve.Handler, stderr io.Writer) error {
	listen := f.Listen
	listen.Started = func(url string) {
		fmt.Fprintln(stderr, "Serving MCP at", url)
		if f.Listen.Started != nil {
			f.Listen.Started(url)
		}
	}
	err := httpserve.ListenAndServe(ctx, handler, listen)
	if errors.Is(err, httpserve.ErrPlainHTTP) {
		return fmt.Errorf("%w: give --tls-cert and --tls-key, or --allow-plain-http behind a proxy that ends TLS", err)
	}
	return err
}
