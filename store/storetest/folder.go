package storetest

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
)

// WriteFolder writes data to dir as CSV exports and a tieout.toml, in place of
// those there, for a source under test to read or import. Of the settings it
// writes those that this package uses: Timezone and RequiredApprovers.
func WriteFolder(t *testing.T, dir string, data controls.Data) {
	t.Helper()
	writeTable(t, dir, controls.ChangesTable, data.Changes, data)
	writeTable(t, dir, controls.ApprovalsTable, data.Approvals, data)
	writeTable(t, dir, controls.VendorsTable, data.Vendors, data)
	writeTable(t, dir, controls.OpeningTable, data.Opening, data)
	writeTable(t, dir, controls.EvidenceTable, data.Evidence, data)
	writeTable(t, dir, controls.PaymentsTable, data.Payments, data)
	writeTable(t, dir, controls.UsersTable, data.Users, data)
	var settings []byte
	if zone := data.Settings.Timezone; zone != "" {
		settings = fmt.Appendf(settings, "timezone = %q\n", zone)
	}
	if n := data.Settings.RequiredApprovers; n != 0 {
		settings = fmt.Appendf(settings, "required_approvers = %d\n", n)
	}
	must(t, os.WriteFile(filepath.Join(dir, "tieout.toml"), settings, 0o600))
}

func writeTable[R any](t *testing.T, dir, table string, records []R, data controls.Data) {
	t.Helper()
	path := filepath.Join(dir, table+".csv")
	if records == nil {
		must(t, os.RemoveAll(path))
		return
	}
	header := columnsOf(table, data)
	rows := [][]string{header}
	for _, record := range records {
		rows = append(rows, cellsOf(record, header))
	}
	var text bytes.Buffer
	must(t, csv.NewWriter(&text).WriteAll(rows))
	must(t, os.WriteFile(path, text.Bytes(), 0o600))
}

// cellsOf relies on a record's JSON names being its columns' names.
func cellsOf[R any](record R, columns []string) (cells []string) {
	var fields map[string]json.RawMessage
	text, _ := json.Marshal(record) // records always marshal, to an object
	_ = json.Unmarshal(text, &fields)
	for _, column := range columns {
		values := make([]string, 1)
		if json.Unmarshal(fields[column], &values[0]) != nil {
			_ = json.Unmarshal(fields[column], &values) // a list, or left out when blank
		}
		cells = append(cells, strings.Join(values, ";"))
	}
	return cells
}
