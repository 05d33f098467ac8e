// Package cli holds the flags and subcommands that the programs under examples share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
)

// CheckFailed makes [Run] give status 1, where any other error gives 2. Reason is
// blank if the command has said it already.
type CheckFailed struct{ Reason string }

func (c CheckFailed) Error() string { return c.Reason }

// Main runs root and exits. An interrupt ends the command's context, and a
// second one ends the process.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, root))
}

// Run runs root and returns its exit status.
func Run(ctx context.Context, root *cobra.Command) int {
	root.SilenceUsage, root.SilenceErrors = true, true
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), Plain(err.Error()))
	}
	if errors.As(err, new(CheckFailed)) {
		return 1
	}
	return 2
}

// Plain blanks the characters by which users' text could steer a terminal. Newlines stay.
func Plain(text string) string {
	return strings.Map(func(character rune) rune {
		if character != '\n' && unicode.In(character, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return character
	}, text)
}

// Version is the version of the module that the program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
