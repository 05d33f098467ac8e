package sample

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const via = "command"

// wholeDraw is a draw with its lists.
type wholeDraw struct {
	evidence.Draw
	Rows     []evidence.DrawnRow      `json:"rows"`
	Excluded []evidence.DrawExclusion `json:"excluded"`
}

func (d *wholeDraw) load(ctx context.Context, run *evidence.Run, id string) (err error) {
	if d.Draw, err = run.FindDraw(ctx, id); err != nil {
		return err
	}
	if d.Rows, err = run.DrawRows(ctx, d.Draw, controls.Window{}); err != nil {
		return err
	}
	d.Excluded, err = run.DrawExclusions(ctx, d.Draw, controls.Window{})
	return err
}

func drawCommand(a *app.App) *cobra.Command {
	var request evidence.DrawRequest
	command := &cobra.Command{
		Use:   "draw [DIR]",
		Short: "Select a sample of the valid changes, and store it in the ledger",
		Long: "Select a sample of the valid changes. The same seed gives the same sample in any row order.\n" +
			"Every draw is stored in the ledger and listed in the working paper, so fix the seed first.",
		Example: "  tieout sample draw DIR --size 25 --seed \"August close\"",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := command.Flags()
	flags.IntVar(&request.Size, "size", 0, "the `NUMBER` of changes or, for monetary-unit, of hits")
	flags.StringVar(&request.Seed, "seed", "", "any `TEXT`; it decides the selection")
	flags.StringVar((*string)(&request.Method), "method", "random", "random, systematic, stratified (by status) or monetary-unit (on the linked payments)")
	flags.StringVar(&request.Currency, "currency", "", "for monetary-unit, the `CODE` of the currency to draw in, if there are several")
	user := flags.String("as", "", "record `USER` as the one who drew")
	asJSON, folder := app.JSONFlag(command), a.Folder(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := require(command, "size", "seed"); err != nil {
			return err
		}
		ctx, caller := a.WithProgress(command.Context()), evidence.Caller{User: *user, Via: via}
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			drawn, err := service.Draw(ctx, caller, request)
			if err != nil {
				return err
			}
			var draw wholeDraw
			if err := service.Read(ctx, caller, func(run *evidence.Run) error { return draw.load(ctx, run, drawn.ID) }); err != nil {
				return err
			}
			return draw.print(a, *asJSON)
		})
	}
	return command
}

func listCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "list [DIR]",
		Short: "List every stored draw, or the rows of one",
		Args:  cobra.MaximumNArgs(1),
	}
	id := command.Flags().String("draw", "", "show the draw with this `ID` as it was stored")
	asJSON, folder := app.JSONFlag(command), a.Folder(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		return read(a, command, folder, args, func(run *evidence.Run) error {
			if command.Flags().Changed("draw") {
				var draw wholeDraw
				if err := draw.load(command.Context(), run, *id); err != nil {
					return err
				}
				return draw.print(a, *asJSON)
			}
			draws, err := run.Draws(command.Context())
			switch {
			case err != nil:
				return err
			case *asJSON:
				return app.PrintJSON(a, map[string][]evidence.Draw{"draws": draws})
			}
			return printDraws(a.Out, draws)
		})
	}
	return command
}

func read(a *app.App, command *cobra.Command, folder *app.Folder, args []string, use func(*evidence.Run) error) error {
	dir, _ := app.SplitDir(args, 0)
	return folder.Use(dir, func(service *evidence.Service) error {
		return service.Read(a.WithProgress(command.Context()), evidence.Caller{Via: via}, use)
	})
}
