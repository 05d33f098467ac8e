package paper

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func reviewCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:   "review [DIR] CHANGE_ID --as USER --conclusion C --comment TEXT",
		Short: "Record your conclusion on a case",
		Long: "Review adds a conclusion to a case's history, bound to its evidence and draft as they are now;\n" +
			"\"tieout paper show\" prints them. Nobody concludes on a change that they requested, keyed or\n" +
			"approved. The rows that have no id are the case \"" + evidence.BlankChangeID + "\".",
		Example: `  tieout review exports/2026-08 CHG-2608-023 --as U701 --conclusion exception --comment "Keyed with no approval."`,
	}, reviewer, "CHANGE_ID")
	var request evidence.ConclusionRequest
	conclusion := x.Flags().String("conclusion", "", "`C` is no_exception, follow_up or exception (required)")
	x.Flags().StringVar(&request.Comment, "comment", "", "your reasons, as `TEXT` (required)")
	x.Flags().Uint64Var(&request.Supersede, "supersede", 0, "take the place of another reviewer's conclusion, ledger `ENTRY`, which stays in the history")
	x.RunE = func(*cobra.Command, []string) error {
		request.ChangeID = x.operands[0]
		request.Conclusion = evidence.Judgement(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(*conclusion))))
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			c, err := service.Conclude(ctx, caller, request)
			switch other, stands := errors.AsType[*evidence.SupersedeError](err); {
			case stands:
				return fmt.Errorf("%w\nNothing was recorded. To take the place of that conclusion, add --supersede %d", err, other.Standing.Entry)
			case err != nil:
				return err
			case x.asJSON:
				return app.PrintJSON(a, c)
			case c.Repeat:
				x.line("%s: %s was already recorded, by %s", c.ChangeID, c.Conclusion, stamp(c.Stamp))
			default:
				x.line("%s: %s, by %s", c.ChangeID, c.Conclusion, stamp(c.Stamp))
			}
			return nil
		})
	}
	return x.Command
}

func signOffCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:   "signoff [DIR] --as USER [--comment TEXT]",
		Short: "Sign off the review as the second person, and lock the period",
		Long: "Signoff locks the period for good: afterwards only addenda can be added. Every review and error\n" +
			"case needs a conclusion first, and none may be stale (see \"tieout paper status\"). The signer made\n" +
			"none of the conclusions that stand, and took no part in the changes that they are on.",
		Example: `  tieout signoff exports/2026-08 --as U702 --comment "Reviewed; follow-ups are with Treasury."`,
	}, reviewer)
	var request evidence.SignOffRequest
	x.Flags().StringVar(&request.Comment, "comment", "", "`TEXT` for the paper; required if follow-ups or unlogged changes are left open")
	x.RunE = func(*cobra.Command, []string) error {
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			signed, err := service.SignOff(ctx, caller, request)
			if err != nil {
				return err
			}
			if x.asJSON {
				return app.PrintJSON(a, signed)
			}
			x.line("Signed off by %s. The period is locked.", stamp(signed.Stamp))
			return nil
		})
	}
	return x.Command
}

func addendumCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:     "addendum [DIR] --as USER --comment TEXT [--change CHANGE_ID]",
		Short:   "Add a dated note to a period that is signed off",
		Example: `  tieout addendum exports/2026-08 --as U701 --change CHG-2608-023 --comment "The bank returned the payment."`,
	}, reviewer)
	text := x.Flags().String("comment", "", "the note, as `TEXT` (required)")
	changeID := x.Flags().String("change", "", "the `CHANGE_ID` that the note is about (default the whole period)")
	x.RunE = func(*cobra.Command, []string) error {
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			addendum, err := service.AddAddendum(ctx, caller, *changeID, *text)
			if err != nil {
				return err
			}
			if x.asJSON {
				return app.PrintJSON(a, addendum)
			}
			x.line("Addendum by %s", stamp(addendum.Stamp))
			return nil
		})
	}
	return x.Command
}
