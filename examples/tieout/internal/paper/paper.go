// Package paper holds the commands that take a period from drafts to a signed
// working paper: paper, review, signoff, addendum and export.
package paper

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	paper := &cobra.Command{
		Use: "paper", Short: "Import an agent's drafts, and see how far the review has come", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name one of import, show and status; see tieout paper --help")
		},
	}
	paper.AddCommand(importCommand(a), showCommand(a), statusCommand(a))
	return []*cobra.Command{paper, reviewCommand(a), signOffCommand(a), addendumCommand(a), exportCommand(a)}
}

// action is a command's flags and, once it runs, what it works on.
type action struct {
	*app.App
	*cobra.Command
	folder   *app.Folder
	user     string
	language controls.Language
	asJSON   bool

	dir      string
	operands []string
}

// newAction makes a command that takes an optional DIR and then the named
// operands. If who is not blank, it needs --as.
func newAction(a *app.App, command *cobra.Command, who string, operands ...string) *action {
	x := &action{App: a, Command: command, folder: a.Folder(command)}
	x.Flags().BoolVar(&x.asJSON, "json", false, "print one JSON object")
	if who != "" {
		x.Flags().StringVar(&x.user, "as", "", "act as `USER`, "+who+" (required)")
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(operands) || len(args) > len(operands)+1:
			return fmt.Errorf("usage: %s", command.UseLine())
		case len(args) == 1 && len(operands) == 1 && app.IsFolder(args[0]):
			return fmt.Errorf("%s comes after DIR: the usage is %s", operands[0], command.UseLine())
		case who != "" && strings.TrimSpace(x.user) == "":
			return fmt.Errorf("--as is missing: name the user, %s", who)
		}
		x.dir, x.operands = app.SplitDir(args, len(operands))
		return nil
	}
	return x
}

const reviewer = "who must hold audit:review"

func (x *action) withLanguage() {
	app.LanguageFlag(x.Command, &x.language)
}

// use calls run with the service and the caller that the flags name.
func (x *action) use(run func(context.Context, *evidence.Service, evidence.Caller) error) error {
	caller := evidence.Caller{User: x.user, Via: "command", Language: x.language}
	return x.folder.Use(x.dir, func(service *evidence.Service) error { return run(x.WithProgress(x.Context()), service, caller) })
}

// line prints a line in which no user's text can steer the terminal.
func (x *action) line(format string, values ...any) {
	fmt.Fprintln(x.Out, cli.Plain(fmt.Sprintf(format, values...)))
}

func stamp(s evidence.Stamp) string {
	return fmt.Sprintf("%s at %s, ledger entry %d", s.By, s.At.Format(time.RFC3339), s.Entry)
}
