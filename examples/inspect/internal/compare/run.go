package compare

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

// Plan is a comparison to run.
type Plan struct {
	Endpoint          Endpoint
	Models            []string
	Prices            map[string]Price
	Suite             Suite
	Tools             []*mcp.Tool
	Instructions      string // the server's
	Repeats, Parallel int
}

// Trial is one request to one model.
type Trial struct {
	Model   string       `json:"model"`
	Case    string       `json:"case"`
	Repeat  int          `json:"repeat"`
	Latency stats.Millis `json:"latency_ms"`
	Failure string       `json:"http_failure,omitempty"` // set when there is no answer to score
	Verdict *Verdict     `json:"verdict,omitempty"`
	Calls   []ToolCall   `json:"calls,omitempty"`
	Usage   *Usage       `json:"usage,omitempty"`

	abstain bool
}

// Run asks every model every case. If ctx ends, it reports the answers so far, which were paid for.
func Run(ctx context.Context, plan Plan, progress io.Writer) (*Report, error) {
	var judges []judge
	for _, c := range plan.Suite.Cases {
		j, err := newJudge(c, plan.Tools)
		if err != nil {
			return nil, err
		}
		judges = append(judges, j)
	}
	var models []string
	for _, model := range plan.Models {
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	trials := make([]*Trial, plan.Repeats*len(judges)*len(models))
	fmt.Fprintf(progress, "Sending %s: %s, %s, %s.\n", plain.Count(len(trials), "request"),
		plain.Count(len(models), "model"), plain.Count(len(judges), "case"), plain.Count(plan.Repeats, "repeat"))

	var group errgroup.Group
	group.SetLimit(plan.Parallel)
	var mu sync.Mutex
	done, told := 0, time.Now()
	// Models take turns, so that a slow spell at the endpoint falls on all alike.
	for i := 0; i < len(trials) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			round := i / len(models)
			trial := plan.try(ctx, models[i%len(models)], judges[round%len(judges)])
			trial.Repeat = round/len(judges) + 1
			if trial.Verdict != nil || ctx.Err() == nil {
				trials[i] = &trial
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; time.Since(told) > 5*time.Second {
				fmt.Fprintf(progress, "%d of %d\n", done, len(trials))
				told = time.Now()
			}
			return nil
		})
	}
	_ = group.Wait() // a failed request is a result

	report := &Report{Interrupted: slices.Contains(trials, nil)}
	report.Trials = slices.DeleteFunc(trials, func(t *Trial) bool { return t == nil })
	for _, model := range models {
		report.Models = append(report.Models, tally(model, report.Trials, plan.Prices))
	}
	return report, nil
}

func (p Plan) try(ctx context.Context, model string, j judge) Trial {
	request := chatRequest{Model: model, Tools: chatTools(p.Tools)}
	if system := strings.TrimSpace(p.Instructions + "\n\n" + p.Suite.System); system != "" {
		request.Messages = append(request.Messages, chatMessage{"system", system})
	}
	request.Messages = append(request.Messages, chatMessage{"user", j.Prompt})

	start := time.Now()
	a, err := p.Endpoint.ask(ctx, request)
	trial := Trial{Model: model, Case: j.Name, Latency: stats.Since(start), Calls: a.calls, Usage: a.usage, abstain: j.Abstain}
	if err != nil {
		trial.Failure = plain.Line(err.Error(), 300)
	} else {
		trial.Verdict = new(j.score(a))
	}
	return trial
}
