package sample

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func evaluateCommand(a *app.App) *cobra.Command {
	var finding sampling.Finding
	var stored evidence.DrawFinding
	command := &cobra.Command{
		Use:   "evaluate [DIR]",
		Short: "Say what a sample shows about its population",
		Example: "  tieout sample evaluate --size 93 --deviations 1 --tolerable 0.05\n" +
			"  tieout sample evaluate DIR --draw DRAW_ID --tolerable 0.05",
		Args: cobra.MaximumNArgs(1),
	}
	modelFlags(command, &finding.Distribution, &finding.Confidence, &finding.Tolerable, &finding.Population)
	flags := command.Flags()
	flags.IntVar(&finding.Size, "size", 0, "the `NUMBER` of items tested")
	flags.IntVar(&finding.Deviations, "deviations", 0, "the `NUMBER` of them that deviate")
	flags.StringVar((*string)(&finding.Method), "method", "", "how they were selected: random (default), systematic or monetary-unit; targeted is refused")
	flags.StringVar(&stored.DrawID, "draw", "", "evaluate the stored draw with this `ID`")
	flags.StringSliceVar(&stored.Deviating, "deviating", nil, "with --draw, the `CHANGE_IDS` that deviate, or \"\" for none (default those with the status review)")
	asJSON, folder := app.JSONFlag(command), a.Folder(command)

	command.RunE = func(_ *cobra.Command, args []string) error {
		if !flags.Changed("draw") {
			if len(args) > 0 || flags.Changed("deviating") {
				return errors.New("DIR and --deviating are for a stored draw: add --draw ID, which tieout sample list shows")
			}
			return evaluateCounts(a, command, finding, *asJSON)
		}
		if slices.ContainsFunc([]string{"size", "deviations", "population", "method"}, flags.Changed) {
			return errors.New("a stored draw has its own size, population and method: with --draw, give only the changes that deviate, by --deviating")
		}
		if finding.Confidence.IsZero() {
			return errors.New("the confidence must be above 0, such as 0.95")
		}
		stored.Distribution, stored.Confidence, stored.Tolerable = finding.Distribution, finding.Confidence, finding.Tolerable
		stored.Deviating = slices.DeleteFunc(stored.Deviating, func(id string) bool { return strings.TrimSpace(id) == "" })
		var result evidence.DrawEvaluation
		if err := read(a, command, folder, args, func(run *evidence.Run) (err error) {
			result, err = run.EvaluateDraw(command.Context(), stored)
			return err
		}); err != nil {
			return err
		}
		return report(a, *asJSON, result, result.Conclusion)
	}
	return command
}

func evaluateCounts(a *app.App, command *cobra.Command, finding sampling.Finding, asJSON bool) error {
	if err := require(command, "size", "deviations"); err != nil {
		return err
	}
	result, err := sampling.Evaluate(finding)
	if err != nil {
		return err
	}
	return report(a, asJSON, struct {
		sampling.Evaluation
		Confidence sampling.Rate `json:"confidence"`
		Size       int           `json:"sample_size"`
		Deviations int           `json:"deviations"`
	}{result, finding.Confidence, finding.Size, finding.Deviations}, result.Conclusion)
}
