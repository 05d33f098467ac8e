// Package mcptest is a mock-erp in memory with a client connected to it, for
// testing an agent or anything else that calls the tools. It touches no file.
package mcptest

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/mcpadapter/toolkit"
	"github.com/tieout/tieout/store/demo"
	"github.com/tieout/tieout/store/memory"
)

// ERP is a running mock-erp. It stops when the test ends.
type ERP struct {
	// Session is the connection to hand to the agent under test.
	Session *mcp.ClientSession
	// Source is the data, which a test can edit between calls.
	Source *controlstest.Source
	// Service is behind the tools. Its Log shows what the agent read.
	Service *evidence.Service
	t       testing.TB
}

// Demo starts a mock-erp on the demo data.
func Demo(t testing.TB, options ...mcpadapter.Option) *ERP {
	t.Helper()
	data, err := demo.Data()
	if err != nil {
		t.Fatal(err)
	}
	return New(t, data, options...)
}

// New starts a mock-erp on data, with no rate limit. As on real exports, it gives
// evidence only under [mcpadapter.WithUser], unless the data is for training.
func New(t testing.TB, data controls.Data, options ...mcpadapter.Option) *ERP {
	t.Helper()
	source := controlstest.NewSource(data)
	service, err := evidence.New(evidence.Config{Source: source, Ledger: memory.NewLedger(), Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Close() })
	server, err := mcpadapter.NewServer(service, slices.Insert(options, 0, mcpadapter.WithKit(toolkit.WithRate(0)))...)
	if err != nil {
		t.Fatal(err)
	}
	return &ERP{Session: Connect(t, server), Source: source, Service: service, t: t}
}

// Connect returns a client's session with any server, in memory.
func Connect(t testing.TB, server *mcp.Server) *mcp.ClientSession {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "mcptest"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// Args are a tool's arguments.
type Args = map[string]any

// Reply is a tool's answer.
type Reply struct {
	Status     toolkit.Status `json:"status"`
	Message    string         `json:"message"`
	NextCursor string         `json:"next_cursor"`
	// JSON is the whole of it.
	JSON string `json:"-"`
	t    testing.TB
}

// Call calls a tool. A refusal is a reply like any other, and does not fail the test.
func (e *ERP) Call(tool string, args Args) Reply {
	e.t.Helper()
	return Call(e.t, e.Session, tool, args)
}

// Call is [ERP.Call] on any session, such as one with a server of your own.
func Call(t testing.TB, session *mcp.ClientSession, tool string, args Args) Reply {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	reply := Reply{t: t}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			reply.JSON += text.Text
		}
	}
	reply.Decode(&reply)
	return reply
}

// Decode unmarshals the reply into value.
func (r Reply) Decode(value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.JSON), value); err != nil {
		r.t.Fatalf("%v in the reply %s", err, r.JSON)
	}
}

// Want fails the test, with a diff, unless the reply matches a JSON object.
// Fields that want leaves out are not compared, at any depth; lists must have
// the same length.
func (r Reply) Want(want string) {
	r.t.Helper()
	var wanted, got any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		r.t.Fatalf("%v in %s", err, want)
	}
	r.Decode(&got)
	if diff := cmp.Diff(wanted, narrow(got, wanted)); diff != "" {
		r.t.Errorf("%s: %s\n(-want +got):\n%s", r.Status, r.Message, diff)
	}
}

// narrow drops from got the fields that want lacks.
func narrow(got, want any) any {
	switch got := got.(type) {
	case map[string]any:
		if want, ok := want.(map[string]any); ok {
			for name := range got {
				if _, wanted := want[name]; wanted {
					got[name] = narrow(got[name], want[name])
				} else {
					delete(got, name)
				}
			}
		}
	case []any:
		if want, ok := want.([]any); ok {
			for i := range min(len(got), len(want)) {
				got[i] = narrow(got[i], want[i])
			}
		}
	}
	return got
}
