package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/folder"
)

// summary is what init prints. A file with no header shows its cells as headers,
// so whatever comes from a file is masked.
type summary struct {
	Written  string         `json:"written,omitempty"`
	Ready    bool           `json:"ready"`
	Tables   []tableSummary `json:"tables"`
	Unused   []string       `json:"unused_files"`
	Problems []string       `json:"problems"`
	Coverage []controls.Gap `json:"coverage"`
	// Waive lists the rules that keep every case in review unless they are waived.
	Waive []string `json:"waive"`
}

type tableSummary struct {
	Table   string              `json:"table"`
	File    string              `json:"file"`
	Sheet   string              `json:"sheet,omitempty"`
	Guessed bool                `json:"picked_by_headers,omitempty"`
	Rows    *controls.TableInfo `json:"rows,omitempty"`
	Matched []match             `json:"matched"`
	Absent  []string            `json:"not_found"`
	Ignored []string            `json:"ignored_headers"`
	Unknown []match             `json:"unknown_words"`
}

type match struct {
	Column string   `json:"column"`
	Texts  []string `json:"texts"`
}

func masked(texts []string) []string {
	out := []string{}
	for _, text := range texts {
		out = append(out, evidence.MaskText(text))
	}
	return out
}

func summarize(ctx context.Context, found *folder.Inspection) (*summary, error) {
	s := &summary{Unused: append([]string{}, found.Unused...), Problems: []string{}, Waive: []string{}}
	problem := func(err error) {
		if err != nil {
			s.Problems = append(s.Problems, maskQuoted(err.Error()))
		}
	}
	for _, table := range found.Tables {
		t := tableSummary{
			Table: table.Table, File: table.File, Sheet: table.Sheet, Guessed: table.Guessed,
			Matched: []match{}, Absent: []string{}, Ignored: masked(table.Ignored), Unknown: []match{},
		}
		if problem(table.Err); table.Err == nil && table.File != "" {
			t.Rows = &table.Info
		} else if table.Err == nil && table.Table == controls.ChangesTable {
			problem(fmt.Errorf(`no file was recognized as the change log: add file = "NAME" under [%s]`, table.Table))
		}
		for _, column := range table.Columns {
			if column.Headers == nil {
				t.Absent = append(t.Absent, column.Name)
			} else {
				t.Matched = append(t.Matched, match{column.Name, column.Headers})
			}
			if column.Unknown != nil {
				t.Unknown = append(t.Unknown, match{column.Name, masked(column.Unknown)})
			}
		}
		s.Tables = append(s.Tables, t)
	}
	problem(found.Err)
	s.Ready = len(s.Problems) == 0
	return s, s.cover(ctx, found)
}

// maskQuoted masks the cells that a message quotes, and leaves its file names and lines.
func maskQuoted(message string) string {
	if at := strings.IndexByte(message, '"'); at >= 0 {
		return message[:at] + evidence.MaskText(message[at:])
	}
	return message
}

// cover asks the rules what they lack, by testing one made-up approved change in
// an export that has the same files and columns.
func (s *summary) cover(ctx context.Context, found *folder.Inspection) error {
	at, err := controls.ParseTime("2026-01-01 00:00:00", nil)
	if err != nil {
		return err
	}
	data := controls.Data{Settings: found.Settings, Changes: []controls.Change{{ID: "1", VendorID: "1", ChangedAt: at, NewAccount: "1"}}}
	data.Settings.PeriodStart, data.Settings.PeriodEnd = controls.Time{}, controls.Time{}
	for _, table := range found.Tables {
		if table.File == "" && table.Err == nil {
			continue
		}
		switch table.Table {
		case controls.ApprovalsTable:
			data.Approvals = []controls.Approval{{ID: "1", ChangeID: "1", Decision: controls.Approved, DecidedBy: "1", DecidedAt: at, Account: "1"}}
		case controls.VendorsTable:
			data.Vendors = []controls.VendorAccount{{VendorID: "1", Account: "1"}}
		case controls.OpeningTable:
			data.Opening = []controls.VendorAccount{}
		case controls.EvidenceTable:
			data.Evidence = []controls.Evidence{}
		case controls.PaymentsTable:
			data.Payments = []controls.Payment{}
		case controls.UsersTable:
			data.Users = []controls.User{}
		}
		for _, column := range table.Columns {
			if !column.Needed && !table.Info.Has(column.Name) {
				data.Without = append(data.Without, table.Table+"."+column.Name)
			}
		}
		if table.Columns != nil && !table.Info.Has("old_account") && table.Table == controls.ChangesTable {
			data.Without = append(data.Without, table.Table+".old_account") // a field-level log does not list it
		}
	}
	population, err := controls.Test(ctx, data, controls.Options{})
	if err != nil {
		return err
	}
	view := population.View(controls.English)
	defer view.Close()
	gaps, err := view.Coverage()
	s.Coverage = slices.DeleteFunc(gaps, func(gap controls.Gap) bool { return gap.State == "note" || gap.Subject == "accounts" })
	for i, gap := range s.Coverage {
		if s.Coverage[i].Count = 0; gap.State == "not_tested" && gap.Count > 0 {
			s.Waive = append(s.Waive, gap.Subject)
		}
	}
	return err
}

func (s *summary) text(r request) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	for _, t := range s.Tables {
		if t.File == "" {
			line("%s: no file", t.Table)
			continue
		}
		line("%s: %s", t.Table, t.describe())
		var same []string
		for _, m := range t.Matched {
			if len(m.Texts) == 1 && m.Texts[0] == m.Column {
				same = append(same, m.Column)
			} else {
				line("  %-14s <- %s", m.Column, strings.Join(quoted(m.Texts), " + "))
			}
		}
		for _, list := range []match{{"matched", same}, {"not found", t.Absent}, {"ignored", quoted(t.Ignored)}} {
			if len(list.Texts) > 0 {
				line("  %s: %s", list.Column, strings.Join(list.Texts, ", "))
			}
		}
		for _, m := range t.Unknown {
			line("  unknown words in %s: %s", m.Column, strings.Join(quoted(m.Texts), ", "))
		}
	}
	if len(s.Unused) > 0 {
		line("\nFiles not used: %s", strings.Join(quoted(s.Unused), ", "))
		line(`  To use one, add file = "NAME" under its table. If it is from Korean Excel, try --encoding cp949.`)
	}
	if len(s.Coverage) > 0 {
		line("\nWhat this folder cannot support")
		for _, gap := range s.Coverage {
			line("  %-21s %-10s %s", gap.Subject, strings.ReplaceAll(gap.State, "_", " "), gap.Reason)
		}
	}
	if len(s.Waive) > 0 {
		line("  A rule that is not tested sends every case to review. Supply what it lacks or, if you cannot,")
		line("  add waive = %s at the top of the settings. A waived rule's failures still count.", list(s.Waive))
	}
	if len(s.Problems) > 0 {
		line("\nTo fix before a run")
		for _, problem := range s.Problems {
			line("  %s", problem)
		}
	}
	if line(""); s.Written != "" {
		line("Wrote %s.", s.Written)
	}
	arguments := argument(r.shownDir)
	if r.options.Settings != "" {
		arguments += " --settings " + argument(r.options.Settings)
	}
	if r.check && r.options.Encoding != "" {
		arguments += " --encoding " + argument(r.options.Encoding)
	}
	if s.Ready {
		line("Next: tieout run %s", arguments)
	} else {
		line("Edit the settings, then: tieout init %s --check", arguments)
	}
	return out.String()
}

func argument(text string) string {
	if strings.ContainsAny(text, " ()&;") {
		return `"` + text + `"`
	}
	return text
}

func (t tableSummary) describe() string {
	text := quote(t.File)
	if t.Sheet != "" {
		text += ", sheet " + quote(t.Sheet)
	}
	if t.Guessed {
		text += ", picked by its headers"
	}
	if t.Rows == nil {
		return text + ", cannot be read yet"
	}
	return text + fmt.Sprintf(" (rows: %d used, %d skipped, %d unreadable)", t.Rows.Used, t.Rows.Skipped, t.Rows.Unreadable)
}
