// Package serve holds the commands that serve a team over HTTP: serve and token.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{serveCommand(a), tokenCommand(a)}
}

// serveFlags are those of tieout serve.
type serveFlags struct {
	*app.App
	tools         *app.Tools
	http          cli.HTTPFlags
	oidc          oidcFlags
	publicMetrics bool
}

func serveCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Serve the folder to a team's AI agents over HTTP",
		Long: "Serve the folder over stateless Streamable HTTP at /mcp, with /healthz, /readyz and /metrics.\n" +
			"Every call needs a bearer token, from tieout token or an OIDC provider, whose user holds audit:read.",
		Example: "  tieout serve exports/2026-08\n" +
			"  tieout serve exports/2026-08 --addr :8443 --tls-cert cert.pem --tls-key key.pem",
		Args: cobra.MaximumNArgs(1),
	}
	s := &serveFlags{App: a, tools: a.Tools(command)}
	s.http.Add(command.Flags())
	s.oidc.add(command.Flags())
	command.Flags().BoolVar(&s.publicMetrics, "public-metrics", false, "serve /metrics with no token")
	folder := a.Folder(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := s.oidc.check(command.Flags()); err != nil {
			return err
		}
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error { return s.serve(command.Context(), service) })
	}
	return command
}

func (s *serveFlags) serve(ctx context.Context, service *evidence.Service) error {
	logger := slog.New(slog.NewJSONHandler(s.Err, nil))
	handler, err := s.handler(ctx, service, logger)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var warming sync.WaitGroup
	defer warming.Wait()
	defer cancel()
	s.http.Listen.Started = func(string) { warming.Go(func() { s.warmUp(ctx, service, logger) }) }
	return s.http.Serve(ctx, handler, s.Err)
}

func (s *serveFlags) handler(ctx context.Context, service *evidence.Service, logger *slog.Logger) (*httpserve.Handler, error) {
	metrics := newMetrics()
	server, err := s.tools.Server(service, mcpadapter.WithKit(toolkit.WithObserver(metrics.observeCall)))
	if err != nil {
		return nil, err
	}
	options := s.http.Options
	options.Ready, options.Logger = service.Check, logger
	var provider *provider
	if s.oidc.issuer != "" {
		if provider, err = s.oidc.discover(ctx); err != nil {
			return nil, err
		}
		options.AuthorizationServers, options.Scopes = []string{s.oidc.issuer}, s.oidc.scopes
	}
	handler, err := httpserve.New(server, metrics.counted(verifier(service.TokenChecker(), provider)), options)
	if err != nil {
		return nil, err
	}
	if s.publicMetrics {
		handler.HandlePublic("GET /metrics", metrics.handler())
	} else {
		handler.Handle("GET /metrics", metrics.handler())
	}
	return handler, nil
}

// verifier accepts the ledger's tokens and, if there is a provider, its tokens too.
func verifier(tokens *evidence.TokenChecker, provider *provider) httpserve.Verifier {
	return func(ctx context.Context, token string) (string, error) {
		if provider != nil && !strings.HasPrefix(token, evidence.TokenPrefix) {
			return provider.user(ctx, token)
		}
		user, err := tokens.User(ctx, token)
		if errors.Is(err, evidence.ErrDenied) {
			return "", invalidToken(err)
		}
		return user, err
	}
}

func invalidToken(reason error) error { return fmt.Errorf("%w: %w", httpserve.ErrInvalidToken, reason) }

// warmUp loads the data before the first call needs it, and says what would stop
// calls. The server stays up regardless: a database or an export may come back.
func (s *serveFlags) warmUp(ctx context.Context, service *evidence.Service, logger *slog.Logger) {
	err := service.Check(ctx)
	var tokens []evidence.Token
	if err == nil {
		tokens, err = service.Tokens(ctx)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		logger.WarnContext(ctx, "calls are unavailable until this is put right", "error", err)
	case s.oidc.issuer == "" && !slices.ContainsFunc(tokens, func(t evidence.Token) bool { return t.Status == evidence.TokenActive }):
		logger.WarnContext(ctx, "nobody can call yet: issue a token with tieout token DIR USER")
	}
}
