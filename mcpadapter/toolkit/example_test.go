package toolkit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

func Example() {
	type input struct {
		Kind string `json:"kind" enum:"even,odd" jsonschema:"Which numbers to list."`
		toolkit.Paging
	}
	type output struct {
		Numbers []int `json:"numbers"`
		toolkit.Next
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "numbers", Version: "1"}, nil)
	tool := toolkit.Tool{Name: "list_numbers", Description: "Lists even or odd numbers.", ReadOnly: true}
	toolkit.Add(toolkit.New(server), tool, func(_ context.Context, in input) (output, string, error) {
		first := map[string]int{"even": 0, "odd": 1}[in.Kind]
		numbers, next, err := toolkit.Page(in.Paging, toolkit.List[int]{
			Scope: []string{tool.Name, in.Kind},
			Len:   1_000_000,
			At:    func(i int) (int, error) { return first + 2*i, nil },
		})
		return output{numbers, next}, fmt.Sprintf("%d of a million.", len(numbers)), err
	})

	// A program would now call toolkit.ServeStdio(ctx, server, os.Stdin, os.Stdout).
	ctx := context.Background()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	for _, arguments := range []map[string]any{{"kind": "odd", "limit": 3}, {"limit": 3}} {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: arguments})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	}
	// Output:
	// {"status":"success","message":"3 of a million.","numbers":[1,3,5],"next_cursor":"3-dcd3431a156ba324"}
	// {"status":"invalid_request","message":"Invalid arguments: missing properties: [\"kind\"]. This tool takes kind (required), limit, cursor."}
}

func ExampleLint() {
	for _, finding := range toolkit.Lint(&mcp.Tool{
		Name:        "notes.add",
		Description: "Adds a note.",
		InputSchema: map[string]any{"type": "object", "properties": map[string]any{"tags": map[string]any{"type": "array"}}},
	}) {
		fmt.Println(finding.Rule, finding.Path)
	}
	// Output:
	// illegal-name name
	// array-without-items inputSchema.properties.tags
}
