package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxDepth = 500

var (
	errTooLarge = fmt.Errorf("the document is larger than %d MB: split it into several services", maxDocument>>20)
	errTooDeep  = fmt.Errorf("the document nests more than %d levels deep, or a YAML alias contains itself: use $ref instead", maxDepth)
)

// parseTree reads JSON or YAML with no regard to what OpenAPI allows. Of a
// repeated key, the last counts.
func parseTree(data []byte) (*node, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	switch start := bytes.TrimSpace(data); {
	case bytes.HasPrefix(start, []byte("<")):
		return nil, errors.New("this is a web page or XML: configure the JSON or YAML document itself, such as /v3/api-docs or /openapi.json")
	case !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("/")):
		return parseYAML(data)
	}
	tree, err := parseJSON(data)
	if err == nil || errors.Is(err, errTooDeep) {
		return tree, err
	}
	// JSON typed by hand has comments and trailing commas, or is really YAML.
	if tree, err = parseTypedJSON(data); err == nil {
		return tree, nil
	}
	if tree, err := parseTypedJSON(repairJSON(data)); err == nil {
		return tree, nil
	}
	if tree, err := parseYAML(data); err == nil {
		return tree, nil
	}
	return nil, fmt.Errorf("invalid JSON: %w", err)
}

func parseTypedJSON(data []byte) (tree *node, err error) {
	// The count bounds hujson's recursion, which has no limit of its own.
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) < 100_000 {
		if data, err = hujson.Standardize(append(bytes.Clone(data), '\n')); err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	return parseJSON(data)
}

func parseJSON(data []byte) (*node, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	tree, err := readJSON(decoder, 0)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:decoder.InputOffset()], []byte("\n")), err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the end of the document")
	}
	return tree, nil
}

func readJSON(decoder *json.Decoder, depth int) (*node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return newLiteral("null"), nil
	case string:
		return newString(token), nil
	case json.Number, bool:
		return newLiteral(fmt.Sprint(token)), nil
	}
	container := newContainer(arrayKind)
	if token == json.Delim('{') {
		container.kind = objectKind
	}
	for decoder.More() {
		if container.kind == objectKind {
			if token, err = decoder.Token(); err != nil {
				return nil, err
			}
		}
		value, err := readJSON(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		if key, isKey := token.(string); isKey {
			container.set(key, value)
		} else {
			container.push(value)
		}
	}
	_, err = decoder.Token() // the closing bracket
	return container, err
}

func parseYAML(data []byte) (*node, error) {
	root, err := firstYAMLDocument(data)
	if err != nil {
		root, err = firstYAMLDocument(repairYAML(data))
	}
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the document is empty")
	} else if err != nil {
		return nil, err
	}
	return (&yamlReader{anchors: map[*yaml.Node]*node{}}).read(root, 0)
}

// firstYAMLDocument passes over empty ones, such as a comment between two "---".
func firstYAMLDocument(data []byte) (*yaml.Node, error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && document.Content[0].ShortTag() != "!!null" {
			return document.Content[0], nil
		}
	}
}

// A yamlReader shares the node of an anchor among its aliases, and counts the
// size that they would have if written out.
type yamlReader struct {
	anchors map[*yaml.Node]*node
	aliased int
}

func (r *yamlReader) read(from *yaml.Node, depth int) (result *node, err error) {
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case from.Kind == yaml.AliasNode:
		if result = r.anchors[from.Alias]; result == nil {
			if from.Alias.Kind != yaml.ScalarNode {
				return nil, errTooDeep
			}
			result = yamlScalar(from.Alias) // the anchor is on a key
		}
		if r.aliased += result.size; r.aliased > maxDocument {
			return nil, errTooLarge
		}
		return result, nil
	case from.Kind == yaml.ScalarNode:
		result = yamlScalar(from)
	case from.Kind == yaml.MappingNode:
		result, err = r.mapping(from.Content, depth)
	default:
		result, err = r.sequence(from.Content, depth)
	}
	if from.Anchor != "" {
		r.anchors[from] = result
	}
	return result, err
}

func (r *yamlReader) sequence(content []*yaml.Node, depth int) (*node, error) {
	array := newContainer(arrayKind)
	for _, item := range content {
		value, err := r.read(item, depth+1)
		if err != nil {
			return nil, err
		}
		array.push(value)
	}
	return array, nil
}

func (r *yamlReader) mapping(content []*yaml.Node, depth int) (*node, error) {
	object := newContainer(objectKind)
	for at := 0; at+1 < len(content); at += 2 {
		value, err := r.read(content[at+1], depth+1)
		if err != nil {
			return nil, err
		}
		switch key := content[at]; {
		case key.Tag == "!!merge":
			for _, merged := range value.items() {
				for name, member := range merged.members() {
					object.inherit(name, member)
				}
			}
		case key.Kind == yaml.AliasNode:
			object.set(key.Alias.Value, value)
		default:
			object.set(key.Value, value)
		}
	}
	return object, nil
}

// yamlScalar keeps as text whatever JSON cannot say as it was written, such as
// a date, .inf or the postcode 01234.
func yamlScalar(from *yaml.Node) *node {
	switch from.ShortTag() {
	case "!!null":
		return newLiteral("null")
	case "!!bool", "!!int", "!!float":
		if text := strings.ToLower(from.Value); json.Valid([]byte(text)) {
			return newLiteral(text)
		}
	}
	return newString(strings.ToValidUTF8(from.Value, "\uFFFD"))
}
