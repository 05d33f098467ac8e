// Package storetest checks that a ledger, a source or an appender keeps the
// promises of its interface. Every implementation in this module passes it; call
// it from a test of your own:
//
//	func TestLedger(t *testing.T) {
//		storetest.Ledger(t, func(t *testing.T) evidence.Ledger { return newEmptyLedger(t) })
//	}
//
// It works within one process, so crashes and a second process need tests of
// their own.
package storetest

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// equal never ends the goroutine, so it may be called inside a transaction.
func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	asText := cmp.Transformer("text", func(body json.RawMessage) string { return string(body) }) // far quicker than byte by byte
	if diff := cmp.Diff(want, got, cmp.FilterPath(notBody, cmpopts.EquateEmpty()), asText); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func notBody(path cmp.Path) bool { return path.Last().Type() != reflect.TypeFor[json.RawMessage]() }
