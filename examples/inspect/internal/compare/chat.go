package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/examples/internal/companion/modelapi"
)

// Endpoint is an OpenAI-compatible chat completions API.
type Endpoint struct {
	API         modelapi.Endpoint
	Timeout     time.Duration
	Temperature *float64 // some models refuse any but their own
}

type chatRequest struct {
	Model       string        `json:"model"`
	Messages    []chatMessage `json:"messages"`
	Tools       []chatTool    `json:"tools,omitempty"`
	Temperature *float64      `json:"temperature,omitempty"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Parameters  any    `json:"parameters,omitempty"`
}

type chatResponse struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      *struct {
			ToolCalls []struct {
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
	}
	Usage *Usage
}

// Usage is the tokens that the endpoint says it used.
type Usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
}

// ToolCall is a call that a model asked for.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type answer struct {
	calls  []ToolCall
	finish string
	usage  *Usage
}

func chatTools(tools []*mcp.Tool) []chatTool {
	var converted []chatTool
	for _, tool := range tools {
		converted = append(converted, chatTool{"function", chatFunction{tool.Name, tool.Description, tool.InputSchema}})
	}
	return converted
}

// ask makes one request and never retries, so that failures show as they are.
func (e Endpoint) ask(ctx context.Context, request chatRequest) (answer, error) {
	request.Temperature = e.Temperature
	ctx, cancel := context.WithTimeoutCause(ctx, e.Timeout, fmt.Errorf("no answer within %s; see --model-timeout", e.Timeout))
	defer cancel()
	var response chatResponse
	if err := e.API.Post(ctx, request, &response); err != nil {
		return answer{}, cmp.Or(context.Cause(ctx), err)
	}
	if len(response.Choices) == 0 || response.Choices[0].Message == nil {
		return answer{}, errors.New("the answer holds no completion")
	}
	a := answer{finish: response.Choices[0].FinishReason, usage: response.Usage}
	for _, call := range response.Choices[0].Message.ToolCalls {
		// Arguments should be JSON inside a string, but some endpoints send the object itself.
		var text string
		if json.Unmarshal(call.Function.Arguments, &text) != nil {
			text = string(call.Function.Arguments)
		}
		a.calls = append(a.calls, ToolCall{call.Function.Name, cmp.Or(strings.TrimSpace(text), "{}")})
	}
	return a, nil
}
