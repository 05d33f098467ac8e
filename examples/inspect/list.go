package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
)

// listing is everything that a server offers.
type listing struct {
	Server       *mcp.Implementation     `json:"server"`
	Protocol     string                  `json:"protocol"`
	Instructions string                  `json:"instructions,omitempty"`
	Tools        []*mcp.Tool             `json:"tools"`
	Resources    []*mcp.Resource         `json:"resources"`
	Templates    []*mcp.ResourceTemplate `json:"resource_templates"`
	Prompts      []*mcp.Prompt           `json:"prompts"`
}

func listCommand() *cobra.Command {
	var d dialer
	cmd := &cobra.Command{
		Use:   "list (URL | -- COMMAND...)",
		Short: "Show a server's tools, resources and prompts",
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			return d.with(cmd, server, func(ctx context.Context, conn connection) error {
				l := gather(ctx, conn, cmd.ErrOrStderr())
				if d.json {
					return printJSON(cmd.OutOrStdout(), l)
				}
				return l.print(cmd.OutOrStdout())
			})
		},
	}
	d.addFlags(cmd)
	return cmd
}

func gather(ctx context.Context, conn connection, stderr io.Writer) listing {
	hello := conn.InitializeResult()
	can := cmp.Or(hello.Capabilities, &mcp.ServerCapabilities{})
	return listing{
		Server: cmp.Or(hello.ServerInfo, &mcp.Implementation{}), Protocol: hello.ProtocolVersion, Instructions: hello.Instructions,
		Tools:     conn.tools,
		Resources: collect(can.Resources != nil, conn.Resources(ctx, nil), stderr),
		Templates: collect(can.Resources != nil, conn.ResourceTemplates(ctx, nil), stderr),
		Prompts:   collect(can.Prompts != nil, conn.Prompts(ctx, nil), stderr),
	}
}

// collect keeps what it can: many servers announce resources and then refuse to list templates.
func collect[T any](offered bool, all func(func(*T, error) bool), stderr io.Writer) []*T {
	items := []*T{}
	if !offered {
		return items
	}
	for item, err := range all {
		if err != nil {
			fmt.Fprintln(stderr, "inspect:", plain.Line(err.Error(), 300))
		} else if item != nil {
			items = append(items, item)
		}
		if len(items) == maxTools {
			fmt.Fprintf(stderr, "inspect: a list was cut at %d items\n", maxTools)
			break
		}
	}
	return items
}

func (l listing) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s, protocol %s, %s\n", plain.Line(l.Server.Name+" "+l.Server.Version, 200), plain.Line(l.Protocol, 20), plain.Count(len(l.Tools), "tool"))
	for _, tool := range l.Tools {
		effect := "may write"
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			effect = "read-only"
		}
		fmt.Fprintf(w, "\n%s (%s)\n  %s\n", plain.Line(tool.Name, 200), effect, plain.Line(tool.Description, 600))
		for _, a := range argumentsOf(tool) {
			fmt.Fprintf(w, "    %s\t%s\t%s\n", plain.Line(a.name, 64), plain.Line(a.summary(), 70), plain.Line(a.Description, 160))
		}
	}
	if len(l.Resources)+len(l.Templates)+len(l.Prompts) > 0 {
		fmt.Fprintln(w)
	}
	row := func(kind, name, description string) {
		fmt.Fprintf(w, "%s\t%s\t%s\n", kind, plain.Line(name, 200), plain.Line(description, 160))
	}
	for _, resource := range l.Resources {
		row("resource", resource.URI, resource.Description)
	}
	for _, template := range l.Templates {
		row("template", template.URITemplate, template.Description)
	}
	for _, prompt := range l.Prompts {
		row("prompt", prompt.Name, prompt.Description)
	}
	return w.Flush()
}

// property is the little of a schema that list and call need.
type property struct {
	Type         any // a name or a list of names
	Description  string
	Enum         []any
	Default      json.RawMessage
	Items        *property
	AnyOf, OneOf []property
}

// types lists what the value may be, null aside.
func (p property) types() []string {
	names, several := p.Type.([]any)
	if !several {
		names = []any{p.Type}
	}
	var types []string
	for _, name := range names {
		if text, ok := name.(string); ok && text != "null" {
			types = append(types, text)
		}
	}
	for _, branch := range slices.Concat(p.AnyOf, p.OneOf) {
		types = append(types, branch.types()...)
	}
	return types
}

type argument struct {
	property
	name     string
	required bool
}

func (a argument) summary() string {
	kinds := a.types()
	if len(a.Enum) > 0 {
		kinds = nil
		for _, value := range a.Enum {
			kinds = append(kinds, fmt.Sprint(value))
		}
	}
	text := cmp.Or(strings.Join(kinds, "|"), "any")
	if a.required {
		return text + ", required"
	} else if a.Default != nil {
		return text + " = " + string(a.Default)
	}
	return text
}

// argumentsOf lists a tool's arguments, the required ones first.
func argumentsOf(tool *mcp.Tool) []argument {
	var schema struct {
		Properties map[string]property
		Required   []string
	}
	// Unmarshal fills in what it can of a faulty schema; lint reports the rest.
	encoded, _ := json.Marshal(tool.InputSchema)
	_ = json.Unmarshal(encoded, &schema)
	var required, optional []argument
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if slices.Contains(schema.Required, name) {
			required = append(required, argument{schema.Properties[name], name, true})
		} else {
			optional = append(optional, argument{schema.Properties[name], name, false})
		}
	}
	return append(required, optional...)
}
