package trace

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"html/template"
	"io"
	"math"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

//go:embed dashboard.html
var dashboardHTML string

const (
	timelineBars = 60
	maxShown     = 4000 // bytes of one call's arguments or result
)

type bar struct {
	Start         time.Time
	Calls, Failed int
}

// WriteHTML writes the summary as one page that has no script and loads nothing.
func (s *Summary) WriteHTML(out io.Writer, title string) error {
	bars, busiest := s.timeline()
	page, err := template.New("").Funcs(template.FuncMap{
		"count":  plain.Count,
		"line":   func(raw json.RawMessage) string { return plain.Line(plain.JSON(raw), 200) },
		"indent": indent,
		"reply":  replyOf,
		"share":  func(part, whole int) float64 { return math.Round(1000*float64(part)/float64(max(whole, 1))) / 10 },
		"scaled": s.scaled,
		"clock":  func(t time.Time) string { return t.In(s.From.Location()).Format("Jan 2 15:04:05") },
	}).Parse(dashboardHTML)
	if err != nil {
		return err
	}
	return page.Execute(out, struct {
		*Summary
		Title   string
		Bars    []bar
		Busiest int
	}{s, title, bars, busiest})
}

func (s *Summary) timeline() (bars []bar, busiest int) {
	from := s.From.UnixMilli()
	width := (s.To.UnixMilli()-from)/timelineBars + 1
	bars = make([]bar, timelineBars)
	for i := range bars {
		bars[i].Start = time.UnixMilli(from + int64(i)*width)
	}
	for _, m := range s.moments {
		b := &bars[min((m.millis-from)/width, timelineBars-1)]
		if b.Calls++; m.failed {
			b.Failed++
		}
		busiest = max(busiest, b.Calls)
	}
	return bars, busiest
}

// scaled places a duration from 0 to 100 on a log scale that starts at 0.1 ms and ends at the slowest call.
func (s *Summary) scaled(d stats.Millis) float64 {
	position := func(d stats.Millis) float64 { return math.Log(max(float64(d), 0.11) / 0.1) }
	return math.Round(100 * position(d) / position(s.All.Latency.Max))
}

// replyOf leaves out the text block that repeats a structured result.
func replyOf(r Record) json.RawMessage {
	if r.Result == nil {
		return r.Error
	}
	if structured := loosely[struct{ StructuredContent json.RawMessage }](r.Result).StructuredContent; structured != nil {
		return structured
	}
	return r.Result
}

func indent(raw json.RawMessage) string {
	var indented bytes.Buffer
	if len(raw) > 1<<20 || json.Indent(&indented, raw, "", "  ") != nil {
		return plain.Clip(string(raw), maxShown)
	}
	return plain.Clip(plain.JSON(indented.Bytes()), maxShown)
}
