package folder

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// dictionary maps a column's words to ours, and remembers those that occur.
type dictionary struct {
	column schema.Column
	known  map[string]string // by folded word
	// Most columns have so few words that a list is quicker than a map.
	first  []*translation
	others map[string]*translation
}

type translation struct {
	theirs, ours string
	known        bool
	// suspect marks an unknown field whose name suggests a bank account.
	suspect bool
}

const listedWords, rememberedWords = 6, 4096

func (d *decoder) dictionary(c schema.Column) *dictionary {
	if d.words[c] == nil {
		spec, _ := d.file.table.Spec(c.String())
		header := ""
		if d.layout.has(c) {
			header = d.layout.Header[d.at[c]]
		}
		d.words[c] = &dictionary{column: c, known: spec.Words(header), others: map[string]*translation{}}
		maps.Copy(d.words[c].known, d.file.options.Values[c.String()])
	}
	return d.words[c]
}

func (w *dictionary) lookUp(text string) *translation {
	for _, t := range w.first {
		if t.theirs == text {
			return t
		}
	}
	if t := w.others[text]; t != nil {
		return t
	}
	t := w.translate(strings.Clone(text))
	if len(w.first) < listedWords {
		w.first = append(w.first, t)
	} else if len(w.others) < rememberedWords {
		w.others[t.theirs] = t
	}
	return t
}

func (w *dictionary) translate(text string) *translation {
	folded := schema.FoldWord(text)
	if ours, known := w.known[folded]; known {
		return &translation{theirs: text, ours: ours, known: true}
	}
	t := &translation{theirs: text, ours: text, suspect: w.column == schema.Field && schema.SuggestsAccount(folded)}
	if cell.Absent(text) && w.column != schema.Decision {
		t.ours = ""
	} else if w.column == schema.Currency {
		t.ours = cmp.Or(cell.Currency(strings.ToUpper(folded)), strings.ToUpper(text))
	}
	return t
}

// translate returns our word for text, or else text itself.
func (d *decoder) translate(c schema.Column, text string) (word string, known bool) {
	t := d.dictionary(c).lookUp(text)
	return t.ours, t.known
}

func (d *decoder) word(c schema.Column) string { return d.dictionary(c).lookUp(d.text(c)).ours }
