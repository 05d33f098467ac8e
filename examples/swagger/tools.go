package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type services []*service

func (all services) register(kit *toolkit.Kit) {
	tool := func(name, description string) toolkit.Tool {
		return toolkit.Tool{Name: name, Description: description, ReadOnly: true}
	}
	toolkit.Add(kit, tool("list_services", "Step 1: lists the services whose API documents can be read."), all.listServices)
	toolkit.Add(kit, tool("list_apis", "Step 2: lists a service's operations, grouped by tag. Narrow a large API with group or query."), all.listAPIs)
	toolkit.Add(kit, tool("get_api", "Step 3: gives one operation's parameters, body, responses and security. Each $ref stays a reference, for get_components."), all.getAPI)
	toolkit.Add(kit, tool("get_components", "Step 4: gives the schemas and other components that $refs name. With no refs, it lists those that exist."), all.getComponents)
	kit.Server().AddPrompt(&mcp.Prompt{
		Name:        "learn_api",
		Title:       "Learn an API",
		Description: "Finds the operations for a task and explains how to call them.",
		Arguments: []*mcp.PromptArgument{
			{Name: "task", Description: "What you want to do with the API."},
			{Name: "service", Description: "The service to use, if you know it."},
		},
	}, toolkit.Guard(kit, "learn_api", learnAPI))
}

func learnAPI(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := `Work out how to call an API from its document, reading no more than you need:
1. Call list_services and choose the service.
2. Call list_apis for it, with a group or a query if it is large, and choose the operations.
3. Call get_api for each of them.
4. Call get_components for the $refs in the parameters, the body and the successful responses, and for the security schemes.
Whenever a reply has next_cursor, more remains. Then give the method, URL, authentication and required fields, with an example request and response. Use only what the document says, and say what it leaves out.`
	for _, name := range []string{"service", "task"} {
		if value := request.Params.Arguments[name]; value != "" {
			text += fmt.Sprintf("\nThe %s: %s", name, value)
		}
	}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}

// inService is embedded in the input of each tool that reads one document.
type inService struct {
	Service string `json:"service" pattern:"\\S" jsonschema:"A name from list_services."`
}

// open returns a service's document, and a sentence to add to the reply if that
// may be out of date.
func (all services) open(ctx context.Context, in inService) (d *document, caveat string, err error) {
	var names []string
	for _, s := range all {
		if textmatch.Fold(s.name) != textmatch.Fold(in.Service) {
			names = append(names, s.name)
			continue
		}
		switch d, err = s.current(ctx, true); {
		case d == nil:
			return nil, "", toolkit.Errorf(toolkit.Unavailable, "The document of %s cannot be read: %s. Other services are not affected.", s.name, explain(err))
		case err != nil:
			caveat = fmt.Sprintf(" This is the last good copy, as the document cannot be read now: %s.", explain(err))
		}
		return d, caveat, nil
	}
	return nil, "", toolkit.Errorf(toolkit.NotFound, "There is no service %.80q. The services are: %s.", in.Service, clip(strings.Join(names, ", "), 1000))
}

func explain(err error) string { return clip(err.Error(), 300) }
