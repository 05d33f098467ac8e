// Command http mounts the mock-erp server in a mux of its own, and is short enough to copy.
//
//	http [-addr 127.0.0.1:8080] [DIR]
//
// It accepts the tokens of "tieout token [DIR] USER". With no DIR it serves the demo data.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

func main() {
	addr := flag.String("addr", httpserve.DefaultAddr, "loopback `host:port` to listen on")
	flag.Parse()
	dir := flag.Arg(0)
	if flag.NArg() > 1 { // flags may follow DIR
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // it exits on an error
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	if err := serve(ctx, dir, httpserve.Listen{Addr: *addr, Started: func(url string) { log.Print("Serving MCP at ", url) }}); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, dir string, listen httpserve.Listen) (err error) {
	if dir == "" {
		if dir, err = demo.Cached(); err != nil {
			return err
		}
		log.Print("no DIR given: using the demo folder ", dir)
	}
	service, err := store.Open(dir)
	if err != nil {
		return err
	}
	server, err := mcpadapter.NewServer(service)
	if err != nil {
		return err
	}
	tokens := service.TokenChecker()
	handler, err := httpserve.New(server, func(ctx context.Context, token string) (string, error) {
		user, err := tokens.User(ctx, token) // or ask your own sign-in
		if errors.Is(err, evidence.ErrDenied) {
			return "", httpserve.ErrInvalidToken
		}
		return user, err
	}, httpserve.Options{Ready: service.Check})
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("/", handler) // /mcp, /healthz, /readyz and the metadata
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "Your own page. MCP is at /mcp.") })
	listen.Mux = mux
	return cmp.Or(httpserve.ListenAndServe(ctx, handler, listen), service.Close())
}
