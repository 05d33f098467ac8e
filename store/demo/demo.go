// Package demo is the training folder: one month of an invented Korean
// manufacturer, with 30 changes of which 8 need review and 1 is an input error.
// U701 and U702 may read and review, U703 may only read, and U601 may do neither.
package demo

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // the machine may have no zones

	"github.com/gocarina/gocsv"

	"github.com/tieout/tieout/controls"
)

//go:embed folder
var files embed.FS

// Write writes the training folder. It refuses a folder that is not empty.
func Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if present, err := os.ReadDir(dir); err != nil {
		return err
	} else if len(present) > 0 {
		return fmt.Errorf("%s is not empty (it holds %s): name a new folder", dir, present[0].Name())
	}
	entries, err := files.ReadDir("folder")
	for i := 0; i < len(entries) && err == nil; i++ {
		err = writeFile(dir, entries[i].Name())
	}
	return err
}

// Cached returns the training folder in the user's cache, which it writes on first use.
func Cached() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no place for the demo folder: %w", err)
	}
	dir := filepath.Join(cache, "tieout", "demo")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	// It goes by rename, as two first uses may race.
	fresh, err := os.MkdirTemp(filepath.Dir(dir), "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(fresh)
	if err = Write(fresh); err == nil {
		err = os.Rename(fresh, dir)
	}
	if _, missing := os.Stat(dir); missing != nil {
		return "", cmp.Or(err, missing)
	}
	return dir, nil
}

func writeFile(dir, name string) error {
	text, err := files.ReadFile("folder/" + name)
	if err != nil {
		return err
	}
	if filepath.Ext(name) == ".csv" {
		text = append([]byte("\uFEFF"), text...) // without it, Excel garbles Korean
	}
	return os.WriteFile(filepath.Join(dir, name), text, 0o644)
}

// Data returns the same records in memory.
func Data() (controls.Data, error) {
	zone, err := time.LoadLocation("Asia/Seoul")
	if err != nil {
		return controls.Data{}, err
	}
	d := controls.Data{Settings: controls.Settings{Training: true, Timezone: zone.String()},
		Without: []string{"approvals.vendor_id", "evidence.vendor_id"}}
	d.Settings.PeriodStart, _ = controls.ParseTime("2026-08-01", zone)
	d.Settings.PeriodEnd, _ = controls.ParseTime("2026-08-31", zone)
	err = errors.Join(
		read(controls.ChangesTable, zone, &d.Changes), read(controls.ApprovalsTable, zone, &d.Approvals),
		read(controls.VendorsTable, zone, &d.Vendors), read(controls.OpeningTable, zone, &d.Opening),
		read(controls.EvidenceTable, zone, &d.Evidence), read(controls.PaymentsTable, zone, &d.Payments),
		read(controls.UsersTable, zone, &d.Users))
	return d, err
}

// read goes through JSON, in which a record's fields have their columns' names.
func read[R any](table string, zone *time.Location, records *[]R) error {
	text, err := files.ReadFile("folder/" + table + ".csv")
	if err != nil {
		return err
	}
	rows, err := gocsv.CSVToMaps(bytes.NewReader(text))
	if err != nil {
		return err
	}
	objects := make([]map[string]any, len(rows))
	for i, row := range rows {
		objects[i] = map[string]any{}
		for column, cell := range row {
			switch {
			case cell == "":
			case column == "permissions":
				objects[i][column] = strings.Split(cell, ";")
			case strings.HasSuffix(column, "_at") || strings.HasPrefix(column, "valid_"):
				objects[i][column], _ = controls.ParseTime(cell, zone)
			default:
				objects[i][column] = cell
			}
		}
	}
	encoded, err := json.Marshal(objects)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, records)
}
