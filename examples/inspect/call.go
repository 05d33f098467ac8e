package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
	"github.com/tieout/tieout/examples/internal/cli"
)

func callCommand() *cobra.Command {
	var d dialer
	cmd := &cobra.Command{
		Use:   "call TOOL [NAME=VALUE... | JSON] (URL | -- COMMAND...)",
		Short: "Call one tool and print its result",
		Long: `Calls one tool. A value takes its type from the tool's schema, so 007 stays text
where a string is wanted. Repeat a name to make a list. The exit status is 1 if
the result is an error.`,
		Example: `  inspect call get_case_evidence change_id=CHG-2608-023 requester_user_id=U701 -- tieout mcp
  inspect call get_control_population '{"limit": 5}' http://127.0.0.1:8080/mcp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, rest, err := parseTarget(cmd, args)
			if err != nil {
				return err
			}
			if len(rest) == 0 {
				return errors.New("name a tool; `inspect list` shows them")
			}
			return d.with(cmd, server, func(ctx context.Context, conn connection) error {
				result, err := callTool(ctx, conn, rest[0], rest[1:])
				if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
					fmt.Fprintf(cmd.ErrOrStderr(), "inspect: the server refused the call (%d): %s\n", refusal.Code, plain.Line(refusal.Message, 2000))
					return cli.CheckFailed{}
				} else if err != nil {
					return err
				}
				if d.json {
					err = printJSON(cmd.OutOrStdout(), result)
				} else {
					err = printResult(cmd.OutOrStdout(), result)
				}
				if err == nil && result.IsError {
					return cli.CheckFailed{}
				}
				return err
			})
		},
	}
	d.addFlags(cmd)
	return cmd
}

func callTool(ctx context.Context, conn connection, name string, words []string) (*mcp.CallToolResult, error) {
	var names []string
	for _, tool := range conn.tools {
		names = append(names, tool.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("no tool %q; the server has: %s", name, plain.Line(strings.Join(names, ", "), 2000))
	}
	arguments, err := parseArguments(words, argumentsOf(conn.tools[i]))
	if err != nil {
		return nil, err
	}
	params := &mcp.CallToolParams{Name: name, Arguments: arguments}
	params.SetProgressToken("inspect")
	return conn.CallTool(ctx, params)
}

func parseArguments(words []string, declared []argument) (map[string]json.RawMessage, error) {
	arguments, lists := map[string]json.RawMessage{}, map[string][]json.RawMessage{}
	times := func(name string) (count int) {
		for _, word := range words {
			if strings.HasPrefix(word, name+"=") {
				count++
			}
		}
		return count
	}
	for _, word := range words {
		if strings.HasPrefix(strings.TrimSpace(word), "{") {
			if err := json.Unmarshal([]byte(word), &arguments); err != nil {
				return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
			}
			continue
		}
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return nil, fmt.Errorf("write the argument %q as NAME=VALUE, or give all as one JSON object", word)
		}
		var schema property
		if i := slices.IndexFunc(declared, func(a argument) bool { return a.name == name }); i >= 0 {
			schema = declared[i].property
		}
		// Where a list and something else would both do, a name given once is the latter.
		kinds, whole := schema.types(), strings.HasPrefix(text, "[") && json.Valid([]byte(text))
		if slices.Contains(kinds, "array") && whole && arguments[name] == nil {
			arguments[name] = json.RawMessage(text)
		} else if slices.Contains(kinds, "array") && !whole && (len(kinds) == 1 || times(name) > 1) {
			lists[name] = append(lists[name], typed(text, schema.item()))
			arguments[name], _ = json.Marshal(lists[name]) // the items are valid JSON
		} else if arguments[name] != nil {
			return nil, fmt.Errorf("%s is given twice, and is not a list", name)
		} else {
			arguments[name] = typed(text, schema)
		}
	}
	return arguments, nil
}

// item is the schema of a list's items.
func (p property) item() property {
	for _, candidate := range slices.Concat([]property{p}, p.AnyOf, p.OneOf) {
		if candidate.Items != nil {
			return *candidate.Items
		}
	}
	return property{}
}

func typed(text string, schema property) json.RawMessage {
	if json.Valid([]byte(text)) && !slices.Contains(schema.types(), "string") {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

func printResult(out io.Writer, result *mcp.CallToolResult) error {
	if len(result.Content) == 0 && result.StructuredContent != nil {
		return printJSON(out, result.StructuredContent)
	}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			var indented bytes.Buffer
			if json.Indent(&indented, []byte(c.Text), "", "  ") == nil {
				fmt.Fprintln(out, plain.JSON(indented.Bytes()))
			} else {
				fmt.Fprintln(out, plain.Text(c.Text))
			}
		case *mcp.ImageContent:
			fmt.Fprintf(out, "[%s, %d bytes; --json shows it]\n", plain.Line(c.MIMEType, 50), len(c.Data))
		default:
			if err := printJSON(out, c); err != nil {
				return err
			}
		}
	}
	return nil
}
