package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document keeps the fault that stands earliest in a file.
type document struct {
	name      string
	lines     map[string]int // by path
	faultLine int
	fault     error
}

// node is a key of the file, with a nil value if it is absent. Its methods
// return a zero value after a fault, so reading needs no error checks.
type node struct {
	*document
	key, path string
	line      int
	value     any
	asked     []string
}

func parseTree(name string, text []byte) (*node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if at := bytes.IndexAny(text, "\ufffd\x00"); at >= 0 {
		return nil, fmt.Errorf("%s:%d: the text is not UTF-8: save the settings as UTF-8", name, 1+bytes.Count(text[:at], []byte("\n")))
	}
	values := map[string]any{}
	if err := toml.Unmarshal(text, &values); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			name = fmt.Sprintf("%s:%d", name, line)
		}
		return nil, fmt.Errorf(`%s: %s; a setting is written key = "text", with straight quotes around any key that is not in English letters`,
			name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return &node{document: &document{name: name, lines: keyLines(text)}, value: values}, nil
}

// keyLines finds the line on which each key first appears.
func keyLines(text []byte) map[string]int {
	lines, table, line, counted := map[string]int{}, "", 1, 0
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression, path := parser.Expression(), table
		if expression.Kind != unstable.KeyValue {
			path = ""
		}
		for keys := expression.Key(); keys.Next(); {
			offset := max(int(keys.Node().Raw.Offset), counted)
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
			if path = join(path, string(keys.Node().Data)); lines[path] == 0 {
				lines[path] = line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (d *document) err() error { return d.fault }

func (n *node) report(message string) {
	if n.fault == nil || n.line < n.faultLine {
		n.faultLine, n.fault = n.line, fmt.Errorf("%s:%d: %s", n.name, n.line, message)
	}
}

func (n *node) fail(format string, args ...any) {
	n.report(n.path + " " + fmt.Sprintf(format, args...))
}

func (n *node) table() map[string]any {
	table, ok := n.value.(map[string]any)
	if !ok && n.value != nil {
		n.fail("must be a table: write [%s] on a line of its own, and its keys below", n.path)
	}
	return table
}

func (n *node) get(key string) *node {
	n.asked = append(n.asked, key)
	child := &node{document: n.document, key: key, path: join(n.path, key), value: n.table()[key]}
	if child.line = n.lines[child.path]; child.line == 0 {
		child.line = n.line
	}
	return child
}

func (n *node) entries() (entries []*node) {
	for _, key := range slices.Sorted(maps.Keys(n.table())) {
		entries = append(entries, n.get(key))
	}
	return entries
}

// refuseOthers fails on every key that nobody asked for.
func (n *node) refuseOthers() {
	known := slices.Clone(n.asked)
	for _, entry := range n.entries() {
		if slices.Contains(known, entry.key) {
			continue
		}
		advice := "the keys here are " + strings.Join(known, ", ")
		if len(known) == 0 {
			advice = "this table takes no keys"
		}
		if n.path != "" {
			advice += "; a top-level setting must stand above the first [table]"
		}
		entry.report(fmt.Sprintf("unknown key %q: %s", entry.path, advice))
	}
}

// refuseStrays fails on a key of n that was written under a table which takes
// any key.
func (n *node) refuseStrays(table *node) {
	for _, entry := range table.entries() {
		if slices.Contains(n.asked, entry.key) {
			entry.fail("is no person: a top-level setting must stand above the first [table]")
		}
	}
}

func (n *node) flag() bool {
	value, ok := n.value.(bool)
	if !ok && n.value != nil {
		n.fail("must be true or false, without quotes")
	}
	return value
}

func (n *node) text() string {
	value, ok := n.value.(string)
	if !ok && n.value != nil {
		n.fail("must be text in quotes")
	}
	return value
}

// oneOf is text that must be among the choices, if there are any.
func (n *node) oneOf(choices []string) string {
	value := n.text()
	if n.value != nil && choices != nil && !slices.Contains(choices, value) {
		n.fail("is %q: give one of %q", value, choices)
		return ""
	}
	return value
}

func (n *node) count() int {
	value, ok := n.value.(int64)
	if n.value != nil && (!ok || value < 1 || value > 1e9) {
		n.fail("is %#v: give a whole number from 1, or leave the line out for the default", n.value)
		return 0
	}
	return int(value)
}

// list takes one text as a list of one. It is nil only if the key is absent.
func (n *node) list() []string {
	if n.value == nil {
		return nil
	}
	items, ok := n.value.([]any)
	if !ok {
		items = []any{n.value}
	}
	list := []string{}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			n.fail(`must be text in quotes, or a list such as ["a", "b"]; a key with a dot needs quotes too`)
		}
		list = append(list, text)
	}
	return list
}
