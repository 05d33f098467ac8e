package sample

import (
	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func planCommand(a *app.App) *cobra.Command {
	var goal sampling.Goal
	command := &cobra.Command{
		Use:     "plan",
		Short:   "Say how many items to test",
		Example: "  tieout sample plan --confidence 0.95 --tolerable 0.05 --expected 0.01",
		Args:    cobra.NoArgs,
	}
	modelFlags(command, &goal.Distribution, &goal.Confidence, &goal.Tolerable, &goal.Population)
	command.Flags().TextVar(&goal.Expected, "expected", sampling.Rate{}, "the deviation `RATE` that the sample should have room for")
	asJSON := app.JSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if err := require(command, "tolerable"); err != nil {
			return err
		}
		size, err := sampling.Plan(goal)
		if err != nil {
			return err
		}
		goal.Distribution = size.Model
		return report(a, *asJSON, struct {
			sampling.Size
			sampling.Goal
		}{size, goal}, size.Explanation)
	}
	return command
}
