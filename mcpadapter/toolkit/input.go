package toolkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxArguments is the size limit of a call's arguments, far above what a model writes.
const maxArguments = 1 << 20

// input checks and decodes the arguments of one tool.
type input struct {
	schema   *jsonschema.Schema
	resolved *jsonschema.Resolved
	usage    string // the arguments in words, to end an error message with
}

func newInput(given map[reflect.Type]*jsonschema.Schema, t reflect.Type) (*input, error) {
	schema, err := (&inferrer{given: given, closed: true}).root(t)
	if err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		return nil, err
	}
	if schema.PropertyOrder == nil {
		schema.PropertyOrder = slices.Sorted(maps.Keys(schema.Properties))
	}
	names := slices.Clone(schema.PropertyOrder)
	for i, name := range names {
		if slices.Contains(schema.Required, name) {
			names[i] += " (required)"
		}
	}
	usage := "This tool takes no arguments."
	if len(names) > 0 {
		usage = "This tool takes " + strings.Join(names, ", ") + "."
	}
	return &input{schema: schema, resolved: resolved, usage: usage}, nil
}

func (in *input) decode(raw json.RawMessage, target any) error {
	if len(raw) > maxArguments {
		return Errorf(InvalidRequest, "The arguments are %d bytes and the limit is %d. Send less in each call.", len(raw), maxArguments)
	}
	var arguments map[string]any
	if len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if decoder.Decode(&arguments) != nil {
			return in.invalid("they must be a JSON object")
		}
	}
	if arguments == nil {
		arguments = map[string]any{}
	}
	normalize(arguments, in.schema)
	if err := in.resolved.Validate(arguments); err != nil {
		return in.invalid(describeViolation(err, in.schema))
	}
	for name, property := range in.schema.Properties {
		if _, ok := arguments[name]; !ok && property.Default != nil {
			arguments[name] = property.Default
		}
	}
	// Decoding what was validated, and not the raw text, leaves no room for the
	// two to differ, as they would with a repeated key.
	valid, err := json.Marshal(arguments)
	if err == nil {
		err = json.Unmarshal(valid, target)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in.invalid(mismatch.Field + ": " + mismatch.Value + " is out of range")
	} else if err != nil {
		return in.invalid(err.Error())
	}
	return nil
}

func (in *input) invalid(cause string) error {
	return Errorf(InvalidRequest, "Invalid arguments: %s. %s", clip(cause, 500), in.usage)
}

// normalize drops the null properties that models send for "left out", and
// gives numbers a type that the validator knows, keeping integers exact.
func normalize(value any, schema *jsonschema.Schema) any {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			if member == nil && schema != nil && schema.Properties[name] != nil {
				delete(v, name)
			} else {
				v[name] = normalize(member, propertyOf(schema, name))
			}
		}
	case []any:
		for i, item := range v {
			v[i] = normalize(item, itemsOf(schema))
		}
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		n, _ := v.Float64() // out of range is infinite, which fails later
		return n
	}
	return value
}
