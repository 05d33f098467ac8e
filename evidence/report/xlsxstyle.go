package report

import (
	"strconv"

	"github.com/xuri/excelize/v2"
)

type cellStyle struct {
	role role
	kind kind
	tone tone
	// long text goes without the Text format, under which Excel shows it as ####.
	long bool
	// right aligns the heading of a column of numbers.
	right bool
}

type role uint8

const (
	bodyRole role = iota
	headerRole
	titleRole
	noteRole
)

// value makes a number of our own counts, and a string of all else: never a formula.
func (b *workbook) value(c cell) (excelize.Cell, error) {
	style, err := b.style(cellStyle{kind: c.kind, tone: c.tone, long: len(c.text) > 255})
	value := excelize.Cell{StyleID: style}
	switch {
	case c.text == "":
	case c.kind == counted:
		value.Value, _ = strconv.Atoi(c.text) // count wrote it
	default:
		value.Value = c.text
	}
	return value, err
}

// The built-in number formats.
const (
	groupedFormat = 3
	textFormat    = 49
)

func (b *workbook) style(s cellStyle) (int, error) {
	if known, ok := b.styles[s]; ok {
		return known, nil
	}
	font := &excelize.Font{Family: b.say("Arial", "Malgun Gothic"), Size: 9, Color: "1B2430"}
	style := &excelize.Style{Font: font, Alignment: &excelize.Alignment{Horizontal: "left", Vertical: "center", Indent: 1, WrapText: true},
		Border: []excelize.Border{{Type: "bottom", Style: 1, Color: "D5DAE1"}}}
	fill := func(colour string) { style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}} }
	if !s.long {
		style.NumFmt = textFormat
	}
	switch s.kind {
	case counted:
		style.NumFmt, style.Alignment.Horizontal, style.Alignment.Indent = groupedFormat, "right", 2
	case digest:
		font.Family = "Courier New"
	case label:
		font.Bold = true
		fill("F1F4F8")
	}
	switch s.tone {
	case good:
		font.Color = "17663A"
	case warning:
		font.Color = "744A00"
		fill("FFF3D1")
	case bad:
		font.Color, font.Bold = "A11B1B", true
		fill("FDE4E2")
	case faint:
		font.Color = "667080"
	}
	switch s.role {
	case headerRole:
		font.Bold, font.Color = true, "FFFFFF"
		if fill("1F3553"); s.right {
			style.Alignment.Horizontal, style.Alignment.Indent = "right", 2 // clear of the filter's button
		}
	case noteRole:
		style.Alignment.WrapText, style.Border = false, nil
	case titleRole:
		font.Bold, font.Size, font.Color = true, 16, "1F3553"
	}
	created, err := b.file.NewStyle(style)
	b.styles[s] = created
	return created, err
}
