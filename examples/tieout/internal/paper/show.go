package paper

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

func statusCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{Use: "status [DIR]", Short: "Say what is concluded, and what is left before sign-off"}, "")
	x.RunE = func(*cobra.Command, []string) error {
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			var p evidence.ReviewProgress
			if err := service.Read(ctx, caller, func(run *evidence.Run) (err error) {
				p, err = run.ReviewProgress(ctx)
				return err
			}); err != nil {
				return err
			}
			if x.asJSON {
				return app.PrintJSON(a, struct {
					State evidence.PaperState `json:"state"`
					evidence.ReviewProgress
				}{p.State(), p})
			}
			x.line("%s", describe(p))
			x.line("Concluded: %d of the %d cases that need it. Drafted: %d. Stale: %d.", p.Concluded, p.Required, p.Drafted, p.Stale)
			x.line("No exception: %d. Follow-up: %d. Exception: %d.", p.NoException, p.FollowUp, p.Exception)
			if p.Removed > 0 {
				x.line("Concluded, and no longer in the exports: %d.", p.Removed)
			}
			if p.SignOff != nil {
				x.showAddenda(p.SignOff.Addenda)
			} else if len(p.Next) > 0 {
				x.line("Next: %s", strings.Join(p.Next, ", "))
			}
			return nil
		})
	}
	return x.Command
}

func describe(p evidence.ReviewProgress) string {
	switch p.State() {
	case evidence.SignedOff:
		return "Signed off by " + stamp(p.SignOff.Stamp) + "."
	case evidence.ChangedAfterSignOff:
		return "CHANGED AFTER SIGN-OFF: " + strings.Join(p.SignOff.Changed, ", ") + ". The sign-off by " + stamp(p.SignOff.Stamp) + ", does not cover today's data."
	case evidence.AwaitingSignOff:
		return "Unfinished: a second person has yet to sign off."
	}
	return "Unfinished: cases are waiting for a conclusion."
}

const shownPayments = 50

func showCommand(a *app.App) *cobra.Command {
	x := newAction(a, &cobra.Command{
		Use:   "show [DIR] CHANGE_ID --as USER",
		Short: "Print a case's evidence, draft and conclusions",
	}, "who must hold audit:read", "CHANGE_ID")
	x.withLanguage()
	x.RunE = func(*cobra.Command, []string) error {
		return x.use(func(ctx context.Context, service *evidence.Service, caller evidence.Caller) error {
			query := evidence.CaseQuery{ChangeID: x.operands[0]}
			if !x.asJSON {
				query.Payments.Limit = shownPayments
			}
			review, err := service.OpenReview(ctx, caller, query)
			if err != nil {
				return err
			}
			if x.asJSON {
				review.Seen = nil // only the page needs it
				return app.PrintJSON(a, review)
			}
			x.showCase(&review.Case.Case)
			x.showReview(review)
			return nil
		})
	}
	return x.Command
}

func (x *action) showCase(c *controls.Case) {
	x.line("%s  %s %s  %s\n", cmp.Or(c.Row.ChangeID, evidence.BlankChangeID), c.Row.VendorID, c.Row.VendorName, c.Row.Status)
	for _, finding := range c.Rules {
		x.line("%s %s: %s", finding.RuleID, finding.Result, finding.Detail)
	}
	for _, signal := range c.Signals {
		x.line("%s: %s", signal.Name, signal.Detail)
	}
	x.line("\nEvidence")
	record := func(source controls.SourceID, cells ...string) {
		x.line("  %-24s %s", source, strings.Join(strings.Fields(strings.Join(cells, " ")), " "))
	}
	for _, v := range append([]controls.Change{c.Change}, c.Related...) {
		record(v.Source, v.ID, v.ChangedAt.String(), cmp.Or(v.OldAccount, "none"), "to", cmp.Or(v.NewAccount, "none")+",",
			"requested by", cmp.Or(v.RequestedBy, "?")+",", "keyed by", cmp.Or(v.ChangedBy, "?"), v.Reason)
	}
	for _, v := range c.Approvals {
		record(v.Source, v.ID, v.DecidedAt.String(), v.Stage, string(v.Decision), "by", cmp.Or(v.DecidedBy, "?"), v.Account, v.Note)
	}
	for _, v := range c.Evidence {
		record(v.Source, v.ID, v.VerifiedAt.String(), v.Kind, v.Status, v.VerifiedBy, v.Account, v.Location)
	}
	for _, v := range c.Payments {
		record(v.Source, v.ID, v.PaidAt.String(), v.Amount, v.Currency, v.Status, v.Account)
	}
	if more := c.PaymentCount - len(c.Payments); more > 0 {
		x.line("  and %d more payments, which --json lists", more)
	}
	for _, v := range append([]controls.VendorAccount{c.Vendor.VendorAccount}, c.Vendor.OtherAccounts...) {
		if v.Source.File != "" {
			record(v.Source, v.VendorID, v.Status, v.Account, v.Holder)
		}
	}
}

func (x *action) showReview(review *evidence.CaseReview) {
	if d := review.Draft; d == nil {
		x.line("\nNo draft.")
	} else {
		x.line("\nAI-drafted by %s; submitted by %s", cmp.Or(d.Model, "a model that was not reported"), stamp(d.Stamp))
		if d.Stale {
			x.line("  STALE: the evidence changed after this draft")
		}
		var cited []string
		for _, citation := range d.Citations {
			cited = append(cited, cmp.Or(citation.SourceID, citation.RecordID+" (gone)"))
		}
		for _, part := range [][2]string{{"Procedure", d.Procedure}, {"Facts", d.Facts}, {"Assessment", d.Assessment}, {"Follow-up", d.FollowUp}, {"Citations", strings.Join(cited, ", ")}} {
			x.line("  %s: %s", part[0], indent(part[1]))
		}
	}
	if x.line(""); len(review.Conclusions) == 0 {
		x.line("No conclusion.")
	}
	for _, c := range review.Conclusions {
		state := ""
		if c.Superseded {
			state = " (superseded)"
		} else if c.Stale != "" {
			state = " (STALE: " + strings.ReplaceAll(string(c.Stale), "_", " ") + ")"
		}
		x.line("%s%s, by %s\n    %s", c.Conclusion, state, stamp(c.Stamp), indent(c.Comment))
	}
	x.showAddenda(review.Addenda)
	if !review.MayConclude {
		x.line("\nYou cannot conclude: %s", review.BarReason)
	}
}

func (x *action) showAddenda(addenda []evidence.Addendum) {
	for _, addendum := range addenda {
		x.line("Addendum on %s, by %s\n    %s", cmp.Or(addendum.ChangeID, "the period"), stamp(addendum.Stamp), indent(addendum.Text))
	}
}

// indent keeps a text's later lines from passing for the command's own.
func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }
