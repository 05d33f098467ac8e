package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/compare"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/internal/companion/modelapi"
)

const keyVariable = "INSPECT_API_KEY"

//go:embed cases/mock-erp.json
var mockERPCases []byte

type compareFlags struct {
	dialer
	plan            compare.Plan
	endpoint, cases string
	prices          []string
	temperature     float64
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare --endpoint URL --model NAME... --cases FILE (URL | -- COMMAND...)",
		Short: "Score how well models choose and fill in a server's tools",
		Long: `Gives the server's tools and instructions, and each case's prompt, to each model
through an OpenAI-compatible endpoint, and scores the calls that come back. No
tool is executed. $INSPECT_API_KEY, if set, is sent to the endpoint.

Requests that fail are counted apart and lower no score. The exit status is 1 if
a model gave no answer at all.`,
		Example: `  inspect compare --endpoint http://127.0.0.1:11434/v1 --model small --model large \
    --price large=2.5,10 --cases mock-erp -- tieout mcp`,
		RunE: f.run,
	}
	f.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.endpoint, "endpoint", "", "base `URL` of an OpenAI-compatible API, usually ending in /v1")
	flags.StringSliceVar(&f.plan.Models, "model", nil, "`name` of a model (repeatable)")
	flags.StringVar(&f.cases, "cases", "", "JSON `file` of cases, or mock-erp for the built-in ones")
	flags.StringArrayVar(&f.prices, "price", nil, "`MODEL=IN,OUT`: your prices for a million tokens (repeatable)")
	flags.IntVar(&f.plan.Repeats, "repeats", 3, "how often to ask each model each case")
	flags.IntVar(&f.plan.Parallel, "parallel", 1, "requests at once")
	flags.Float64Var(&f.temperature, "temperature", 0, "sampling temperature (default: the endpoint's)")
	flags.DurationVar(&f.plan.Endpoint.Timeout, "model-timeout", 2*time.Minute, "how long to wait for each answer")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	server, err := onlyTarget(cmd, args)
	if err != nil {
		return err
	}
	if err := f.complete(); err != nil {
		return err
	}
	if cmd.Flags().Changed("temperature") {
		f.plan.Endpoint.Temperature = &f.temperature
	}
	// The session is closed before any model answers, so no tool can be run.
	err = f.with(cmd, server, func(_ context.Context, conn connection) error {
		f.plan.Tools, f.plan.Instructions = conn.tools, conn.InitializeResult().Instructions
		return nil
	})
	if err != nil {
		return err
	}
	report, err := compare.Run(cmd.Context(), f.plan, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		err = report.WriteText(cmd.OutOrStdout())
	}
	if err == nil && (report.Interrupted || slices.ContainsFunc(report.Models, func(m compare.Score) bool { return m.Answers == 0 })) {
		return cli.CheckFailed{}
	}
	return err
}

// complete checks the flags and puts them into the plan.
func (f *compareFlags) complete() error {
	var err error
	f.plan.Endpoint.API, err = modelapi.New(f.endpoint, "/chat/completions", keyVariable)
	_ = os.Unsetenv(keyVariable) // or the server's command would inherit it
	switch {
	case err != nil:
		return fmt.Errorf("--endpoint: %w", err)
	case len(f.plan.Models) == 0:
		return errors.New("give --model at least once")
	case f.cases == "":
		return errors.New("give --cases: a file, or mock-erp for the built-in ones")
	case f.plan.Repeats < 1 || f.plan.Repeats > 1000 || f.plan.Parallel < 1:
		return errors.New("--repeats must be from 1 to 1000, and --parallel at least 1")
	}
	f.plan.Prices = map[string]compare.Price{}
	for _, text := range f.prices {
		model, price, err := compare.ParsePrice(text)
		if err != nil {
			return err
		}
		if !slices.Contains(f.plan.Models, model) {
			return fmt.Errorf("--price names %q, which is no --model", model)
		}
		f.plan.Prices[model] = price
	}

	content := mockERPCases
	if f.cases != "mock-erp" {
		if content, err = os.ReadFile(f.cases); err != nil {
			return err
		}
	}
	if f.plan.Suite, err = compare.ParseSuite(content); err != nil {
		return fmt.Errorf("%s: %w", f.cases, err)
	}
	return nil
}
