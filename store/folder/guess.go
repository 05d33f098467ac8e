package folder

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/config"
	"github.com/tieout/tieout/store/folder/internal/schema"
	"github.com/tieout/tieout/store/folder/internal/workbook"
)

// candidate is the start of a file, or of a sheet, that no table takes.
type candidate struct {
	file, sheet string
	form        form
	head        []byte
	undecoded   bool
}

// guess names a file in the settings for each table that has none, where the
// headers of exactly one unused file or sheet suit that table best. It also
// lists those whose start is not valid in their encoding.
func (e *export) guess(ctx context.Context, names []string) (guessed map[string]bool, undecoded []string) {
	unused, lacking := slices.Clone(names), map[string]bool{}
	for _, table := range schema.Tables() {
		options := e.config.Files[table.Name]
		own := candidatesFor(table, names, e.config)
		lacking[table.Name] = len(own) == 0 && options.File == "" && !options.Absent
		unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(own, name) || sameName(name, options.File) })
	}
	suited := map[string][]candidate{}
	for _, name := range unused {
		for _, c := range e.candidatesIn(ctx, name) {
			if c.undecoded {
				undecoded = append(undecoded, name)
			}
			table := e.tableFor(c)
			suited[table] = append(suited[table], c)
		}
	}
	guessed = map[string]bool{}
	for table, candidates := range suited {
		if guessed[table] = lacking[table] && len(candidates) == 1; guessed[table] {
			e.config.Files[table].File, e.config.Files[table].Sheet = candidates[0].file, candidates[0].sheet
		}
	}
	return guessed, undecoded
}

// candidatesIn passes over a file that cannot be read, which stays unused.
func (e *export) candidatesIn(ctx context.Context, name string) (candidates []candidate) {
	f, err := e.fileAt(ctx, &located{options: &config.File{Encoding: e.config.Encoding}, name: name, path: filepath.Join(e.source.dir, name)})
	if err != nil {
		return nil
	}
	form, err := f.findForm()
	if err != nil {
		return nil
	}
	raw, err := f.openRaw()
	if err != nil {
		return nil
	}
	defer raw.Close()
	if !form.Workbook {
		head, _ := io.ReadAll(transform.NewReader(io.LimitReader(raw, chunkBytes), unicode.BOMOverride(form.encoding().NewDecoder())))
		return []candidate{{file: name, form: form, head: head, undecoded: f.checkEncoding(form, wholeLines(head), 1) != nil}}
	}
	book, err := workbook.Open(ctx, raw, f.Size)
	if err != nil {
		return nil
	}
	for _, sheet := range book.Sheets {
		if head, err := sheetHead(ctx, book, sheet); err == nil && !sheet.Hidden {
			candidates = append(candidates, candidate{file: name, sheet: sheet.Name, form: form, head: head})
		}
	}
	if len(book.Sheets) == 1 && len(candidates) == 1 {
		candidates[0].sheet = ""
	}
	return candidates
}

// tableFor returns the table that a sheet is named for, or else the one that
// knows most of the candidate's headers. It returns "" in doubt.
func (e *export) tableFor(c candidate) (best string) {
	most := 2
	for _, table := range schema.Tables() {
		if table.NamesFile(c.sheet) {
			return table.Name
		}
		// The two masters have the same columns, so only a name can tell them apart.
		name := schema.Fold(c.file + c.sheet)
		opening := strings.Contains(name, "opening") || strings.Contains(name, "기초")
		if table.Name == controls.OpeningTable && !opening || table.Name == controls.VendorsTable && opening {
			continue
		}
		f := &file{entry: entry{located: &located{table: table, options: e.config.Files[table.Name]}}, export: e}
		switch l := f.layoutOf(c.form, c.head); {
		case l == nil:
		case l.matches() > most:
			best, most = table.Name, l.matches()
		case l.matches() == most:
			best = ""
		}
	}
	return best
}
