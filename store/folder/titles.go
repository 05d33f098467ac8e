package folder

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/store/folder/internal/schema"
)

// checkTitles notes the rows above the header, and fails if one is a record, as
// after sorting a file with its header.
func (f *file) checkTitles(l *layout, head []byte) error {
	d := f.decoder(l, nil)
	start := len(head) - len(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	for line := 1; line < l.HeaderLine; line++ {
		length := lineLength(head[start:])
		if l.Form.Workbook {
			length = len(head) - start
		}
		if d.rows.Reset(head[start:start+length], line); d.rows.Next() {
			if length = d.rows.End; d.resemblesRecord() {
				return fmt.Errorf("%s:%d: this row looks like a record, but stands above the header on line %d: move the header to the top", f.name, line, l.HeaderLine)
			}
			if title := titleKey(d.rows.Cells); title != "" {
				l.Titles = append(l.Titles, strings.Clone(title))
			}
		}
		start += length
	}
	return nil
}

var unitRemark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:단위[ :：]*|[(\[] *)(?:[천만억]|[십백천]만) *(?:원|달러|불|엔|유로|[a-z]{3})|\bin (?:thousands|millions)\b|\((?:thousands|millions|'?000s?)\)`)
})

// checkScale fails if a title or the amount's header names a unit such as 천원,
// and the settings give no scale. A title may be about some other column.
func (f *file) checkScale(l *layout) error {
	if !l.has(schema.Amount) || f.options.Scaled {
		return nil
	}
	for _, text := range append(slices.Clone(l.Titles), l.Header[l.At[schema.Amount]]) {
		if unitRemark().MatchString(text) {
			return fmt.Errorf("%s:%d: %q suggests that the amounts are scaled: %s, with the number that multiplies them, or 1 if they are not",
				f.name, l.HeaderLine, excerpt(text), f.setting("a line such as amount_scale = 1000", ""))
		}
	}
	return nil
}
