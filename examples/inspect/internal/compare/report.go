package compare

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/shopspring/decimal"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

// Price is what a million tokens cost, in the user's currency.
type Price struct{ Input, Output decimal.Decimal }

// ParsePrice reads MODEL=IN,OUT.
func ParsePrice(text string) (model string, price Price, err error) {
	model, amounts, _ := strings.Cut(text, "=")
	input, output, _ := strings.Cut(amounts, ",")
	if price.Input, err = decimal.NewFromString(strings.TrimSpace(input)); err == nil {
		price.Output, err = decimal.NewFromString(strings.TrimSpace(output))
	}
	if err != nil || price.Input.IsNegative() || price.Output.IsNegative() {
		return "", price, fmt.Errorf("price %q: write MODEL=IN,OUT for a million input and output tokens, such as large=2.5,10", text)
	}
	return model, price, nil
}

// Report is the outcome of a comparison.
type Report struct {
	Interrupted bool     `json:"interrupted,omitempty"`
	Models      []Score  `json:"models"`
	Trials      []*Trial `json:"trials"`
}

// Score is how one model did. Failed requests count in HTTPFailures and nowhere else.
type Score struct {
	Model        string `json:"model"`
	Answers      int    `json:"answers"`
	HTTPFailures int    `json:"http_failures"`

	// The first three are out of the answers to cases that expect a tool.
	RightTool      stats.Ratio `json:"right_tool"`
	ValidArguments stats.Ratio `json:"valid_arguments"`
	RightValues    stats.Ratio `json:"right_values"`
	Abstention     stats.Ratio `json:"correct_abstention"`
	AlwaysRight    stats.Ratio `json:"cases_always_right"`

	Latency *stats.Latency   `json:"latency_ms"`
	Tokens  *Usage           `json:"tokens"` // nil unless every answer gave its usage
	Cost    *decimal.Decimal `json:"cost"`   // nil without tokens or a price
}

func tally(model string, trials []*Trial, prices map[string]Price) Score {
	s := Score{Model: model, Tokens: &Usage{}}
	var latencies []stats.Millis
	missed := map[string]bool{}
	for _, t := range trials {
		switch {
		case t.Model != model:
			continue
		case t.Verdict == nil:
			s.HTTPFailures++
			continue
		case t.abstain:
			s.Abstention.Add(t.Verdict.Passed)
		default:
			s.RightTool.Add(t.Verdict.RightTool)
			s.ValidArguments.Add(t.Verdict.ValidArguments)
			s.RightValues.Add(t.Verdict.Passed)
		}
		s.Answers++
		latencies = append(latencies, t.Latency)
		missed[t.Case] = missed[t.Case] || !t.Verdict.Passed
		if t.Usage == nil || s.Tokens == nil {
			s.Tokens = nil
		} else {
			s.Tokens.Input += t.Usage.Input
			s.Tokens.Output += t.Usage.Output
		}
	}
	for _, miss := range missed {
		s.AlwaysRight.Add(!miss)
	}
	s.Latency = stats.LatencyOf(latencies)
	if price, ok := prices[model]; ok && s.Tokens != nil {
		millions := func(tokens int) decimal.Decimal { return decimal.New(int64(tokens), -6) }
		s.Cost = new(price.Input.Mul(millions(s.Tokens.Input)).Add(price.Output.Mul(millions(s.Tokens.Output))))
	}
	return s
}

// WriteText writes a column for each model, then what went wrong.
func (r *Report) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	labels := []string{"", "Right tool", "Valid arguments", "Right values", "Correct abstention", "Cases always right",
		"Answers", "HTTP failures", "Latency p50, p95", "Tokens in, out", "Cost"}
	for _, s := range r.Models {
		for i, cell := range s.cells() {
			labels[i] += "\t" + cell
		}
	}
	fmt.Fprintln(w, strings.Join(labels, "\n"))

	var misses, failures []string
	for _, t := range r.Trials {
		if t.Verdict == nil {
			failures = append(failures, t.Model+"\t"+t.Failure)
		} else if !t.Verdict.Passed {
			misses = append(misses, t.Model+"\t"+plain.Line(t.Case, 64)+"\t"+plain.Line(t.Verdict.Why, 160))
		}
	}
	writeCounted(w, "Misses", misses)
	writeCounted(w, "HTTP failures", failures)
	if r.Interrupted {
		fmt.Fprintln(w, "\nInterrupted: these figures cover only the requests that had finished.")
	}
	return w.Flush()
}

func (s Score) cells() []string {
	latency, tokens, cost := "-", "not reported", "-"
	if s.Latency != nil {
		latency = fmt.Sprintf("%s, %s", s.Latency.P50, s.Latency.P95)
	}
	if s.Tokens != nil {
		tokens = fmt.Sprintf("%d, %d", s.Tokens.Input, s.Tokens.Output)
	}
	if s.Cost != nil {
		cost = s.Cost.Round(6).String()
	}
	return []string{s.Model, s.RightTool.String(), s.ValidArguments.String(), s.RightValues.String(), s.Abstention.String(),
		s.AlwaysRight.String(), fmt.Sprint(s.Answers), fmt.Sprint(s.HTTPFailures), latency, tokens, cost}
}

// writeCounted writes each different line once, with how often it occurs.
func writeCounted(w io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	for _, line := range lines {
		if counts[line] > 0 {
			fmt.Fprintf(w, "  %dx\t%s\n", counts[line], line)
			delete(counts, line)
		}
	}
}
