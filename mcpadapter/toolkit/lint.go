package toolkit

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Severity says whether a [Finding] breaks hosts or only troubles some.
type Severity string

// The severities of a finding.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Finding is one fault in a tool's definition.
type Finding struct {
	Severity Severity `json:"severity"`
	Tool     string   `json:"tool"`
	Rule     string   `json:"rule"`
	Path     string   `json:"path"` // such as inputSchema.properties.tags
	Message  string   `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s: tool %q: %s: %s [%s]", f.Severity, f.Tool, f.Path, f.Message, f.Rule)
}

// legalName is what hosts and model APIs all accept; MCP itself allows more.
var legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// legalArgument is what model APIs accept as the name of an argument.
var legalArgument = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// Lint reports what would make real hosts refuse or misread tools. Errors are a
// missing, illegal or repeated name, a missing description, a root that is not
// an object or is a combinator, "required" naming no property, a boolean schema
// and an array without "items". Warnings are a list of types, and an input
// without "properties".
func Lint(tools ...*mcp.Tool) []Finding {
	var l linter
	seen := map[string]bool{}
	for _, tool := range tools {
		if tool == nil {
			tool = &mcp.Tool{}
		}
		l.tool = tool.Name
		switch {
		case tool.Name == "":
			l.fail("missing-name", "name", "give the tool a name")
		case !legalName.MatchString(tool.Name):
			l.fail("illegal-name", "name", "use 1 to 64 letters, digits, _ and -")
		case seen[tool.Name]:
			l.fail("repeated-name", "name", "another tool has this name")
		}
		seen[tool.Name] = true
		if strings.TrimSpace(tool.Description) == "" {
			l.fail("missing-description", "description", "say what the tool does and when to call it")
		}
		l.arguments(l.root("inputSchema", tool.InputSchema))
		if tool.OutputSchema != nil {
			l.root("outputSchema", tool.OutputSchema)
		}
	}
	return l.findings
}

type linter struct {
	tool     string
	findings []Finding
}

func (l *linter) fail(rule, path, message string) {
	l.findings = append(l.findings, Finding{SeverityError, l.tool, rule, path, message})
}

func (l *linter) warn(rule, path, message string) {
	l.findings = append(l.findings, Finding{SeverityWarning, l.tool, rule, path, message})
}

// root checks a whole schema, and returns it as plain JSON if it is an object.
func (l *linter) root(path string, schema any) map[string]any {
	var root map[string]any
	if encoded, err := json.Marshal(schema); err != nil || json.Unmarshal(encoded, &root) != nil || root["type"] != "object" {
		l.fail("root-not-object", path, `the root must have "type": "object"`)
	}
	if root == nil {
		return nil
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		if _, ok := root[keyword]; ok {
			l.fail("root-combinator", path+"."+keyword, "hosts refuse a combinator at the root; use plain properties")
		}
	}
	l.schema(path, root, nil)
	return root
}

func (l *linter) arguments(root map[string]any) {
	properties, ok := root["properties"].(map[string]any)
	if !ok && root["type"] == "object" {
		l.warn("no-properties", "inputSchema", `some hosts need "properties", even if it is {}`)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !legalArgument.MatchString(name) {
			l.fail("illegal-name", "inputSchema.properties."+name, "use 1 to 64 letters, digits, _, . and -")
		}
	}
}

// schema checks one schema and those inside it. A branch of a combinator may
// require the properties that are declared around it, given as outer.
func (l *linter) schema(path string, value any, outer []map[string]any) {
	node, ok := value.(map[string]any)
	if !ok {
		if _, ok := value.(bool); ok {
			l.fail("boolean-schema", path, "hosts refuse true and false as schemas; give a type")
		} else {
			l.fail("not-a-schema", path, "a schema must be an object")
		}
		return
	}
	types, several := node["type"].([]any)
	if several {
		l.warn("type-array", path+".type", "some hosts take only one type; use one, or anyOf")
	}
	if _, ok := node["items"]; !ok && (node["type"] == "array" || slices.Contains(types, "array")) {
		l.fail("array-without-items", path, `hosts refuse an array without "items"`)
	}
	scope := append(slices.Clip(outer), node)
	required, _ := node["required"].([]any)
	for _, name := range required {
		if !slices.ContainsFunc(scope, func(s map[string]any) bool { return mayDeclare(s, fmt.Sprint(name)) }) {
			l.fail("required-unknown", path+".required", fmt.Sprintf("%q is required but is not a property", fmt.Sprint(name)))
		}
	}

	for _, keyword := range slices.Sorted(maps.Keys(node)) {
		child, at := node[keyword], path+"."+keyword
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions":
			members, _ := child.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				l.schema(at+"."+name, members[name], nil)
			}
		case "additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems":
			if _, ok := child.(bool); !ok { // here a boolean is usual, and accepted
				l.schema(at, child, nil)
			}
		case "items", "prefixItems", "contains", "propertyNames":
			l.schemas(at, child, nil)
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			l.schemas(at, child, scope)
		}
	}
}

func (l *linter) schemas(path string, value any, outer []map[string]any) {
	list, ok := value.([]any)
	if !ok {
		l.schema(path, value, outer)
	}
	for i, item := range list {
		l.schema(fmt.Sprintf("%s[%d]", path, i), item, outer)
	}
}

// mayDeclare reports whether schema has the property, or could through a reference.
func mayDeclare(schema map[string]any, name string) bool {
	properties, _ := schema["properties"].(map[string]any)
	_, declared := properties[name]
	parts, _ := schema["allOf"].([]any)
	return declared || schema["$ref"] != nil || slices.ContainsFunc(parts, func(part any) bool {
		node, _ := part.(map[string]any)
		return mayDeclare(node, name)
	})
}
