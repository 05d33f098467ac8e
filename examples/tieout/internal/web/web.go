// Package web is "tieout web": the page on which a person reviews cases,
// concludes and signs off. It decides nothing itself, and asks an
// [evidence.Service] for all that it shows.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const loopback = "127.0.0.1"

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	command := &cobra.Command{
		Use:   "web [DIR]",
		Short: "Review cases, conclude and sign off in a browser",
		Long: "Serve the review page, and print its address. The address holds a token that works\n" +
			"until the command ends, and whoever has it acts as the --as user.",
		Example: "  tieout web exports/2026-08 --as U701",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := command.Flags()
	user := flags.String("as", "", "act as `USER`, who needs audit:read to open evidence and audit:review to conclude")
	addr := flags.String("addr", loopback+":0", "listen on `HOST:PORT`; port 0 picks a free one")
	plain := flags.Bool("allow-plain-http", false, "permit an address off loopback, where the token and the evidence travel unencrypted")
	folder := a.Folder(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, _ := app.SplitDir(args, 0)
		dir, err := folder.Dir(dir)
		if err != nil {
			return err
		}
		s := &server{user: strings.TrimSpace(*user), folder: filepath.Base(dir), token: rand.Text()}
		s.mcp = mcpCommand{executable: os.Executable, args: mcpArguments(dir, s.user, folder)}
		return folder.Use(dir, func(service *evidence.Service) error {
			s.service = service
			training, err := service.Training(command.Context())
			if err != nil {
				return err
			}
			listener, err := s.listen(*addr, *plain)
			if err != nil {
				return err
			}
			s.announce(a, listener, training)
			return s.serve(command.Context(), listener)
		})
	}
	return []*cobra.Command{command}
}

func (s *server) listen(addr string, allowPlain bool) (net.Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("--addr: %w; give a host and port such as %s:8080", err, loopback)
	}
	s.host = cmp.Or(host, loopback)
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(s.host, port))
	if err != nil {
		return nil, fmt.Errorf("--addr: %w", err)
	}
	switch s.remote = !address.IP.IsLoopback(); {
	case s.remote && !allowPlain:
		return nil, fmt.Errorf("on %s the token and the evidence would cross the network unencrypted: stay on %s and use an SSH tunnel, or add --allow-plain-http", addr, loopback)
	case s.remote && s.user == "":
		return nil, errors.New("off loopback the page needs a user: add --as USER, naming one who holds audit:read")
	case address.IP.IsUnspecified():
		s.host = loopback
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --addr", err)
	}
	return listener, nil
}

// announce prints the address alone on stdout, for scripts.
func (s *server) announce(a *app.App, listener net.Listener, training bool) {
	switch {
	case s.user != "":
		fmt.Fprintf(a.Err, "Acting as %s.\n", s.user)
	case training:
		fmt.Fprintln(a.Err, "Nobody is signed in. On training data, you can choose a user on the page: the demo's auditor is U701.")
	default:
		fmt.Fprintln(a.Err, "Nobody is signed in, so the page shows verdicts and no evidence. To open cases, add --as USER, naming a user who holds audit:read.")
	}
	fmt.Fprintln(a.Err, "Open this address in a browser, and keep it to yourself. Press Ctrl+C to stop.")
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	fmt.Fprintf(a.Out, "http://%s/?token=%s\n", net.JoinHostPort(s.host, port), s.token)
}

// serve returns when ctx has ended, and with it every request.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	httpServer := &http.Server{
		Handler: s.handler(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.warmUp(ctx)
		<-ctx.Done()
		// A browser's spare connections never finish, so the wait is short.
		grace, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer stop()
		if httpServer.Shutdown(grace) != nil {
			_ = httpServer.Close()
		}
	}()
	err := httpServer.Serve(listener)
	cancel()
	<-stopped
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
