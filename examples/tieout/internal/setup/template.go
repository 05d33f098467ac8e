package setup

import (
	_ "embed"
	"fmt"
	"strings"
	"unicode"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

//go:embed settings.toml
var general string

// template returns a settings file in which only the encoding and the files picked
// by their headers are in force. Every other setting is a comment, ready to use.
func template(found *folder.Inspection, s *summary, encoding string) string {
	text := general
	if encoding != "" {
		text = strings.Replace(text, `# encoding = "cp949"`, "encoding = "+quote(encoding), 1)
	}
	if len(s.Waive) > 0 {
		text = strings.Replace(text, `# waive = ["R-04"]`, "# This folder cannot support these:\n# waive = "+list(s.Waive), 1)
	}
	var out strings.Builder
	out.WriteString(text)
	for _, table := range found.Tables {
		writeTable(&out, table)
	}
	return out.String()
}

func writeTable(out *strings.Builder, table folder.TableReport) {
	line := func(format string, args ...any) { fmt.Fprintf(out, format+"\n", args...) }
	line("\n[%s]", table.Table)
	switch {
	case table.File == "":
		line("# No file was found.\n# file = %s", quote(table.Table+".csv"))
		return
	case table.Guessed:
		line("# This file was picked by its headers. Check that it is the right one.\nfile = %s", quote(table.File))
	default:
		line("# file = %s", quote(table.File))
	}
	if table.Sheet != "" {
		line("sheet = %s", quote(table.Sheet))
	}
	line(`# encoding = "utf-8"`)
	if table.Table != controls.VendorsTable && table.Table != controls.OpeningTable {
		line(`# timezone = "UTC"`)
		line(`# time_layout = "DD/MM/YYYY"`)
	}
	if table.Table == controls.PaymentsTable {
		line(`# decimal_mark = "."`)
		line(`# amount_scale = 1000`)
	}
	line("\n[%s.columns]", table.Table)
	if len(table.Ignored) > 0 {
		line("# Headers that no column takes: %s", strings.Join(quoted(masked(table.Ignored)), ", "))
	}
	for _, column := range table.Columns {
		switch len(column.Headers) {
		case 0:
			line(`# %s = "HEADER"  # %s`, column.Name, map[bool]string{true: "NEEDED, and not found", false: "not found"}[column.Needed])
		case 1:
			line("# %s = %s", column.Name, quote(column.Headers[0]))
		default:
			line("# %s = %s", column.Name, list(column.Headers))
		}
	}
	for _, column := range table.Columns {
		if column.Unknown == nil {
			continue
		}
		line("\n[%s.values.%s]\n# Each of these words can stand for one of %s.", table.Table, column.Name, strings.Join(quoted(column.Meanings), ", "))
		for _, word := range masked(column.Unknown) {
			line(`# %s = "MEANING"`, quote(word))
		}
	}
}

// quote writes text as a TOML string that is safe in a comment and on a terminal too.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case !unicode.IsGraphic(r) && r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

func quoted(texts []string) (out []string) {
	for _, text := range texts {
		out = append(out, quote(text))
	}
	return out
}

func list(texts []string) string { return "[" + strings.Join(quoted(texts), ", ") + "]" }
