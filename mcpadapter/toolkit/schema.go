package toolkit

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schemer is a type that gives its own schema. The method is called on a zero
// value, and is promoted from an embedded field just as MarshalJSON is.
type Schemer interface {
	JSONSchema() *jsonschema.Schema
}

// Enum returns the schema of a string that is one of values, as [fmt.Sprint] writes them.
func Enum[T any](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, fmt.Sprint(value))
	}
	return schema
}

// inferrer derives schemas that every host accepts: one type for each value, no
// references, and no boolean schemas. The SDK's inference gives all three.
type inferrer struct {
	given  map[reflect.Type]*jsonschema.Schema
	closed bool           // objects refuse unknown properties
	open   []reflect.Type // the types being described, to catch recursion
}

func (inf *inferrer) root(t reflect.Type) (*jsonschema.Schema, error) {
	schema, err := inf.infer(t)
	if err != nil {
		return nil, err
	}
	if schema.Type != "object" || schema.Properties == nil {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	return schema, nil
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// anyValue admits everything. It needs some keyword, because {} is written as the boolean schema true.
func anyValue() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "object"}, {Type: "array", Items: &jsonschema.Schema{MinProperties: new(0)}},
		{Type: "string"}, {Type: "number"}, {Type: "boolean"}, {Type: "null"},
	}}
}

func (inf *inferrer) infer(t reflect.Type) (*jsonschema.Schema, error) {
	if slices.Contains(inf.open, t) {
		return nil, fmt.Errorf("%s contains itself: give its schema with a JSONSchema method", t)
	}
	inf.open = append(inf.open, t)
	defer func() { inf.open = inf.open[:len(inf.open)-1] }()

	switch {
	case inf.given[t] != nil:
		return inf.given[t].CloneSchemas(), nil
	case t.Kind() == reflect.Pointer:
		return inf.infer(t.Elem())
	case implements[Schemer](t):
		return reflect.New(t).Interface().(Schemer).JSONSchema().CloneSchemas(), nil
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}, nil
	case t == reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}, nil
	case t == reflect.TypeFor[json.RawMessage](), t.Kind() == reflect.Interface:
		return anyValue(), nil
	case implements[json.Marshaler](t):
		return nil, fmt.Errorf("%s has MarshalJSON: give its schema with a JSONSchema method or toolkit.WithSchema", t)
	case implements[encoding.TextMarshaler](t), t.Kind() == reflect.String,
		t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return &jsonschema.Schema{Type: "string"}, nil
	}

	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}, nil
	case zero.CanInt():
		return &jsonschema.Schema{Type: "integer"}, nil
	case zero.CanUint():
		return &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}, nil
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}, nil
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		items, err := inf.infer(t.Elem())
		return &jsonschema.Schema{Type: "array", Items: items}, err
	case t.Kind() == reflect.Map:
		values, err := inf.infer(t.Elem())
		return &jsonschema.Schema{Type: "object", AdditionalProperties: values}, err
	case t.Kind() == reflect.Struct:
		return inf.object(t)
	}
	return nil, fmt.Errorf("%s cannot be written as JSON", t)
}

func (inf *inferrer) object(t reflect.Type) (*jsonschema.Schema, error) {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	if inf.closed {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, f := range jsonFields(t) {
		property, err := inf.infer(f.Type)
		if err == nil {
			if f.quoted && slices.Contains([]string{"integer", "number", "boolean"}, property.Type) {
				property = &jsonschema.Schema{Type: "string"}
			}
			err = applyTags(property, f.Tag)
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		schema.Properties[f.name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, f.name)
		if !f.optional && property.Default == nil {
			schema.Required = append(schema.Required, f.name)
		}
	}
	return schema, nil
}

type jsonField struct {
	reflect.StructField
	name                     string
	depth                    int
	tagged, optional, quoted bool
}

// jsonFields lists the fields that encoding/json writes. Of several with one
// name the shallowest wins, then the tagged one; a tie hides them all.
func jsonFields(t reflect.Type) []jsonField {
	all := flatten(t, nil, false)
	var visible []jsonField
	for i, f := range all {
		hidden := false
		for j, g := range all {
			rival := i != j && f.name == g.name
			hidden = hidden || rival && (g.depth < f.depth || g.depth == f.depth && (g.tagged || !f.tagged))
		}
		if !hidden {
			visible = append(visible, f)
		}
	}
	return visible
}

func flatten(t reflect.Type, outer []reflect.Type, optional bool) []jsonField {
	if slices.Contains(outer, t) {
		return nil
	}
	var fields []jsonField
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		name, options := tag[0], tag[1:]
		inner, pointer := f.Type, f.Type.Kind() == reflect.Pointer
		if pointer {
			inner = inner.Elem()
		}
		embedded := f.Anonymous && inner.Kind() == reflect.Struct
		switch {
		case f.Tag.Get("json") == "-":
		case embedded && name == "":
			fields = append(fields, flatten(inner, append(outer, t), optional || pointer)...)
		case embedded || f.IsExported():
			fields = append(fields, jsonField{
				StructField: f, name: cmp.Or(name, f.Name), depth: len(outer), tagged: name != "",
				optional: optional || pointer || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
				quoted:   slices.Contains(options, "string"),
			})
		}
	}
	return fields
}

func applyTags(schema *jsonschema.Schema, tag reflect.StructTag) error {
	schema.Description = cmp.Or(tag.Get("jsonschema"), schema.Description)
	item := schema
	if schema.Items != nil {
		item = schema.Items
	}
	item.Pattern = cmp.Or(tag.Get("pattern"), item.Pattern)
	if list, ok := tag.Lookup("enum"); ok {
		item.Enum = nil
		for text := range strings.SplitSeq(list, ",") {
			var value any
			if err := json.Unmarshal(literal(item, strings.TrimSpace(text)), &value); err != nil {
				return fmt.Errorf("enum tag: %w", err)
			}
			item.Enum = append(item.Enum, value)
		}
	}
	if text, ok := tag.Lookup("default"); ok {
		if schema.Default = literal(schema, text); !json.Valid(schema.Default) {
			return fmt.Errorf("default tag %q is not JSON", text)
		}
	}
	if err := applyBound(schema.Type, tag.Get("min"), &schema.Minimum, &schema.MinLength, &schema.MinItems); err != nil {
		return err
	}
	return applyBound(schema.Type, tag.Get("max"), &schema.Maximum, &schema.MaxLength, &schema.MaxItems)
}

// literal reads a tag's text as JSON of the schema's type.
func literal(schema *jsonschema.Schema, text string) json.RawMessage {
	if schema.Type == "string" {
		return quote(text)
	}
	return json.RawMessage(text)
}

func applyBound(kind, text string, number **float64, length, items **int) error {
	if text == "" {
		return nil
	}
	bound, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return fmt.Errorf("min or max tag: %w", err)
	}
	switch kind {
	case "integer", "number":
		*number = &bound
	case "string":
		*length = new(int(bound))
	case "array":
		*items = new(int(bound))
	default:
		return fmt.Errorf("min and max tags do not apply to type %q", kind)
	}
	return nil
}
