package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	x.RunE = func(*cobra.Command, []string) (err error) {
		if *out == "" {
			return errors.New("--out is missing: name a file that ends in .xlsx, .html, .csv or .json")
		}
		format, err := report.FormatOf(*out)
		if err != nil {
			return err
		}
		if x.dir, err = x.folder.Dir(x.dir); err != nil {
			return err
		}
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			if err := service.Read(ctx, caller, func(run *evidence.Run) error { return x.checkTarget(*out, format, run.Sources()) }); err != nil {
				return err
			}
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

// checkTarget refuses a name under which the paper would replace an export, of
// this period or of another, or would later be read as one.
func (x *action) checkTarget(name string, format report.Format, sources []controls.TableInfo) error {
	base := strings.ToLower(filepath.Base(name))
	if table := controls.Columns(strings.TrimSuffix(base, filepath.Ext(base))); table != nil && (format == report.CSV || format == report.XLSX) {
		return fmt.Errorf("%s is the name of an export: give the working paper another", filepath.Base(name))
	}
	target, err := os.Stat(name)
	if err != nil {
		return nil // writing will say what is wrong, unless it is only a new file
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: give --out another name", name)
	}
	inputs := []string{x.folder.Settings}
	for _, source := range sources {
		inputs = append(inputs, filepath.Join(x.dir, source.File))
	}
	if slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	}) {
		return fmt.Errorf("%s is one of the inputs, which are never overwritten: give --out another name", name)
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
