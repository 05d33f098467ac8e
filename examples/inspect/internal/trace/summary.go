package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

const (
	recentCalls = 15 // kept for each tool, and for all together
	// maxMessages is how many different messages are told apart for one tool and status.
	maxMessages = 5
	maxStray    = 10
)

// Summary is what a trace shows. A call is the use of a tool, a resource or a
// prompt; the handshake and listings are only counted.
type Summary struct {
	From       time.Time `json:"from,omitzero"`
	To         time.Time `json:"to,omitzero"`
	All        Group     `json:"all"`
	Tools      []*Group  `json:"tools"`  // busiest first
	Errors     []*Fault  `json:"errors"` // commonest first
	Other      int       `json:"other_requests"`
	StrayLines int       `json:"stray_lines"`
	Stray      []string  `json:"stray"` // the first few
	Unreadable int       `json:"unreadable_lines"`

	moments []moment
}

// Group is the calls of one tool, or of all.
type Group struct {
	Name    string         `json:"name"`
	Success stats.Ratio    `json:"success"`
	Latency *stats.Latency `json:"latency_ms"` // of the calls that were answered
	Recent  []Record       `json:"-"`          // newest first

	durations []stats.Millis
}

// Failed is the number of calls that did not succeed.
func (g *Group) Failed() int { return g.Success.Of - g.Success.Count }

// Fault is one kind of failure.
type Fault struct {
	Tool    string    `json:"tool"`
	Status  string    `json:"status"`
	Message string    `json:"message"`
	Count   int       `json:"count"`
	Last    time.Time `json:"last"`
}

type moment struct {
	millis int64
	failed bool
}

// Name is the tool that a record belongs to, or its method.
func (r Record) Name() string { return cmp.Or(r.Tool, r.Method) }

// Summarize reads a trace. It keeps a few bytes for each call, and counts lines that it cannot read.
func Summarize(r io.Reader) (*Summary, error) {
	s := &Summary{All: Group{Name: "all"}, Errors: []*Fault{}, Stray: []string{}}
	tools, faults := map[string]*Group{}, map[[2]string][]*Fault{}
	err := eachLine(r, func(line []byte) error {
		var record Record
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &record) != nil || record.Kind != KindStray && record.Kind != KindRequest:
			s.Unreadable++
		case record.Kind == KindStray:
			if s.StrayLines++; len(s.Stray) < maxStray {
				s.Stray = append(s.Stray, record.Message)
			}
		case !slices.Contains([]string{"tools/call", "resources/read", "prompts/get"}, record.Method):
			s.Other++
			// These two go unanswered or are refused in normal use.
			if record.Method != "server/discover" && record.Method != "subscriptions/listen" {
				s.addFault(faults, record)
			}
		default:
			if tools[record.Name()] == nil {
				tools[record.Name()] = &Group{Name: record.Name()}
			}
			tools[record.Name()].add(record)
			s.addCall(record)
			s.addFault(faults, record)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if s.Unreadable > 0 && s.All.Success.Of+s.Other+s.StrayLines == 0 {
		return nil, errors.New("this is not a file that `inspect trace` wrote")
	}
	s.Tools = slices.AppendSeq([]*Group{}, maps.Values(tools))
	slices.SortFunc(s.Tools, func(a, b *Group) int { return cmp.Or(b.Success.Of-a.Success.Of, cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(s.Errors, func(a, b *Fault) int { return b.Count - a.Count })
	for _, group := range s.groups() {
		group.Latency = stats.LatencyOf(group.durations)
		slices.Reverse(group.Recent)
	}
	return s, nil
}

func (s *Summary) groups() []*Group { return append(slices.Clone(s.Tools), &s.All) }

func (g *Group) add(call Record) {
	g.Success.Add(call.Status == Success)
	if call.Status != Cancelled && call.Status != NoReply {
		g.durations = append(g.durations, call.Duration)
	}
	g.Recent = append(g.Recent[max(0, len(g.Recent)+1-recentCalls):], call)
}

func (s *Summary) addCall(call Record) {
	if s.All.Success.Of == 0 || call.Time.Before(s.From) {
		s.From = call.Time
	}
	if call.Time.After(s.To) {
		s.To = call.Time
	}
	s.All.add(call)
	s.moments = append(s.moments, moment{call.Time.UnixMilli(), call.Status != Success})
}

func (s *Summary) addFault(faults map[[2]string][]*Fault, call Record) {
	if call.Status == Success {
		return
	}
	kind := [2]string{call.Name(), call.Status}
	i := slices.IndexFunc(faults[kind], func(f *Fault) bool { return f.Message == call.Message })
	if i < 0 {
		if i = min(len(faults[kind]), maxMessages); i == maxMessages {
			call.Message = "(other messages)"
		}
		if i == len(faults[kind]) {
			faults[kind] = append(faults[kind], &Fault{Tool: call.Name(), Status: call.Status, Message: call.Message})
			s.Errors = append(s.Errors, faults[kind][i])
		}
	}
	faults[kind][i].Count++
	faults[kind][i].Last = call.Time
}

// Period says when the calls were made, in the zone in which they were recorded.
func (s *Summary) Period() string {
	to, layout := s.To.In(s.From.Location()), time.DateTime
	if to.Format(time.DateOnly) == s.From.Format(time.DateOnly) {
		layout = time.TimeOnly
	}
	return s.From.Format(time.DateTime) + " to " + to.Format(layout+" MST")
}

// WriteText writes the summary for a terminal.
func (s *Summary) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if s.All.Success.Of == 0 {
		fmt.Fprintf(w, "No calls, and %s.\n", plain.Count(s.Other, "other request"))
	} else {
		fmt.Fprintf(w, "%s, %s successful, %s\n\n", plain.Count(s.All.Success.Of, "call"), s.All.Success.Percent(), s.Period())
		fmt.Fprintln(w, "TOOL\tCALLS\tFAILED\tSUCCESS\tP50\tP95\tP99\tMAX")
		for _, g := range s.groups() {
			latency := "-\t-\t-\t-"
			if l := g.Latency; l != nil {
				latency = fmt.Sprintf("%s\t%s\t%s\t%s", l.P50, l.P95, l.P99, l.Max)
			}
			fmt.Fprintf(w, "%s\t%d\t%d\t%s\t%s\n", plain.Line(g.Name, 64), g.Success.Of, g.Failed(), g.Success.Percent(), latency)
		}
	}
	if len(s.Errors) > 0 {
		fmt.Fprintln(w, "\nErrors")
	}
	for _, f := range s.Errors {
		fmt.Fprintf(w, "  %d\t%s\t%s\t%s\n", f.Count, plain.Line(f.Tool, 64), plain.Line(f.Status, 32), plain.Line(f.Message, 100))
	}
	if len(s.All.Recent) > 0 {
		fmt.Fprintln(w, "\nRecent calls")
	}
	for _, r := range s.All.Recent[:min(5, len(s.All.Recent))] {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\t%s\n", r.Time.Format(time.TimeOnly), plain.Line(r.Name(), 64), plain.Line(r.Status, 32), r.Duration, plain.Line(plain.JSON(r.Arguments), 70))
	}
	if s.StrayLines > 0 {
		fmt.Fprintf(w, "\n%s of stray text on the server's stdout, which breaks hosts. Log to stderr instead.\n", plain.Count(s.StrayLines, "line"))
	}
	for _, text := range s.Stray {
		fmt.Fprintf(w, "  %s\n", plain.Line(text, 160))
	}
	if s.Unreadable > 0 {
		fmt.Fprintf(w, "\n%s of the trace could not be read.\n", plain.Count(s.Unreadable, "line"))
	}
	return w.Flush()
}
