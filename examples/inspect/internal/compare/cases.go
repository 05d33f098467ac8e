// Package compare scores how well models choose a server's tools and fill in their arguments.
package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tailscale/hujson"
)

// Suite is a file of cases.
type Suite struct {
	About  string `json:"about"`
	System string `json:"system"` // follows the server's instructions in the system message
	Cases  []Case `json:"cases"`
}

// Case is a prompt and what a model should do with it.
type Case struct {
	Name   string `json:"name"`
	Prompt string `json:"prompt"`
	Tool   string `json:"tool"`
	// Arguments are the values that matter; others are free. Null means that
	// the argument must be left out, or have its default.
	Arguments map[string]any `json:"arguments"`
	Abstain   bool           `json:"abstain"` // no tool should be called
}

// ParseSuite reads JSON that may have comments.
func ParseSuite(content []byte) (Suite, error) {
	var suite Suite
	standard, err := hujson.Standardize(bytes.Clone(bytes.TrimPrefix(content, []byte("\ufeff"))))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(standard))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&suite)
	}
	if err == nil && len(suite.Cases) == 0 {
		err = errors.New("no cases")
	}
	if err != nil {
		return suite, fmt.Errorf(`%w; write {"cases": [{"prompt": ..., "tool": ..., "arguments": {...}}, {"prompt": ..., "abstain": true}]}`, err)
	}
	seen := map[string]bool{}
	for i := range suite.Cases {
		c := &suite.Cases[i]
		c.Name = cmp.Or(c.Name, fmt.Sprintf("case-%d", i+1))
		switch {
		case seen[c.Name]:
			return suite, fmt.Errorf("two cases are named %q", c.Name)
		case strings.TrimSpace(c.Prompt) == "":
			return suite, fmt.Errorf("%s needs a prompt", c.Name)
		case c.Abstain == (c.Tool != ""), c.Abstain && c.Arguments != nil:
			return suite, fmt.Errorf(`%s needs either a "tool" or "abstain": true`, c.Name)
		}
		seen[c.Name] = true
	}
	return suite, nil
}

// judge scores the answers to one case.
type judge struct {
	Case
	schema *jsonschema.Resolved // nil when the model should abstain
}

// newJudge refuses a case that no model could pass, before any money is spent on it.
func newJudge(c Case, tools []*mcp.Tool) (judge, error) {
	if c.Abstain {
		return judge{Case: c}, nil
	}
	i := slices.IndexFunc(tools, func(t *mcp.Tool) bool { return t.Name == c.Tool })
	if i < 0 {
		return judge{}, fmt.Errorf("case %s expects the tool %q, which the server does not offer", c.Name, c.Tool)
	}
	schema, err := resolve(tools[i], true)
	if err != nil {
		return judge{}, err
	}
	// A case may leave required arguments free.
	partial, err := resolve(tools[i], false)
	if err != nil {
		return judge{}, err
	}
	expected := map[string]any{}
	for name, value := range c.Arguments {
		if properties := schema.Schema().Properties; len(properties) > 0 && properties[name] == nil {
			return judge{}, fmt.Errorf("case %s expects the argument %q, which %s does not have", c.Name, name, c.Tool)
		}
		if value != nil {
			expected[name] = value
		}
	}
	if err := partial.Validate(expected); err != nil {
		return judge{}, fmt.Errorf("case %s expects arguments that %s refuses: %w", c.Name, c.Tool, err)
	}
	return judge{c, schema}, nil
}

func resolve(tool *mcp.Tool, keepRequired bool) (resolved *jsonschema.Resolved, err error) {
	var schema jsonschema.Schema
	encoded, err := json.Marshal(tool.InputSchema)
	if err == nil {
		err = json.Unmarshal(encoded, &schema)
	}
	if !keepRequired {
		schema.Required = nil
	}
	if err == nil {
		resolved, err = schema.Resolve(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("the input schema of %s cannot be used (see `inspect lint`): %w", tool.Name, err)
	}
	return resolved, nil
}

// Verdict is how far an answer got. Each step needs the one before it.
type Verdict struct {
	RightTool      bool   `json:"right_tool"`
	ValidArguments bool   `json:"valid_arguments"`
	Passed         bool   `json:"passed"` // right values, or a correct abstention
	Why            string `json:"why,omitempty"`
}

// score holds every call in an answer to the case, so guessing several never pays.
func (j judge) score(a answer) Verdict {
	switch {
	case len(a.calls) == 0 && (a.finish == "length" || a.finish == "content_filter"):
		return Verdict{Why: "the answer was cut off (" + a.finish + ")"}
	case len(a.calls) == 0 && j.Abstain:
		return Verdict{Passed: true}
	case len(a.calls) == 0:
		return Verdict{Why: "called no tool instead of " + j.Tool}
	}
	for _, call := range a.calls {
		if j.Abstain || call.Name != j.Tool {
			return Verdict{Why: fmt.Sprintf("called %s instead of %s", call.Name, cmp.Or(j.Tool, "no tool"))}
		}
	}
	var wrong string
	for _, call := range a.calls {
		var arguments map[string]any
		if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil {
			return Verdict{RightTool: true, Why: "the arguments are not a JSON object"}
		}
		if err := j.schema.Validate(arguments); err != nil {
			return Verdict{RightTool: true, Why: "invalid arguments: " + strings.TrimPrefix(err.Error(), "validating root: ")}
		}
		wrong = cmp.Or(wrong, j.wrongValue(arguments))
	}
	return Verdict{RightTool: true, ValidArguments: true, Passed: wrong == "", Why: wrong}
}

func (j judge) wrongValue(arguments map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(j.Arguments)) {
		got, want := j.orDefault(name, arguments[name]), j.orDefault(name, j.Arguments[name])
		if !reflect.DeepEqual(got, want) {
			return fmt.Sprintf("%s is %s, not %s", name, show(got), show(want))
		}
	}
	return ""
}

func (j judge) orDefault(name string, value any) any {
	if property := j.schema.Schema().Properties[name]; value == nil && property != nil {
		_ = json.Unmarshal(property.Default, &value) // with no default it stays nil
	}
	return value
}

func show(value any) string {
	if value == nil {
		return "left out"
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
