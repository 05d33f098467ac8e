package mcpadapter

import (
	"context"
	_ "embed" // for the texts
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

var (
	//go:embed text/instructions.md
	instructions string
	//go:embed text/procedure.md
	procedure string
	//go:embed text/dictionary.md
	dictionary string
)

const promptName = "test_vendor_changes"

func (a *adapter) addPrompt() {
	a.kit.Server().AddPrompt(&mcp.Prompt{
		Name: promptName, Title: "Test vendor bank account changes",
		Description: "Examine the selected changes and draft a working paper for a person to conclude on.",
		Arguments: []*mcp.PromptArgument{
			{Name: "requester_user_id", Description: "Your user id, if the server does not know it."},
			{Name: "change_id", Description: "One change to examine in place of the selection."},
		},
	}, toolkit.Guard(a.kit, promptName, a.prompt))
}

func (a *adapter) prompt(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text, arguments := procedure+"\n## This run\n\n", request.Params.Arguments
	user := a.caller(ctx, "").User
	if user == "" {
		user = strings.TrimSpace(arguments["requester_user_id"])
	}
	if user == "" {
		text += "Ask the user for their user id, and pass it as requester_user_id.\n"
	} else {
		text += fmt.Sprintf("Pass %.200q as requester_user_id.\n", user)
	}
	if id := strings.TrimSpace(arguments["change_id"]); id != "" {
		text += fmt.Sprintf("Skip step 2, and examine only the change %.200q.\n", id)
	}
	if a.language == controls.Korean {
		text += "Write in Korean.\n"
	}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}
