package audit

import (
	"bufio"
	"context"
	"fmt"

	"github.com/segmentio/encoding/json"

	"github.com/tieout/tieout/controls"
)

func (r report) writeJSON(ctx context.Context) error {
	coverage, err := r.Coverage()
	if err != nil {
		return err
	}
	middle, err := json.MarshalIndent(struct {
		UnloggedCount int                  `json:"unlogged_change_count"`
		RunID         string               `json:"test_run_id"`
		Summary       controls.Summary     `json:"summary"`
		Coverage      []controls.Gap       `json:"coverage"`
		Tally         controls.Tally       `json:"tally"`
		Sources       []controls.TableInfo `json:"sources"`
		Settings      controls.Settings    `json:"settings"`
	}{r.UnloggedCount, r.ID, r.Summary, append([]controls.Gap{}, coverage...), r.Tally(), r.Sources(), r.Settings}, "", "  ")
	if err != nil {
		return err
	}
	r.out.WriteString("{")
	unlogged := func(visit func(controls.Unlogged) error) error { return r.EachUnlogged(ctx, visit) }
	if err := writeList(r.out, "unlogged_changes", unlogged); err != nil {
		return err
	}
	fmt.Fprintf(r.out, ",%s,", middle[len("{"):len(middle)-len("\n}")])
	draws, err := r.Draws(ctx)
	if err == nil {
		err = writeList(r.out, "draws", eachOf(draws))
	}
	if err != nil {
		return err
	}
	r.out.WriteString(",")
	err = writeList(r.out, "rows", func(visit func(controls.Row) error) error { return r.eachRow(ctx, controls.Filter{}, visit) })
	if err == nil {
		_, err = r.out.WriteString("\n}\n")
	}
	return err
}

func eachOf[T any](items []T) func(func(T) error) error {
	return func(visit func(T) error) (err error) {
		for i := 0; i < len(items) && err == nil; i++ {
			err = visit(items[i])
		}
		return err
	}
}

// writeList writes one member of an object, with an item on each line.
func writeList[T any](out *bufio.Writer, name string, each func(func(T) error) error) error {
	fmt.Fprintf(out, "\n  %q: [", name)
	separator := "\n    "
	err := each(func(item T) error {
		line, err := json.Append(append(out.AvailableBuffer(), separator...), &item, json.SortMapKeys)
		if separator = ",\n    "; err == nil {
			_, err = out.Write(line)
		}
		return err
	})
	out.WriteString("]")
	return err
}
