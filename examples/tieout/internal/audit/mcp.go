package audit

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const asUsage = "act as `USER`, who is then the only requester; real exports give no evidence without it"

func mcpCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:     "mcp [DIR]",
		Short:   "Serve the folder to an AI agent over stdio, as mock-erp",
		Long:    "Serve the folder over MCP on stdin and stdout. An agent's host starts this; see tieout install.",
		Example: "  tieout mcp exports/2026-08 --as U701 --toolsets core,sampling,papers",
		Args:    cobra.MaximumNArgs(1),
	}
	user := command.Flags().String("as", "", asUsage)
	tools, folder := a.Tools(command), a.Folder(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			server, err := tools.Server(service, mcpadapter.WithUser(*user))
			if err != nil {
				return err
			}
			return toolkit.ServeStdio(command.Context(), server, a.In, a.Out)
		})
	}
	return command
}

func installCommand(a *app.App) *cobra.Command {
	var folder *app.Folder
	command := cli.InstallCommand(mcpadapter.ServerName, func(command *cobra.Command, rest []string) ([]string, error) {
		dir, _ := app.SplitDir(rest, 0)
		dir, err := folder.Dir(dir)
		args := append([]string{"mcp", dir}, folder.Arguments()...)
		command.Flags().Visit(func(flag *pflag.Flag) {
			switch flag.Name {
			case "as", "rate", "lang":
				args = append(args, "--"+flag.Name, flag.Value.String())
			case "toolsets":
				args = append(args, "--toolsets", strings.Trim(flag.Value.String(), "[]"))
			case "trace":
				args = append(args, "--trace="+flag.Value.String())
			}
		})
		return args, err
	})
	command.Use, command.Args = "install HOST [DIR]", cobra.MaximumNArgs(2)
	command.Example = "  tieout install claude-code exports/2026-08 --as U701"
	command.Flags().String("as", "", asUsage)
	a.Tools(command)
	folder = a.Folder(command)
	return command
}
