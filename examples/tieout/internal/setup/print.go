package setup

import (
	"fmt"
	"strings"
)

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
			format := "  unknown words in %s: %s (give their meanings under [%s.values.%[1]s])"
			if m.Column == "field" {
				format = "  skipped as no bank %s: %s (if one is, say so under [%s.values.%[1]s])"
			}
			line(format, m.Column, strings.Join(quoted(m.Texts), ", "), t.Table)
		}
	}
	if len(s.Unused) > 0 {
		line("\nFiles not used: %s", strings.Join(quoted(s.Unused), ", "))
		line(`  To use one, add file = "NAME" under its table.`)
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
	for _, section := range []match{{"To check", s.Doubts}, {"To fix before a run", s.Problems}} {
		if len(section.Texts) > 0 {
			line("\n%s\n  %s", section.Column, strings.Join(section.Texts, "\n  "))
		}
	}
	if line(""); s.Written != "" {
		line("Wrote %s.", s.Written)
	}
	arguments := argument(r.shownDir)
	if r.options.Settings != "" {
		arguments += " --settings " + argument(r.options.Settings)
	}
	if len(s.Undecoded) > 0 {
		line("Not valid in their encoding: %s", strings.Join(quoted(s.Undecoded), ", "))
		if s.Written != "" && r.options.Encoding == "" {
			line("If they are from Korean Excel, start again: tieout init %s --force --encoding cp949", arguments)
		} else {
			line(`Give each its own file = "NAME" and encoding = "cp949" or "utf-8" under its table.`)
		}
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
	if strings.ContainsAny(text, " ()&;'") {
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
