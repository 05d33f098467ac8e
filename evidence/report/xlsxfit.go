package report

// A spreadsheet does not fit a row to its text on opening a file, so the height
// of each row is worked out here.

const (
	// linesPerCell is what the tallest row can show. It also keeps every cell far
	// below the limit of 32,767 characters.
	linesPerCell = 30
	// cellPadding is the part of a column's width that shows no text.
	cellPadding = 1
)

// rowHeight is in points.
func rowHeight(lines int) float64 { return float64(5 + 13*lines) }

// fit wraps text at words, and splits off as much as a cell of some width can show.
func fit(text string, width int) (head, rest string, lines int) {
	lines, width = 1, width-cellPadding
	used, wordStart, wordWidth := 0, 0, 0
	for at, character := range text {
		size := 1
		if character >= 0x1100 {
			size = 2 // Hangul and the like
		}
		used, wordWidth = used+size, wordWidth+size
		nextLine := -1
		switch {
		case character == '\n':
			nextLine, used, wordStart, wordWidth = at+1, 0, at+1, 0
		case character == ' ' && used <= width+1:
			wordStart, wordWidth = at+1, 0
		case used <= width:
		case wordWidth < used:
			nextLine, used = wordStart, wordWidth
		default:
			nextLine, used, wordStart, wordWidth = at, size, at, size
		}
		if nextLine >= 0 {
			if lines == linesPerCell {
				return text[:nextLine], text[nextLine:], lines
			}
			lines++
		}
	}
	return text, "", lines
}
