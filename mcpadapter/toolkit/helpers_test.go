package toolkit_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type none = struct{}

func newKit(options ...toolkit.Option) *toolkit.Kit {
	quiet := toolkit.WithTrace(slog.New(slog.DiscardHandler))
	return toolkit.New(mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), append([]toolkit.Option{quiet}, options...)...)
}

func named(name string) toolkit.Tool { return toolkit.Tool{Name: name, Description: "A test tool."} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, kit *toolkit.Kit, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	must(kit.Server().Connect(context.Background(), serverEnd, nil))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "tester"}, options).Connect(context.Background(), clientEnd, nil))
	t.Cleanup(func() { session.Close() })
	return session
}

func decode[T any](data []byte) T {
	var value T
	err := json.Unmarshal(data, &value)
	return must(value, err)
}

func definition(t *testing.T, session *mcp.ClientSession, name string) *mcp.Tool {
	t.Helper()
	for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
		if tool.Name == name {
			return tool
		}
	}
	t.Fatalf("no tool %s", name)
	return nil
}

type reply struct {
	Status  toolkit.Status
	Message string
	text    string
}

// call calls a tool and checks what must hold for every reply.
func call(t *testing.T, session *mcp.ClientSession, name, arguments string) reply {
	t.Helper()
	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)}))
	text := result.Content[0].(*mcp.TextContent).Text
	r := decode[reply]([]byte(text))
	r.text = text
	object := decode[any]([]byte(text))
	if diff := cmp.Diff(object, decode[any](must(json.Marshal(result.StructuredContent)))); diff != "" {
		t.Errorf("text and structuredContent differ:\n%s", diff)
	}
	if result.IsError != (r.Status != toolkit.Success) || r.Message == "" || len(text) >= toolkit.MaxReply {
		t.Errorf("isError %v with %d bytes: %.200s", result.IsError, len(text), text)
	}
	schema := decode[*jsonschema.Schema](must(json.Marshal(definition(t, session, name).OutputSchema)))
	if err := must(schema.Resolve(nil)).Validate(object); err != nil {
		t.Errorf("%.200s breaks the output schema: %v", text, err)
	}
	return r
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *logBuffer) option() toolkit.Option {
	return toolkit.WithTrace(slog.New(slog.NewTextHandler(b, nil)))
}
