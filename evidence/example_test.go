package evidence_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/memory"
)

func ExampleService_Case() {
	service, err := evidence.New(evidence.Config{Source: controlstest.Clean(), Ledger: memory.NewLedger(), Now: time.Now})
	if err != nil {
		log.Fatal(err)
	}
	ctx, query := context.Background(), evidence.CaseQuery{ChangeID: "CHG-1"}

	file, err := service.Case(ctx, evidence.Caller{User: "auditor"}, query)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Row.Status, file.Change.NewAccount, file.ApprovalIDs)

	_, err = service.Case(ctx, evidence.Caller{User: "keyer"}, query)
	fmt.Println(err)
	// Output:
	// normal ****2222 [APR-1]
	// keyer does not hold audit:read. It is granted to active users in the user list, or under [access] in the settings
}
