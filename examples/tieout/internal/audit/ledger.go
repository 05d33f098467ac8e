package audit

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func verifyCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Check the ledger's hash chain, and print its head",
		Long: "Check every entry of the ledger. A chain cannot show a lost tail or a full rewrite, so keep\n" +
			"the head elsewhere (every working paper has one) and pass it later as --head.",
		Args: cobra.MaximumNArgs(1),
	}
	kept := command.Flags().StringArray("head", nil, "also check that the ledger contains this `HASH` (repeatable)")
	asJSON, folder := app.JSONFlag(command), a.Folder(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if slices.Contains(*kept, "") {
			return errors.New("--head is blank: give a head that verify or a working paper printed")
		}
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			head, err := service.Verify(command.Context(), *kept...)
			result := struct {
				Intact bool `json:"intact"`
				evidence.Head
				Problem string `json:"problem,omitempty"`
			}{Intact: err == nil, Head: head}
			if errors.Is(err, evidence.ErrDamaged) {
				result.Problem, err = err.Error(), cli.CheckFailed{Reason: err.Error()}
			} else if err != nil {
				return err
			}
			switch {
			case *asJSON:
				return cmp.Or(app.PrintJSON(a, result), err)
			case err == nil && head.Seq == 0:
				_, err = fmt.Fprintln(a.Out, "The ledger has no entries yet.")
			case err == nil:
				_, err = fmt.Fprintf(a.Out, "The ledger is intact.\nEntries: %d\nHead: %s\n", head.Seq, head.Hash)
			}
			return err
		})
	}
	return command
}

func logCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "log [DIR]",
		Short: "List the ledger: who read, drew, drafted and concluded what, and who was refused",
		Args:  cobra.MaximumNArgs(1),
	}
	last := command.Flags().Uint64("last", 0, "list only the last `N` entries")
	asJSON, folder := app.JSONFlag(command), a.Folder(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			head, err := service.Head(command.Context())
			if err != nil {
				return err
			}
			after, out := head.Seq-min(cmp.Or(*last, head.Seq), head.Seq), bufio.NewWriter(a.Out)
			each := func(visit func(evidence.LogLine) error) error { return service.Log(command.Context(), after, visit) }
			if *asJSON {
				out.WriteString("{")
				err = writeList(out, "entries", each)
				out.WriteString("\n}\n")
			} else {
				err = each(func(line evidence.LogLine) error { return printLine(out, "%s", describeEntry(line)) })
			}
			return cmp.Or(err, out.Flush())
		})
	}
	return command
}

func describeEntry(line evidence.LogLine) string {
	text := fmt.Sprintf("%6d  %s  %-14s %-8s %s", line.Seq, line.At.Format(time.RFC3339), line.Kind, cmp.Or(line.Actor, "-"),
		strings.TrimSpace(line.Action+" "+line.Subject))
	for _, note := range []struct {
		applies bool
		text    string
	}{{line.Via != "", "by " + line.Via}, {line.SelfDeclared, "self-declared"}, {line.FullAccounts, "full account numbers"}, {line.Reason != "", line.Reason}} {
		if note.applies {
			text += "; " + note.text
		}
	}
	return text
}
