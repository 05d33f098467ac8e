package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

// maxMessage is the longest line or body that is read.
const maxMessage = 64 << 20

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// parse returns the message or the batch in data, or nil if it is neither.
func parse(data []byte) []message {
	messages := make([]message, 1)
	if json.Unmarshal(data, &messages[0]) != nil && json.Unmarshal(data, &messages) != nil {
		return nil
	}
	if len(messages) == 0 || slices.ContainsFunc(messages, func(m message) bool { return m.Version != "2.0" }) {
		return nil
	}
	return messages
}

// loosely decodes what it can of a peer's JSON; the rest stays zero.
func loosely[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// key makes two spellings of one id equal, and keeps 1 apart from "1".
func key(id json.RawMessage) string {
	if text := loosely[*string](id); text != nil && len(id) > 0 && id[0] == '"' {
		return `"` + *text
	}
	return string(id)
}

// exchange pairs the host's requests with the server's replies.
type exchange struct {
	record func(Record)

	mu      sync.Mutex
	pending map[string][]Record // by id, oldest first, should a host repeat one
}

func newExchange(record func(Record)) *exchange {
	return &exchange{record: record, pending: map[string][]Record{}}
}

func (e *exchange) fromHost(messages []message) {
	for _, m := range messages {
		params := loosely[struct {
			Name                 string
			Arguments, RequestID json.RawMessage
		}](m.Params)
		if m.Method == "notifications/cancelled" {
			e.finish(key(params.RequestID), func(r *Record) { r.Status, r.Message = Cancelled, "The host cancelled the request." })
		}
		if m.Method == "" || m.ID == nil {
			continue
		}
		request := Record{Kind: KindRequest, Time: time.Now(), Method: m.Method, Arguments: m.Params}
		if m.Method == "tools/call" {
			request.Tool, request.Arguments = params.Name, params.Arguments
		}
		e.mu.Lock()
		e.pending[key(m.ID)] = append(e.pending[key(m.ID)], request)
		e.mu.Unlock()
	}
}

func (e *exchange) fromServer(messages []message) {
	for _, m := range messages {
		if m.Method == "" { // the server's own requests have ids of their own
			e.finish(key(m.ID), func(r *Record) {
				r.Result, r.Error = m.Result, m.Error
				r.Status, r.Message = outcome(m)
			})
		}
	}
}

func (e *exchange) finish(id string, complete func(*Record)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	waiting := e.pending[id]
	if len(waiting) == 0 {
		return
	}
	if e.pending[id] = waiting[1:]; len(waiting) == 1 {
		delete(e.pending, id)
	}
	request := waiting[0]
	request.Duration = stats.Since(request.Time)
	complete(&request)
	e.record(request)
}

// abandon records the requests that will now never be answered.
func (e *exchange) abandon(status, why string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	requests := slices.Concat(slices.Collect(maps.Values(e.pending))...)
	clear(e.pending)
	slices.SortFunc(requests, func(a, b Record) int { return a.Time.Compare(b.Time) })
	for _, request := range requests {
		request.Status, request.Message, request.Duration = status, why, stats.Since(request.Time)
		e.record(request)
	}
}

var statusWord = regexp.MustCompile(`^[a-z_]{1,32}$`)

func outcome(reply message) (status, why string) {
	if failure := loosely[*struct {
		Code    int
		Message string
	}](reply.Error); failure != nil {
		return ProtocolError, plain.Clip(fmt.Sprintf("%s (%d)", failure.Message, failure.Code), 500)
	}
	result := loosely[struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent struct{ Status, Message string }
	}](reply.Result)
	if !result.IsError {
		return Success, ""
	}
	status, why = result.StructuredContent.Status, result.StructuredContent.Message
	if !statusWord.MatchString(status) || status == Success {
		status = ToolError
	}
	for _, content := range result.Content {
		why = cmp.Or(why, content.Text)
	}
	return status, plain.Clip(why, 500)
}
