package report

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tieout/tieout/evidence"
)

// jsonWriter keeps the first error, so that a document reads top to bottom.
type jsonWriter struct {
	out *bufio.Writer
	ctx context.Context
	err error
}

// writeJSON writes the paper's fields, then its long lists with an item a line.
func writeJSON(out *bufio.Writer, d *document) error {
	w := &jsonWriter{out: out, ctx: d.ctx}
	openObject(w, d.WorkingPaper)
	writeList(w, "unlogged_changes", d.EachUnlogged)
	put(out, ",\n  \"draws\": [")
	for i, draw := range d.Draws {
		if i > 0 {
			put(out, ",")
		}
		openObject(w, draw)
		writeList(w, "rows", func(ctx context.Context, yield func(evidence.DrawnRow) error) error {
			return d.EachDrawn(ctx, draw, yield)
		})
		writeList(w, "excluded", func(ctx context.Context, yield func(evidence.DrawExclusion) error) error {
			return d.EachExcluded(ctx, draw, yield)
		})
		put(out, "\n}")
	}
	put(out, "]")
	writeList(w, "rows", d.EachRow)
	writeList(w, "cases", d.EachCase)
	put(out, "\n}\n")
	return w.err
}

// openObject writes a struct without its closing brace.
func openObject[T any](w *jsonWriter, value T) {
	encoded, err := json.MarshalIndent(value, "", "  ")
	w.err = cmp.Or(w.err, err)
	put(w.out, strings.TrimSuffix(string(encoded), "\n}"))
}

func writeList[T any](w *jsonWriter, name string, list func(context.Context, func(T) error) error) {
	if w.err != nil {
		return
	}
	put(w.out, ",\n  \""+name+"\": [")
	separator := "\n    "
	w.err = list(w.ctx, func(item T) error {
		encoded, err := json.Marshal(item)
		if err == nil {
			put(w.out, separator)
			_, err = w.out.Write(encoded)
		}
		separator = ",\n    "
		return err
	})
	put(w.out, "]")
}
