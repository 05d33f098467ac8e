// Package sample is the "tieout sample" commands: plan, draw, list and evaluate.
package sample

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	group := &cobra.Command{
		Use:   "sample",
		Short: "Plan, draw and evaluate audit samples",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name what to do: tieout sample plan, draw, list or evaluate")
		},
	}
	group.AddCommand(planCommand(a), drawCommand(a), listCommand(a), evaluateCommand(a))
	return []*cobra.Command{group}
}

// report prints a result as JSON, or as the sentence that says the same.
func report[T any](a *app.App, asJSON bool, result T, sentence string) error {
	if asJSON {
		return app.PrintJSON(a, result)
	}
	_, err := fmt.Fprintln(a.Out, sentence)
	return err
}

// require names the first of the flags that was not given.
func require(command *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if !command.Flags().Changed(name) {
			return fmt.Errorf("--%s is missing; for example:\n%s", name, command.Example)
		}
	}
	return nil
}

func modelFlags(command *cobra.Command, distribution *sampling.Distribution, confidence, tolerable *sampling.Rate, population *int) {
	flags := command.Flags()
	flags.StringVar((*string)(distribution), "distribution", "", "binomial, poisson or hypergeometric (default hypergeometric for a known population, else binomial)")
	flags.TextVar(confidence, "confidence", sampling.Percent(95), "the confidence `RATE`, as 0.95 or 95%")
	flags.TextVar(tolerable, "tolerable", sampling.Rate{}, "the deviation `RATE` at which the control cannot be relied on")
	flags.IntVar(population, "population", 0, "the `NUMBER` of items in the population")
}
