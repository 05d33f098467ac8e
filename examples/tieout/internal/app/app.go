// Package app is what the tieout commands share: streams, the folder flags,
// progress, and exit statuses.
package app

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
)

// App is one run of the command.
type App struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run executes one command line and returns its exit status.
func (a *App) Run(ctx context.Context, args []string, groups ...func(*App) []*cobra.Command) int {
	root := &cobra.Command{
		Use:   "tieout",
		Short: "Test every change to a vendor's bank account",
		Long: "tieout proves that every change to a vendor's bank account was approved in time, by an\n" +
			"independent person, for the account that ended up in the ERP.\n\n" +
			"DIR is a folder of exports. With no DIR, a command uses a demo folder in your cache.\n" +
			"Exit status: 0 done, 1 a check failed, 2 bad usage or unreadable input.",
		Version:           cli.Version(),
		PersistentPreRunE: refuseBlankArguments,
	}
	for _, group := range groups {
		root.AddCommand(group(a)...)
	}
	root.SetArgs(append([]string{}, args...))
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	return cli.Run(ctx, root)
}

// refuseBlankArguments keeps an unset shell variable from passing for "no DIR",
// which would test the demo in place of the exports.
func refuseBlankArguments(command *cobra.Command, args []string) error {
	if slices.Contains(args, "") && command.Name() != cobra.ShellCompRequestCmd {
		return fmt.Errorf("an argument is blank: the usage is %s", command.UseLine())
	}
	return nil
}

// WithProgress reports long loads on stderr, a line for each fifth.
func (a *App) WithProgress(ctx context.Context) context.Context {
	shown := int64(-1)
	return evidence.WithProgress(ctx, func(done, total int64) {
		if fifth := 5 * done / total; fifth != shown {
			shown = fifth
			fmt.Fprintf(a.Err, "Reading the exports: %d%%\n", 100*done/total)
		}
	})
}

// JSONFlag adds --json to a command.
func JSONFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print one JSON object")
}

// PrintJSON writes the one object that --json promises.
func PrintJSON[T any](a *App, value T) error {
	encoder := json.NewEncoder(a.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
