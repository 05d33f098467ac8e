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
	Written string         `json:"written,omitempty"`
	Ready   bool           `json:"ready"`
	Tables  []tableSummary `json:"tables"`
	Unused  []string       `json:"unused_files"`
	// Undecoded are the files that are not valid in their encoding.
	Undecoded []string       `json:"undecoded_files"`
	Problems  []string       `json:"problems"`
	Doubts    []string       `json:"doubts"`
	Coverage  []controls.Gap `json:"coverage"`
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

// summarize describes a folder. With kept settings, nothing will name a file that was picked by its headers.
func summarize(ctx context.Context, found *folder.Inspection, kept bool) (*summary, error) {
	s := &summary{
		Unused: append([]string{}, found.Unused...), Undecoded: append([]string{}, found.Undecoded...),
		Problems: []string{}, Doubts: []string{}, Coverage: []controls.Gap{}, Waive: []string{},
	}
	for _, doubt := range found.Doubts {
		s.Doubts = append(s.Doubts, maskQuoted(doubt))
	}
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
		if table.Guessed && kept {
			lines := "file = " + quote(table.File)
			if table.Sheet != "" {
				lines += " and sheet = " + quote(table.Sheet)
			}
			s.Problems = append(s.Problems, fmt.Sprintf(`%s looks like the %s export, but a run would not read it: add %s under [%[2]s], or file = "" to do without`,
				quote(table.File), table.Table, lines))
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
	if s.Ready = len(s.Problems) == 0; found.Tables[0].File == "" {
		return s, nil // with no change log, advice on waiving would mislead
	}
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
	s.Coverage = slices.DeleteFunc(append(s.Coverage, gaps...), func(gap controls.Gap) bool { return gap.State == "note" || gap.Subject == "accounts" })
	for i, gap := range s.Coverage {
		if s.Coverage[i].Count = 0; gap.State == "not_tested" && gap.Count > 0 {
			s.Waive = append(s.Waive, gap.Subject)
		}
	}
	return err
}
