package memory_test

import (
	"testing"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/memory"
	"github.com/tieout/tieout/store/storetest"
)

func TestLedger(t *testing.T) {
	storetest.Ledger(t, func(*testing.T) evidence.Ledger { return memory.NewLedger() })
}
