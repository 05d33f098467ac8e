package toolkit

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tool describes a tool to hosts and models.
type Tool struct {
	Name        string // letters, digits, "_" and "-"; at most 64
	Title       string // for people; optional
	Description string // for the model: what it does and when to call it

	ReadOnly   bool // changes nothing; without it a tool counts as writing
	Additive   bool // writes, but never overwrites or deletes
	Idempotent bool // writes, but a repeat has no further effect
	OpenWorld  bool // reaches systems beyond the server's own data
}

// Handler does a tool's work. In and Out are structs; struct{} suits a tool
// with no input. Out's fields follow "status" and "message" in the reply, so it
// may have neither. The message is a sentence that sums the result up.
//
// A handler fails by returning an [*Error], and should return soon after ctx ends.
type Handler[In, Out any] func(ctx context.Context, in In) (out Out, message string, err error)

// Add adds a tool to the kit's server. Like [net/http.ServeMux.Handle] it
// panics on a mistake in the program: types with no schema, or a definition in
// which [Lint] finds an error.
func Add[In, Out any](k *Kit, tool Tool, handle Handler[In, Out]) {
	in, err := newInput(k.schemas, reflect.TypeFor[In]())
	if err != nil {
		panic(fmt.Errorf("toolkit: input of %s: %w", tool.Name, err))
	}
	out, err := newOutput(k.schemas, reflect.TypeFor[Out]())
	if err != nil {
		panic(fmt.Errorf("toolkit: output of %s: %w", tool.Name, err))
	}
	definition := &mcp.Tool{
		Name:         tool.Name,
		Title:        tool.Title,
		Description:  tool.Description,
		InputSchema:  in.schema,
		OutputSchema: out.schema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    tool.ReadOnly,
			IdempotentHint:  tool.ReadOnly || tool.Idempotent,
			DestructiveHint: new(!tool.ReadOnly && !tool.Additive),
			OpenWorldHint:   new(tool.OpenWorld),
		},
	}
	for _, finding := range Lint(definition) {
		if finding.Severity == SeverityError {
			panic(fmt.Errorf("toolkit: %s", finding))
		}
	}

	// Over HTTP, the SDK marshals the input schema again for every call.
	if encoded, err := json.Marshal(in.schema); err == nil {
		definition.InputSchema = json.RawMessage(encoded)
	}

	k.server.AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := begin(tool.Name, req)
		reply, failure := run(ctx, k, call, func(ctx context.Context) ([]byte, error) {
			var arguments In
			if err := in.decode(req.Params.Arguments, &arguments); err != nil {
				return nil, err
			}
			result, message, err := handle(ctx, arguments)
			if err != nil {
				return nil, err
			}
			return out.encode(&result, message)
		})
		status := Success
		if failure != nil {
			status, reply = failure.Status, envelope(failure.Status, failure.Message)
		}
		k.record(ctx, call, status, len(reply), maskedArguments{in.schema, req.Params.Arguments, k.mask})
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(reply)}},
			StructuredContent: json.RawMessage(reply),
			IsError:           failure != nil,
		}, nil
	})
}
