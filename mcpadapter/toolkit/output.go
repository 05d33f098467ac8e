package toolkit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	tokens "github.com/segmentio/encoding/json"
)

// maxMessage keeps an error reply under MaxReply even if every byte is escaped.
const maxMessage = 4000

// output encodes the replies of one tool.
type output struct {
	schema *jsonschema.Schema
}

func newOutput(given map[reflect.Type]*jsonschema.Schema, t reflect.Type) (*output, error) {
	schema, err := (&inferrer{given: given}).root(t)
	if err != nil {
		return nil, err
	}
	envelopeFields := []string{"status", "message"}
	for _, name := range envelopeFields {
		if schema.Properties[name] != nil {
			return nil, fmt.Errorf("%s has a field %q, which belongs to the envelope: rename or nest it", t, name)
		}
	}
	status := Enum(Success, InvalidRequest, NotFound, PermissionDenied, RateLimited, Unavailable)
	status.Description = "The outcome. Unless it is success, message is the only other field."
	schema.Properties["status"] = status
	schema.Properties["message"] = &jsonschema.Schema{Type: "string", Description: "The result in a sentence, or the fault and its fix."}
	// Clients check error results against this schema too, so it requires nothing else.
	schema.Required = envelopeFields
	schema.PropertyOrder = append(envelopeFields, schema.PropertyOrder...)
	return &output{schema}, nil
}

func (o *output) encode(result any, message string) ([]byte, error) {
	body, err := marshal(result)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(body, []byte("null")) {
		t := tokens.NewTokenizer(body)
		t.Next()
		body = appendWithoutNulls(make([]byte, 0, len(body)), t, o.schema)
	}
	if body[0] != '{' {
		return nil, fmt.Errorf("%T was not written as an object", result)
	}
	reply := envelope(Success, cmp.Or(message, "Done."))
	if len(body) > len("{}") {
		reply[len(reply)-1] = ','
		reply = append(reply, body[1:]...)
	}
	if len(reply) >= MaxReply {
		return nil, Errorf(Unavailable, "The reply would be %d bytes and must stay under %d. Ask for less.", len(reply), MaxReply)
	}
	return reply, nil
}

func envelope(status Status, message string) []byte {
	return fmt.Appendf(nil, `{"status":"%s","message":%s}`, status, quote(clip(message, maxMessage)))
}

// marshal leaves <, > and & as they are: a model reads this text, not a browser.
func marshal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

func quote(text string) []byte {
	quoted, _ := marshal(text) // a string always encodes
	return quoted
}

// appendWithoutNulls copies the valid JSON value at t, mending the nulls that
// schema does not admit. Working on the text leaves the handler's values, which
// other calls may share, untouched.
func appendWithoutNulls(dst []byte, t *tokens.Tokenizer, schema *jsonschema.Schema) []byte {
	if t.Delim == 0 {
		if t.Value.Null() {
			return append(dst, insteadOfNull(schema)...)
		}
		return append(dst, t.Value...)
	}
	inObject := t.Delim == '{'
	dst = append(dst, byte(t.Delim))
	start := len(dst)
	for t.Next() && t.Delim != '}' && t.Delim != ']' {
		if t.Delim == ',' {
			continue
		}
		mark, member := len(dst), itemsOf(schema)
		if mark > start {
			dst = append(dst, ',')
		}
		if inObject {
			member = propertyOf(schema, string(t.String()))
			dst = append(append(dst, t.Value...), ':')
			t.Next()
			t.Next()
		}
		value := len(dst)
		if dst = appendWithoutNulls(dst, t, member); len(dst) == value {
			dst = dst[:mark]
		}
	}
	return append(dst, byte(t.Delim))
}

// insteadOfNull returns what stands for null under schema; "" leaves the value out.
func insteadOfNull(schema *jsonschema.Schema) string {
	switch {
	case schema == nil || schema.Type == "" || schema.Type == "null":
		return "null"
	case schema.Type == "array":
		return "[]"
	case schema.Type == "object" && schema.Properties == nil:
		return "{}"
	}
	return ""
}

func propertyOf(schema *jsonschema.Schema, name string) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	return cmp.Or(schema.Properties[name], schema.AdditionalProperties)
}

func itemsOf(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	return schema.Items
}
