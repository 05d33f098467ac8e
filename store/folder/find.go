package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/config"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// The limits, which docs/data-format.md states.
const (
	maxSettingsBytes = 16 << 20
	maxFileBytes     = 1<<32 - 1 // offsets are kept in 32 bits
	maxRowBytes      = 1 << 20
	maxTitleLines    = 100
)

func settingsPath(dir string, options Options) string {
	if options.Settings != "" {
		return options.Settings
	}
	return filepath.Join(dir, SettingsFile)
}

func settingsText(dir string, options Options) (name string, text []byte, err error) {
	path := settingsPath(dir, options)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && options.Settings == "" {
		return SettingsFile, nil, nil
	}
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(file, maxSettingsBytes+1))
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	if name = filepath.Base(path); len(text) > maxSettingsBytes {
		return "", nil, fmt.Errorf("%s is larger than the limit of 16 MiB for settings", name)
	}
	return name, text, nil
}

// located is a table's file.
type located struct {
	table   schema.Table
	options *config.File
	// name stands in source ids and messages.
	name, path string
}

func isWorkbook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm"}, strings.ToLower(filepath.Ext(name)))
}

func isReadable(name string) bool {
	return isWorkbook(name) || slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(name)))
}

// listExports returns the names of the files that could be exports, in formats
// that can be read or not. Editors' lock files are none.
func listExports(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of exports: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		other := slices.Contains([]string{".xls", ".xlsb", ".ods", ".numbers", ".cell"}, strings.ToLower(filepath.Ext(name)))
		if !entry.IsDir() && name[0] != '.' && name[0] != '~' && (isReadable(name) || other) {
			names = append(names, name)
		}
	}
	return names, nil
}

// locate finds the file of every table that has one.
func locate(dir string, names []string, c *config.Config) ([]located, error) {
	var found []located
	uses := map[string]int{}
	for _, table := range schema.Tables() {
		l, err := locateTable(dir, names, table, c)
		switch {
		case err != nil:
			return nil, err
		case l.path != "":
			found = append(found, l)
			uses[l.path]++
		case table.Name == controls.ChangesTable:
			return nil, fmt.Errorf("%s has no vendor_changes.csv: export the change log under that name, "+
				`or add file = "NAME" under [vendor_changes] in %s, which tieout init can write`, dir, c.Name)
		}
	}
	for i, l := range found {
		if uses[l.path] > 1 && l.options.Sheet != "" {
			found[i].name += "[" + l.options.Sheet + "]"
		}
	}
	return found, nil
}

func locateTable(dir string, names []string, table schema.Table, c *config.Config) (located, error) {
	l := located{table: table, options: c.Files[table.Name]}
	name := l.options.File
	if name == "" && !l.options.Absent {
		candidates := candidatesFor(table, names, c)
		switch {
		case len(candidates) > 1:
			return l, fmt.Errorf("%s could each be the %s export: remove all but one, or add file = %q under [%s] in %s",
				strings.Join(candidates, " and "), table.Name, candidates[0], table.Name, c.Name)
		case len(candidates) == 0:
			return l, nil
		}
		if name = candidates[0]; !isReadable(name) {
			return l, fmt.Errorf("%s is in a format that cannot be read: save it as .xlsx or .csv", name)
		}
	} else if i := slices.IndexFunc(names, func(other string) bool { return sameName(name, other) }); i >= 0 && !slices.Contains(names, name) {
		name = names[i]
	}
	if name == "" {
		return l, nil
	}
	// A colon would end the file's part of a source id.
	l.name, l.path = strings.ReplaceAll(norm.NFC.String(filepath.Base(name)), ":", "_"), name
	if !filepath.IsAbs(name) {
		l.path = filepath.Join(dir, name)
	}
	return l, nil
}

// candidatesFor returns the files that are named for the table. One with a date
// or a number beside that name counts only if there is no other, and one in a
// format that cannot be read comes last.
func candidatesFor(table schema.Table, names []string, c *config.Config) []string {
	var exact, numbered, unreadable []string
	for _, name := range names {
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		if isReadable(stem) { // Windows hides the first extension of vendors.csv.csv
			stem = strings.TrimSuffix(stem, filepath.Ext(stem))
		}
		named := table.NamesFile(strings.Trim(schema.Fold(stem), "0123456789년월일"))
		for _, other := range c.Files {
			named = named && !sameName(other.File, name)
		}
		switch {
		case !named:
		case !isReadable(name):
			unreadable = append(unreadable, name)
		case table.NamesFile(stem):
			exact = append(exact, name)
		default:
			numbered = append(numbered, name)
		}
	}
	for _, candidates := range [][]string{exact, numbered} {
		if candidates != nil {
			return candidates
		}
	}
	return unreadable
}

func sameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }
