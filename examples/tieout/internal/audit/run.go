package audit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func runCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "run [DIR]",
		Short: "Test every change, and print the exceptions",
		Long: "Test every change in the folder. The report gives any unlogged changes, the summary, what\n" +
			"could not be tested, and each exception with its reason and source line. --json gives every row.",
		Example: "  tieout run exports/2026-08\n  tieout run exports/2026-08 --json --fail-on review",
		Args:    cobra.MaximumNArgs(1),
	}
	caller := evidence.Caller{Via: "command"}
	failOn := command.Flags().String("fail-on", "", "exit with status 1 at this `LEVEL`: error (an input error or an unlogged change) or review (those, or a review case)")
	app.LanguageFlag(command, &caller.Language)
	asJSON, folder := app.JSONFlag(command), a.Folder(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		if !slices.Contains([]string{"", "review", "error"}, *failOn) {
			return fmt.Errorf("--fail-on is %q: give review or error", *failOn)
		}
		ctx := a.WithProgress(command.Context())
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			return service.Read(ctx, caller, func(run *evidence.Run) error {
				r := report{run, bufio.NewWriterSize(a.Out, 1<<16), caller.Language}
				write := r.writeText
				if *asJSON {
					write = r.writeJSON
				}
				if err := write(ctx); errors.Is(err, controls.ErrChanged) {
					// Starting again would print a second report after part of the first.
					return fmt.Errorf("the report is incomplete: %s; run it again", err.Error())
				} else if err != nil {
					return err
				}
				return cmp.Or(r.out.Flush(), check(run, *failOn))
			})
		})
	}
	return command
}

func check(run *evidence.Run, level string) error {
	s := run.Summary
	if level == "" || s.Error+run.UnloggedCount == 0 && (level == "error" || s.Review == 0) {
		return nil
	}
	return cli.CheckFailed{Reason: fmt.Sprintf("--fail-on %s: review %d, error %d, unlogged changes %d", level, s.Review, s.Error, run.UnloggedCount)}
}

// report writes one run. Its lists are streamed, as they can be millions long.
type report struct {
	*evidence.Run
	out      *bufio.Writer
	language controls.Language
}

func (r report) eachRow(ctx context.Context, filter controls.Filter, visit func(controls.Row) error) error {
	rows, err := r.Select(ctx, filter)
	if err != nil {
		return err
	}
	return r.EachRow(ctx, rows, visit)
}
