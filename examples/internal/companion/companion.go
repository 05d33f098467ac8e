// Package companion is the main function of the companion servers. It gives
// each the same flags, stdio or HTTP with tokens from a file, and `install`.
package companion

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/mcpadapter/httpserve"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// Server is what is particular to one companion.
type Server struct {
	Name                 string // of the command and of the MCP server
	Short, Long, Example string // for --help
	Instructions         string // for the model

	// Flags declares the server's own flags, which `install` passes on. Optional.
	Flags func(*pflag.FlagSet)
	// Absolute has, for each flag that holds a path, the function that makes a
	// value absolute for `install`; usually filepath.Abs.
	Absolute map[string]func(string) (string, error)
	// Options are passed to toolkit.New after those from the flags.
	Options []toolkit.Option
	// Register adds the tools, once the flags are parsed. kit.Server() takes
	// prompts and resources. ctx lasts as long as the server.
	Register func(ctx context.Context, kit *toolkit.Kit) error
	// Ready answers /readyz over HTTP. Optional.
	Ready func(context.Context) error
}

// Main runs the server's command and exits.
func Main(s Server) { cli.Main(Command(s)) }

// Command returns the server's command. It speaks on the command's own input
// and output, so a test can run it on pipes.
func Command(s Server) *cobra.Command {
	var (
		kit     cli.KitFlags
		web     cli.HTTPFlags
		useHTTP bool
		tokens  string
	)
	shared := pflag.NewFlagSet(s.Name, pflag.ContinueOnError)
	if s.Flags != nil {
		s.Flags(shared)
	}
	kit.Add(shared)
	httpOnly := pflag.NewFlagSet(s.Name, pflag.ContinueOnError)
	httpOnly.StringVar(&tokens, "tokens", "", "`file` with a user and a bearer token on each line")
	web.Add(httpOnly)

	root := &cobra.Command{
		Use: s.Name, Short: s.Short, Long: s.Long, Example: s.Example, Version: cli.Version(),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			verify, err := verifier(useHTTP, tokens, httpOnly)
			if err != nil {
				return err
			}
			server, err := s.build(cmd, kit)
			if err != nil {
				return err
			}
			if !useHTTP {
				return toolkit.ServeStdio(cmd.Context(), server, cmd.InOrStdin(), cmd.OutOrStdout())
			}
			web.Options.Ready = s.Ready
			handler, err := httpserve.New(server, verify, web.Options)
			if err != nil {
				return err
			}
			return web.Serve(cmd.Context(), handler, cmd.ErrOrStderr())
		},
	}
	root.PersistentFlags().AddFlagSet(shared)
	root.Flags().BoolVar(&useHTTP, "http", false, "serve stateless HTTP at /mcp instead of stdio; needs --tokens")
	root.Flags().AddFlagSet(httpOnly)
	root.AddCommand(cli.InstallCommand(s.Name, func(*cobra.Command, []string) ([]string, error) {
		return s.arguments(shared)
	}))
	return root
}

// verifier checks that the HTTP flags go together. It returns nil for stdio.
func verifier(useHTTP bool, tokens string, httpOnly *pflag.FlagSet) (verify httpserve.Verifier, err error) {
	switch {
	case !useHTTP:
		httpOnly.VisitAll(func(f *pflag.Flag) {
			if f.Changed {
				err = fmt.Errorf("--%s needs --http", f.Name)
			}
		})
		return nil, err
	case tokens == "":
		return nil, errors.New("--http needs --tokens FILE, with a user, a space and a token on each line")
	}
	return httpserve.TokenFile(tokens)
}

func (s Server) build(cmd *cobra.Command, kit cli.KitFlags) (*mcp.Server, error) {
	options, err := kit.Options(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: s.Name, Version: cli.Version()}, &mcp.ServerOptions{
		Instructions: s.Instructions,
		Capabilities: &mcp.ServerCapabilities{}, // without the deprecated logging
	})
	return server, s.Register(cmd.Context(), toolkit.New(server, append(options, s.Options...)...))
}

// arguments spells out the flags that were given, and those that default to a path.
func (s Server) arguments(flags *pflag.FlagSet) (args []string, err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		absolute := s.Absolute[f.Name]
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if absolute != nil && value != "" {
				var failure error
				value, failure = absolute(value)
				err = errors.Join(err, failure)
			} else if !f.Changed {
				continue
			}
			if f.NoOptDefVal != "" {
				args = append(args, "--"+f.Name+"="+value)
			} else {
				args = append(args, "--"+f.Name, value)
			}
		}
	})
	return args, err
}
