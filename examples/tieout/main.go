// Command tieout tests every change to a vendor's bank account in a folder of
// ERP exports, serves the evidence over MCP, and takes the review through to a
// signed working paper. Run "tieout --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/examples/tieout/internal/audit"
	"github.com/tieout/tieout/examples/tieout/internal/paper"
	"github.com/tieout/tieout/examples/tieout/internal/sample"
	"github.com/tieout/tieout/examples/tieout/internal/serve"
	"github.com/tieout/tieout/examples/tieout/internal/setup"
	"github.com/tieout/tieout/examples/tieout/internal/web"
)

func main() {
	defer runtime.KeepAlive(collectEarly())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	a := &app.App{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(a.Run(ctx, os.Args[1:], audit.Commands, setup.Commands, sample.Commands, paper.Commands, web.Commands, serve.Commands))
}

// collectEarly keeps garbage to a fraction of a large population, where the default
// would double it. The population holds no pointers, so collecting is cheap. The
// returned block is never touched, and only keeps a small heap from being
// collected all the time.
func collectEarly() []byte {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(15)
	return make([]byte, 256<<20)
}
