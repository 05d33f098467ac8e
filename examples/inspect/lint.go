package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type lintReport struct {
	Tools    int               `json:"tools"`
	Errors   int               `json:"errors"`
	Warnings int               `json:"warnings"`
	Findings []toolkit.Finding `json:"findings"`
}

func lintCommand() *cobra.Command {
	var d dialer
	var strict bool
	cmd := &cobra.Command{
		Use:   "lint (URL | -- COMMAND...)",
		Short: "Check tool definitions for what breaks real hosts",
		Long: `Exits 1 on an error: a missing, illegal or repeated name, a missing description,
a root that is not an object or is a combinator, "required" naming no property,
a boolean schema, an array without "items", or a tool that clients drop. Warns on
a list of types, an input without "properties", and stray text on stdout.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			return d.with(cmd, server, func(_ context.Context, conn connection) error {
				report, out := lint(conn), cmd.OutOrStdout()
				if d.json {
					if err := printJSON(out, report); err != nil {
						return err
					}
				} else {
					for _, finding := range report.Findings {
						fmt.Fprintln(out, plain.Line(finding.String(), 1000))
					}
					fmt.Fprintf(out, "%s, %s, %s\n", plain.Count(report.Tools, "tool"), plain.Count(report.Errors, "error"), plain.Count(report.Warnings, "warning"))
				}
				if report.Errors > 0 || strict && report.Warnings > 0 {
					return cli.CheckFailed{}
				}
				return nil
			})
		},
	}
	d.addFlags(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	return cmd
}

func lint(conn connection) lintReport {
	report := lintReport{Tools: len(conn.tools) + len(conn.dropped.findings), Findings: []toolkit.Finding{}}
	report.Findings = append(append(report.Findings, conn.dropped.findings...), toolkit.Lint(conn.tools...)...)
	if lines := conn.stray.Load(); lines > 0 {
		report.Findings = append(report.Findings, toolkit.Finding{
			Severity: toolkit.SeverityWarning, Tool: "*", Rule: "stray-output", Path: "stdout",
			Message: plain.Count(int(lines), "line") + " of stray text; log to stderr",
		})
	}
	for _, finding := range report.Findings {
		if finding.Severity == toolkit.SeverityError {
			report.Errors++
		} else {
			report.Warnings++
		}
	}
	return report
}
