package cli

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// KitFlags are --rate and --trace.
type KitFlags struct {
	Rate  float64
	Trace bool
}

// Add declares the flags.
func (f *KitFlags) Add(flags *pflag.FlagSet) {
	flags.Float64Var(&f.Rate, "rate", toolkit.DefaultRate, "calls a second for each caller; 0 is no limit")
	flags.BoolVar(&f.Trace, "trace", false, "log every call to stderr, as JSON lines with masked arguments")
}

// Options returns what the flags ask of the toolkit.
func (f *KitFlags) Options(stderr io.Writer) ([]toolkit.Option, error) {
	if !(f.Rate >= 0) {
		return nil, fmt.Errorf("--rate %g: give calls a second, or 0 for no limit", f.Rate)
	}
	options := []toolkit.Option{toolkit.WithRate(f.Rate)}
	if f.Trace {
		options = append(options, toolkit.WithTrace(slog.New(slog.NewJSONHandler(stderr, nil))))
	}
	return options, nil
}
