package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	flags.StringVar(&f.Ledger, "ledger", "", "keep the ledger in the PostgreSQL database at `URL`")
	flags.StringVar(&f.Source, "source", "", "read the tables of the PostgreSQL database at `URL` instead of files")
	return f
}

// SplitDir takes the optional DIR off the front of arguments that end in rest others.
func SplitDir(args []string, rest int) (dir string, others []string) {
	if len(args) > rest {
		return args[0], args[1:]
	}
	return "", args
}

// Dir returns dir as an absolute path or, if it is blank, the demo folder in the
// user's cache, which it makes on first use.
func (f *Folder) Dir(dir string) (string, error) {
	if dir != "" || f.Source != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no DIR given, and no place for the demo folder: %w", err)
	}
	dir = filepath.Join(cache, "tieout", "demo")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := writeDemoOnce(dir); err != nil {
			return "", err
		}
	}
	fmt.Fprintln(f.app.Err, "No DIR given: using the demo folder", dir)
	return dir, nil
}

// writeDemoOnce goes by rename, as two first uses may race.
func writeDemoOnce(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(dir), "new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if err := demo.Write(fresh); err != nil {
		return err
	}
	if err := os.Rename(fresh, dir); err != nil {
		if _, statErr := os.Stat(dir); statErr != nil {
			return err
		}
	}
	return nil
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
