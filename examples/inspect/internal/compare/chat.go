package compare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxAnswer is the most bytes read of one response.
const maxAnswer = 8 << 20

// Endpoint is an OpenAI-compatible chat completions API.
type Endpoint struct {
	URL, Key    string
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
	body, err := json.Marshal(request)
	if err != nil {
		return answer{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	// Prompts and the key go to the endpoint that was named, and nowhere else.
	client := http.Client{Timeout: e.Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return answer{}, failure.Err // without the URL, whose query may hold a key
	} else if err != nil {
		return answer{}, err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(res.Body, maxAnswer)); err != nil {
		return answer{}, err
	}
	var response chatResponse
	if res.StatusCode != http.StatusOK || json.Unmarshal(body, &response) != nil || len(response.Choices) == 0 || response.Choices[0].Message == nil {
		return answer{}, fmt.Errorf("HTTP %d without a completion: %s", res.StatusCode, e.explanation(body))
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

func (e Endpoint) explanation(body []byte) string {
	var failure struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &failure) // any other body is shown as it is
	text := cmp.Or(failure.Error.Message, string(body))
	if e.Key != "" {
		text = strings.ReplaceAll(text, e.Key, "[key]")
	}
	return text
}
