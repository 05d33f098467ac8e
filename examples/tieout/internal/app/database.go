package app

import (
	"fmt"

	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/folder"
	"github.com/tieout/tieout/store/postgres"
)

// databases returns the options for --ledger and --source, and a function that closes them.
func (f *Folder) databases(dir string) (options []store.Option, closeAll func(), err error) {
	var opened []interface{ Close() }
	closeAll = func() {
		for _, database := range opened {
			database.Close()
		}
	}
	if f.Ledger != "" {
		ledger, err := postgres.NewLedger(f.Ledger)
		if err != nil {
			return nil, nil, fmt.Errorf("--ledger: %w", err)
		}
		options, opened = append(options, store.WithLedger(ledger)), append(opened, ledger)
	}
	if f.Source != "" {
		source, err := postgres.NewSource(f.Source, dir, folder.Options{Settings: f.Settings, State: f.State})
		if err != nil {
			closeAll()
			return nil, nil, fmt.Errorf("--source: %w", err)
		}
		options, opened = append(options, store.WithSource(source)), append(opened, source)
	}
	return options, closeAll, nil
}
