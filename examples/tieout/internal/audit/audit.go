// Package audit holds the commands of the main job: demo, run, mcp, install,
// verify and log.
package audit

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/tieout/internal/app"
	"github.com/tieout/tieout/store/demo"
)

// Commands returns this package's commands.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{demoCommand(a), runCommand(a), mcpCommand(a), installCommand(a), verifyCommand(a), logCommand(a)}
}

func demoCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Write the training folder: one month of an invented Korean company",
		Long: "Write the training folder into DIR, which must be new or empty. Edit its files and run\n" +
			"again to see the answers change. U701 and U702 may review, U703 may read, and U601 may not.",
		Args: cobra.MaximumNArgs(1),
	}
	asJSON := app.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		dir, _ := app.SplitDir(args, 0)
		if dir == "" {
			dir, err = a.Folder(&cobra.Command{}).Dir("")
		} else {
			err = demo.Write(dir)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return app.PrintJSON(a, map[string]string{"dir": dir})
		}
		_, err = fmt.Fprintf(a.Out, "The training folder is %s. Next:\n  tieout run %[2]q\n  tieout web %[2]q --as U701\n", dir, dir)
		return err
	}
	return command
}
