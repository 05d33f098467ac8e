package toolkit_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shopspring/decimal"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type verdict uint8

func (v verdict) String() string               { return [...]string{"pass", "fail"}[v] }
func (v verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }
func (verdict) JSONSchema() *jsonschema.Schema { return toolkit.Enum[verdict](0, 1) }

type base struct {
	ID     string `json:"id" jsonschema:"The id." pattern:"^C"`
	Hidden int    `json:"name"`
}

type leaf struct {
	Items []string `json:"items"`
}

type everything struct {
	base
	Name     string             `json:"name"`
	Skipped  string             `json:"-"`
	Verdicts map[string]verdict `json:"verdicts"`
	List     []verdict          `json:"list"`
	Amount   decimal.Decimal    `json:"amount"`
	At       time.Time          `json:"at,omitzero"`
	Count    uint               `json:"count,string"`
	Leaf     *leaf              `json:"leaf"`
	Leaves   []leaf             `json:"leaves"`
}

var decimalAsString = toolkit.WithSchema[decimal.Decimal](&jsonschema.Schema{Type: "string"})

func TestSchemas(t *testing.T) {
	kit := newKit(decimalAsString)
	toolkit.Add(kit, named("all"), func(context.Context, none) (everything, string, error) {
		return everything{base: base{ID: "C1"}, Name: `"null"`, Leaves: []leaf{{}}}, "", nil
	})
	session := connect(t, kit, nil)
	tool := definition(t, session, "all")
	if got := string(must(json.Marshal(tool.InputSchema))); got != `{"additionalProperties":false,"properties":{},"type":"object"}` {
		t.Errorf("empty input: %s", got)
	}
	const verdict, leaf = `{"type":"string","enum":["pass","fail"]}`,
		`{"type":"object","required":["items"],"properties":{"items":{"type":"array","items":{"type":"string"}}}}`
	got := decode[map[string]any](must(json.Marshal(tool.OutputSchema)))["properties"].(map[string]any)
	delete(got, "status")
	delete(got, "message")
	if diff := cmp.Diff(decode[map[string]any]([]byte(`{
		"id":{"type":"string","description":"The id.","pattern":"^C"}, "name":{"type":"string"},
		"verdicts":{"type":"object","additionalProperties":`+verdict+`}, "list":{"type":"array","items":`+verdict+`},
		"amount":{"type":"string"}, "at":{"type":"string","format":"date-time"}, "count":{"type":"string"},
		"leaf":`+leaf+`, "leaves":{"type":"array","items":`+leaf+`}}`)), got); diff != "" {
		t.Error(diff)
	}
	const want = `{"status":"success","message":"Done.","id":"C1","name":"\"null\"","verdicts":{},"list":[],"amount":"0","count":"0","leaves":[{"items":[]}]}`
	if got := call(t, session, "all", `{}`).text; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Whatever is nil, a reply obeys its schema, and free-form values arrive unchanged.
func TestNullsProperty(t *testing.T) {
	type out struct {
		First *leaf              `json:"first"`
		Free  any                `json:"free"`
		Raw   json.RawMessage    `json:"raw"`
		Map   map[string][]*leaf `json:"map"`
		Last  *int               `json:"last"`
	}
	random := rand.New(rand.NewPCG(1, 2))
	var free func(depth int) any
	free = func(depth int) any {
		switch n := random.IntN(6); {
		case depth > 0 && n < 2:
			return []any{free(depth - 1), free(depth - 1), []any{}}
		case depth > 0 && n < 4:
			return map[string]any{`a"\`: free(depth - 1), "null": free(depth - 1), "": map[string]any{}}
		}
		return []any{nil, "null", "}],\n", -1.5e30, true}[random.IntN(5)]
	}
	someLeaf := func() *leaf { return []*leaf{nil, {}, {Items: []string{"x"}}}[random.IntN(3)] }
	values := make(chan out, 1)
	kit := newKit()
	toolkit.Add(kit, named("any"), func(context.Context, none) (out, string, error) { return <-values, "", nil })
	session := connect(t, kit, nil)
	if findings := toolkit.Lint(definition(t, session, "any")); len(findings) > 0 {
		t.Error(findings)
	}
	for range 100 {
		value := out{First: someLeaf(), Free: free(3), Map: map[string][]*leaf{"a": nil, "b": {someLeaf(), someLeaf()}}}
		values <- value
		if diff := cmp.Diff(value.Free, decode[out]([]byte(call(t, session, "any", `{}`).text)).Free); diff != "" {
			t.Fatal(diff)
		}
	}
}

func addPanic[In, Out any](name string) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	toolkit.Add(newKit(), named(name), func(context.Context, In) (out Out, _ string, _ error) { return out, "", nil })
	return ""
}

func TestMistakesNameTheFix(t *testing.T) {
	type tree struct{ Children []tree }
	type clash struct {
		Status string `json:"status"`
	}
	type badDefault struct {
		N int `json:"n" min:"1" default:"0"`
	}
	for want, got := range map[string]string{
		"contains itself":         addPanic[none, tree]("t"),
		"toolkit.WithSchema":      addPanic[none, everything]("t"),
		"belongs to the envelope": addPanic[none, clash]("t"),
		"is not a struct":         addPanic[[]string, none]("t"),
		"minimum":                 addPanic[badDefault, none]("t"),
		"illegal-name":            addPanic[none, none]("a.b"),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLint(t *testing.T) {
	rules := func(tools ...*mcp.Tool) string {
		var found []string
		for _, f := range toolkit.Lint(tools...) {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule, " ", strings.TrimPrefix(f.Path, "inputSchema")))
		}
		return strings.Join(found, "; ")
	}
	object := func(rest string) string { return `{"type":"object","properties":` + rest + `}` }
	for schema, want := range map[string]string{
		object(`{"type":{"type":"string"},"items":{"default":true}},"additionalProperties":false`): "",
		object(`{"a":{"properties":{"x":{}},"oneOf":[{"required":["x"]}]}}`):                       "",
		`null`:                         "error root-not-object ",
		`true`:                         "error root-not-object ",
		`{"type":"string"}`:            "error root-not-object ",
		`{"type":"object"}`:            "warning no-properties ",
		object(`{},"required":["a"]`):  "error required-unknown .required",
		object(`{},"anyOf":[{}]`):      "error root-combinator .anyOf",
		object(`{"a":true}`):           "error boolean-schema .properties.a",
		object(`{"a":"string"}`):       "error not-a-schema .properties.a",
		object(`{"a b":{}}`):           "error illegal-name .properties.a b",
		object(`{"a":{"items":true}}`): "error boolean-schema .properties.a.items",
		object(`{},"$defs":{"d":{"anyOf":[{"type":"array"}]}}`): "error array-without-items .$defs.d.anyOf[0]",
		object(`{"a":{"type":["null","array"]}}`):               "warning type-array .properties.a.type; error array-without-items .properties.a",
	} {
		if got := rules(&mcp.Tool{Name: "t", Description: "d", InputSchema: json.RawMessage(schema)}); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
	valid := json.RawMessage(object(`{}`))
	twin := &mcp.Tool{Name: "t", Description: "d", InputSchema: valid}
	const want = "error missing-name name; error missing-description description; error repeated-name name"
	if got := rules(&mcp.Tool{Description: " ", InputSchema: valid}, twin, twin); got != want {
		t.Errorf("got %q", got)
	}
}
