package postgres_test

import (
	"log"

	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/folder"
	"github.com/tieout/tieout/store/postgres"
)

func Example() {
	ledger, err := postgres.NewLedger("postgres://tieout@localhost/audit")
	if err != nil {
		log.Fatal(err)
	}
	defer ledger.Close()
	source, err := postgres.NewSource("postgres://tieout@localhost/erp?search_path=august", "august", folder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	service, err := store.Open("august", store.WithLedger(ledger), store.WithSource(source))
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()
}
