package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/evidence/report"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

type exportResult struct {
	File  string              `json:"file"`
	State evidence.PaperState `json:"state"`
	RunID string              `json:"test_run_id"`
	evidence.Head
}

func exportCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:   "export [DIR] --as USER --out FILE",
		Short: "Write the working paper as .xlsx, .html, .csv or .json",
		Long: "Export writes the whole review: the control, its inputs and coverage, every draw, every case,\n" +
			"the drafts, conclusions and sign-off, and the ledger's head. A paper that is not signed off says\n" +
			"so on every page. FILE is replaced whole or not at all, and only you can read it.",
		Example: "  tieout export exports/2026-08 --as U701 --out 2026-08.xlsx --lang ko",
	}, "who must hold audit:read")
	x.withLanguage()
	out := x.Flags().String("out", "", "write to `FILE`, in the format of its extension (required)")
	full := x.Flags().Bool("full-accounts", false, "show account numbers in full; needs audit:review, and is logged")
	x.RunE = func(*cobra.Command, []string) error {
		if *out == "" {
			return errors.New("--out is missing: name a file that ends in .xlsx, .html, .csv or .json")
		}
		format, err := report.FormatOf(*out)
		if err != nil {
			return err
		}
		if err := checkTarget(*out, format); err != nil {
			return err
		}
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			var result exportResult
			var progress evidence.ReviewProgress
			if err := replaceFile(*out, func(w io.Writer) error {
				return service.Export(ctx, caller, evidence.ExportRequest{Name: filepath.Base(*out), FullAccounts: *full}, func(paper *evidence.WorkingPaper) error {
					result, progress = exportResult{*out, paper.State, paper.RunID, paper.Head}, paper.Review
					return report.Write(ctx, w, format, paper)
				})
			}); err != nil {
				return err
			}
			if x.asJSON {
				return app.PrintJSON(a, result)
			}
			x.line("Wrote %s\n%s\nLedger head: %s", *out, describe(progress), result.Hash)
			return nil
		})
	}
	return x.Command
}

// checkTarget refuses to replace an export, of this period or of another. The
// settings can give an export any name and place, so no spreadsheet is replaced
// unless it is an earlier working paper.
func checkTarget(name string, format report.Format) error {
	spreadsheet := format == report.CSV || format == report.XLSX
	base := filepath.Base(name)
	if spreadsheet && controls.Columns(strings.ToLower(strings.TrimSuffix(base, filepath.Ext(base)))) != nil {
		return fmt.Errorf("%s is the name of an export: give --out another name", base)
	}
	target, err := os.Stat(name)
	switch {
	case err != nil: // it is new, or writing will say what is wrong
	case !target.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: give --out another name", name)
	case spreadsheet && target.Size() > 0:
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		if !report.IsSpreadsheet(file, target.Size()) {
			return fmt.Errorf("%s is not a working paper and may be an export, so it is not replaced: give --out another name", name)
		}
	}
	return nil
}

// replaceFile writes a file that only the user can read, whole or not at all.
func replaceFile(name string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".tieout-*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(name), errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
