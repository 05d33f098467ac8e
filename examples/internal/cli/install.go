package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/mcpadapter/toolkit/install"
)

// InstallCommand returns the subcommand `install HOST`, which adds this program
// to a host under name. serverArgs gets the arguments after HOST and returns
// those that start the stdio server, with absolute paths. A program that takes
// such arguments replaces Use and Args.
func InstallCommand(name string, serverArgs func(cmd *cobra.Command, rest []string) ([]string, error)) *cobra.Command {
	var server install.Server
	var options install.Options
	cmd := &cobra.Command{
		Use:   "install HOST",
		Short: "Add this server to claude-code, claude-desktop, cursor or vscode",
		Long: `Checks that the server starts, then adds it to the host's configuration with
absolute paths. Other entries and comments are kept, and so is a backup.

  claude-code      .mcp.json in the project
  cursor           .cursor/mcp.json in the project
  vscode           .vscode/mcp.json in the project
  claude-desktop   claude_desktop_config.json of the current user`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 {
				return errors.New("name a host: claude-code, claude-desktop, cursor or vscode")
			}
			host := install.Host(strings.ToLower(args[0]))
			if _, err := host.ConfigFile(options.Project); err != nil {
				return err
			}
			if server.Args, err = serverArgs(cmd, args[1:]); err != nil {
				return err
			}
			if server.Command == "" {
				if server.Command, err = lastingExecutable(options.DryRun); err != nil {
					return err
				}
			}
			result, err := install.Install(cmd.Context(), host, server, options)
			if err == nil {
				reportInstall(cmd, server.Name, host, result, options.DryRun)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&server.Name, "name", name, "the entry's `name` in the host")
	flags.StringVar(&server.Command, "command", "", "the `program` that the host starts (default: this one)")
	flags.StringVar(&options.Project, "project", ".", "the project's `folder`")
	flags.StringVar(&options.File, "config", "", "a configuration `file` to use instead of the host's usual one")
	flags.BoolVar(&options.DryRun, "print", false, "print the entry and change nothing")
	flags.BoolVar(&options.SkipCheck, "no-check", false, "do not start the server first")
	return cmd
}

// goRunPath matches where `go run` keeps a program: a temporary folder or the build cache.
var goRunPath = regexp.MustCompile(`/go-build\d+/b\d+/exe/|/[0-9a-f]{2}/[0-9a-f]{64}-d/`)

func lastingExecutable(printOnly bool) (string, error) {
	path, err := os.Executable()
	if err == nil && !printOnly && goRunPath.MatchString(filepath.ToSlash(path)) {
		return "", errors.New("`go run` deletes this program later, so a host could not start it: `go install` it and run that, or give --command")
	}
	return path, err
}

func reportInstall(cmd *cobra.Command, name string, host install.Host, result install.Result, printOnly bool) {
	out := cmd.OutOrStdout()
	if printOnly {
		fmt.Fprintf(cmd.ErrOrStderr(), "This would be merged into %s:\n", result.File)
		fmt.Fprintf(out, "%s", result.Entry)
		return
	}
	if len(result.Tools) > 0 {
		fmt.Fprintf(out, "The server starts and offers %s.\n", strings.Join(result.Tools, ", "))
	}
	if !result.Changed {
		fmt.Fprintf(out, "%s is already in %s.\n", name, result.File)
		return
	}
	fmt.Fprintf(out, "Added %s to %s. Restart %s to use it.\n", name, result.File, host)
	if result.Backup != "" {
		fmt.Fprintf(out, "The old file is kept as %s.\n", result.Backup)
	}
}
