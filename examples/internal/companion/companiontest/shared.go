package companiontest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// Published returns a published OpenAPI document from beside the repository, to a
// test in a companion's own folder. Without it the test is skipped, or fails if
// TIEOUT_TEST_ALL=1.
func Published(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../../shared/openapi", name))
	if err != nil && os.Getenv("TIEOUT_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the published documents are not beside the repository")
	}
	return text
}

// FollowOpenAI checks JSON bodies against schemas, given by name, in OpenAI's API description.
func FollowOpenAI(t testing.TB, bodies map[string][]string) {
	t.Helper()
	check := func(what string, err error) {
		if t.Helper(); err != nil {
			t.Fatalf("%s: %v", what, err)
		}
	}
	var document struct {
		Components struct{ Schemas map[string]any }
	}
	check("the description", yaml.Unmarshal(Published(t, "openai-oas31.yaml"), &document))
	for name, bodies := range bodies {
		root := &jsonschema.Schema{Ref: "#/$defs/" + name, Defs: map[string]*jsonschema.Schema{}}
		check(name, define(root, document.Components.Schemas, name))
		schema, err := root.Resolve(nil)
		check(name, err)
		if len(bodies) == 0 || schema.Validate(map[string]any{"model": "m"}) == nil {
			t.Errorf("%s: there are no bodies, or the schema accepts anything", name)
		}
		for _, body := range bodies {
			var value any
			check(body, json.Unmarshal([]byte(body), &value))
			check(body, schema.Validate(value))
		}
	}
}

var reference = regexp.MustCompile(`"\$ref":"#/components/schemas/([^"]+)"`)

// define copies a schema, and those that it refers to, into root.
func define(root *jsonschema.Schema, schemas map[string]any, name string) error {
	if root.Defs[name] != nil {
		return nil
	}
	text, err := json.Marshal(schemas[name])
	if root.Defs[name] = new(jsonschema.Schema); err == nil {
		err = json.Unmarshal(reference.ReplaceAll(text, []byte(`"$$ref":"#/$$defs/$1"`)), root.Defs[name])
	}
	for _, match := range reference.FindAllSubmatch(text, -1) {
		if err == nil {
			err = define(root, schemas, string(match[1]))
		}
	}
	return err
}
