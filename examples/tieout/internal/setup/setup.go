// Package setup is the init command, which gets a folder of a company's own
// exports ready to test.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/store/folder"
)

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	var r request
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented tieout.toml for the files in a folder",
		Long: "init reads the exports in DIR and writes a commented tieout.toml for them. It shows which\n" +
			"files and columns it matched and which it could not, which rules the folder cannot support,\n" +
			"and how to waive those. It changes no export, and keeps settings that are already there.",
		Example: "  tieout init exports/2026-08\n" +
			"  tieout init exports/2026-08 --encoding cp949\n" +
			"  tieout init exports/2026-08 --check    # after editing tieout.toml",
		Args: cobra.MaximumNArgs(1),
	}
	where := a.Folder(command)
	flags := command.Flags()
	flags.BoolVar(&r.check, "check", false, "write nothing: only show how the folder is read with its present settings")
	flags.BoolVar(&r.force, "force", false, "replace settings that are already there")
	flags.BoolVar(&r.json, "json", false, "print one JSON object")
	flags.Lookup("settings").Usage = "write the settings to `FILE` instead of DIR/tieout.toml"
	for _, name := range []string{"state", "ledger", "source"} {
		flags.Lookup(name).Hidden = true
	}
	command.MarkFlagsMutuallyExclusive("check", "force")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if where.Source != "" {
			return errors.New("init describes a folder of files, and cannot use --source")
		}
		dir, _ := app.SplitDir(args, 0)
		if dir == "" && r.force {
			return errors.New("--force needs a DIR")
		}
		r.check = r.check || dir == "" // the demo folder has its settings
		if r.dir, err = where.Dir(dir); err != nil {
			return err
		}
		r.shownDir, r.options = cmp.Or(dir, r.dir), folder.Options{Settings: where.Settings, Encoding: where.Encoding}
		return r.run(command.Context(), a)
	}
	return []*cobra.Command{command}
}

type request struct {
	dir, shownDir      string
	options            folder.Options
	check, force, json bool
}

func (r request) run(ctx context.Context, a *app.App) error {
	path, inspect := cmp.Or(r.options.Settings, filepath.Join(r.shownDir, folder.SettingsFile)), folder.Inspect
	if !r.check {
		if _, err := os.Lstat(path); err == nil && !r.force {
			return fmt.Errorf("%s is already there, and was left as it is: use --check to see how the folder is read with it, or --force to replace it", path)
		}
		inspect = folder.InspectAnew
	}
	found, err := inspect(ctx, r.dir, r.options)
	if err != nil {
		return err
	}
	if len(found.Unused) == 0 && !hasFiles(found) {
		return fmt.Errorf("%s holds no .csv, .tsv, .txt or .xlsx file: put the exports there first", r.shownDir)
	}
	result, err := summarize(ctx, found, r.check)
	if err != nil {
		return err
	}
	if !r.check {
		if err := writeFile(path, r.force, template(found, result, r.options.Encoding)); err != nil {
			return err
		}
		result.Written = path
	}
	if r.json {
		err = app.PrintJSON(a, result)
	} else {
		_, err = io.WriteString(a.Out, result.text(r))
	}
	if err == nil && r.check && !result.Ready {
		return errors.New("the folder cannot be read as it is")
	}
	return err
}

func hasFiles(found *folder.Inspection) bool {
	for _, table := range found.Tables {
		if table.File != "" || table.Err != nil {
			return true
		}
	}
	return false
}

func writeFile(path string, replace bool, text string) error {
	mode := os.O_EXCL
	if replace {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return fmt.Errorf("cannot write the settings: %w; --settings FILE puts them elsewhere", err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
