package serve

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/examples/tieout/internal/app"
)

const day = 24 * time.Hour

// tokenFlags are those of tieout token.
type tokenFlags struct {
	*app.App
	expires      lifetime
	list, asJSON bool
	revoke       string
}

func tokenCommand(a *app.App) *cobra.Command {
	command := &cobra.Command{
		Use:   "token [DIR] USER",
		Short: "Issue, list or revoke the bearer tokens of tieout serve",
		Long: "Print a new bearer token for USER. It is shown once: the ledger keeps only its hash. A token\n" +
			"says who is calling; each call then checks that the user holds audit:read.\n" +
			"Give the same DIR, --state and --ledger as to tieout serve.",
		Example: "  tieout token exports/2026-08 U701 --expires 30d\n" +
			"  tieout token exports/2026-08 --list\n" +
			"  tieout token exports/2026-08 --revoke U701",
		Args: cobra.MaximumNArgs(2),
	}
	t, flags := &tokenFlags{App: a, expires: lifetime(evidence.DefaultTokenLifetime)}, command.Flags()
	flags.Var(&t.expires, "expires", "how long the token works, as a `LIFETIME` such as 30d or 12h")
	flags.BoolVar(&t.list, "list", false, "list the tokens instead; give no USER")
	flags.StringVar(&t.revoke, "revoke", "", "revoke the token with this `ID` or text, or every token of this user")
	flags.BoolVar(&t.asJSON, "json", false, "print one JSON object")
	command.MarkFlagsMutuallyExclusive("expires", "list", "revoke")
	folder := a.Folder(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		ctx := command.Context()
		if !t.list && !flags.Changed("revoke") {
			dir, user := app.SplitDir(args, 1)
			if len(user) == 0 || dir == "" && app.IsFolder(user[0]) {
				return errors.New("name the user after the folder: tieout token DIR USER")
			}
			return folder.Use(dir, func(service *evidence.Service) error { return t.issue(ctx, service, user[0]) })
		}
		if len(args) > 1 {
			return errors.New("--list and --revoke take only DIR; to revoke a user's tokens, give --revoke USER")
		}
		dir, _ := app.SplitDir(args, 0)
		return folder.Use(dir, func(service *evidence.Service) error {
			if t.list {
				return t.print(service.Tokens(ctx))
			}
			return t.print(service.RevokeTokens(ctx, t.revoke))
		})
	}
	return command
}

func (t *tokenFlags) issue(ctx context.Context, service *evidence.Service, user string) error {
	secret, token, err := service.IssueToken(ctx, user, time.Duration(t.expires))
	if err != nil {
		return err
	}
	if t.asJSON {
		return app.PrintJSON(t.App, struct {
			Secret string `json:"token"`
			evidence.Token
		}{secret, token})
	}
	fmt.Fprintf(t.Err, "Token %s of %s works until %s. It is shown only now.\n", token.ID, cli.Plain(token.User), token.ExpiresAt.Format(time.RFC3339))
	_, err = fmt.Fprintln(t.Out, secret)
	return err
}

func (t *tokenFlags) print(tokens []evidence.Token, err error) error {
	switch {
	case err != nil:
		return err
	case t.asJSON:
		return app.PrintJSON(t.App, map[string][]evidence.Token{"tokens": tokens})
	case len(tokens) == 0:
		_, err := fmt.Fprintln(t.Out, "No token has been issued.")
		return err
	}
	table := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tISSUED\tEXPIRES\tUSER")
	for _, token := range tokens {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", token.ID, token.Status,
			token.IssuedAt.Format(time.RFC3339), token.ExpiresAt.Format(time.RFC3339), cli.Plain(token.User))
	}
	return table.Flush()
}

// lifetime is a flag that takes days as well as a duration.
type lifetime time.Duration

func (l *lifetime) String() string { return fmt.Sprintf("%gd", float64(*l)/float64(day)) }
func (l *lifetime) Type() string   { return "lifetime" }

func (l *lifetime) Set(text string) error {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 32); err == nil {
			text = fmt.Sprintf("%dh", 24*days)
		}
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("give a lifetime such as 30d, 12h or 15m, above zero and under 290 years")
	}
	*l = lifetime(duration)
	return nil
}
