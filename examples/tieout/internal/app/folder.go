package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

// Folder holds the flags that say where the data and the state are.
type Folder struct {
	app                       *App
	Settings, State, Encoding string
	Ledger, Source            string
}

// Folder adds the folder flags to a command.
func (a *App) Folder(command *cobra.Command) *Folder {
	f, flags := &Folder{app: a}, command.Flags()
	flags.StringVar(&f.Settings, "settings", "", "read the settings from `FILE` instead of DIR/tieout.toml")
	flags.StringVar(&f.State, "state", "", "keep the ledger and the index in `DIR` instead of DIR/.tieout")
	flags.StringVar(&f.Encoding, "encoding", "", "the exports' text encoding, such as cp949 (default utf-8)")
	flags.Var((*databaseURL)(&f.Ledger), "ledger", "keep the ledger in the PostgreSQL database at `URL`")
	flags.Var((*databaseURL)(&f.Source), "source", "read the tables of the PostgreSQL database at `URL` instead of files")
	return f
}

// databaseURL refuses a blank, such as an unset shell variable, with which each
// replica would quietly keep a ledger of its own.
type databaseURL string

func (u *databaseURL) String() string { return string(*u) }
func (u *databaseURL) Type() string   { return "string" }

func (u *databaseURL) Set(value string) error {
	if *u = databaseURL(strings.TrimSpace(value)); *u == "" {
		return errors.New("the URL is blank")
	}
	return nil
}

// Arguments spells out the flags for another tieout process, which may start in
// another folder.
func (f *Folder) Arguments() (args []string) {
	for _, flag := range [][2]string{{"settings", absolute(f.Settings)}, {"state", absolute(f.State)},
		{"encoding", f.Encoding}, {"ledger", f.Ledger}, {"source", f.Source}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0]+"="+flag[1])
		}
	}
	return args
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

// SplitDir takes the optional DIR off the front of arguments that end in rest others.
func SplitDir(args []string, rest int) (dir string, others []string) {
	if len(args) > rest {
		return args[0], args[1:]
	}
	return "", args
}

// IsFolder tells a DIR from the operand that should have followed it.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Dir returns dir as an absolute path or, if it is blank, the demo folder in the
// user's cache, which it makes on first use.
func (f *Folder) Dir(dir string) (string, error) {
	if dir != "" || f.Source != "" {
		return filepath.Abs(dir)
	}
	dir, err := demo.Cached()
	if err == nil {
		fmt.Fprintln(f.app.Err, "No DIR given: using the demo folder", dir)
	}
	return dir, err
}

// Use calls use with the service over dir, as Dir understands it, and closes it.
func (f *Folder) Use(dir string, use func(*evidence.Service) error) error {
	dir, err := f.Dir(dir)
	if err != nil {
		return err
	}
	options, closeDatabases, err := f.databases(dir)
	if err != nil {
		return err
	}
	defer closeDatabases()
	service, err := store.Open(dir, append(options, store.WithSettings(f.Settings), store.WithState(f.State), store.WithEncoding(f.Encoding))...)
	if err != nil {
		return err
	}
	defer service.Close()
	return use(service)
}
