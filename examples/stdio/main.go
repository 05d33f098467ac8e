// Command stdio is the mock-erp server on stdin and stdout, short enough to copy.
//
//	stdio [-as USER] [DIR]
//
// With no DIR it serves the demo data, from a folder in the user's cache.
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/toolkit"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

func main() {
	user := flag.String("as", "", "act as this `user`; real exports give no evidence without it")
	flag.Parse()
	dir := flag.Arg(0)
	if flag.NArg() > 1 { // flags may follow DIR
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // it exits on an error
	}
	if err := serve(dir, *user); err != nil {
		log.Fatal(err) // to stderr: stdout is the protocol's
	}
}

func serve(dir, user string) (err error) {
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
	server, err := mcpadapter.NewServer(service, mcpadapter.WithUser(user))
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return cmp.Or(toolkit.ServeStdio(ctx, server, os.Stdin, os.Stdout), service.Close())
}
