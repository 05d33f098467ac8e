package main

import (
	"encoding/json"
	"iter"
	"net/url"
	"strconv"
	"strings"

	fastjson "github.com/segmentio/encoding/json"
)

type kind uint8

const (
	literalKind kind = iota // a number, true, false or null
	stringKind
	arrayKind
	objectKind
)

// A node is a JSON value that keeps its members in the author's order and knows
// its encoded size. Its readers accept nil and the wrong kind, because real
// documents put anything anywhere.
type node struct {
	kind   kind
	text   string // of a string, or a literal as it is written
	keys   []string
	values []*node
	places map[string]int // of the keys, once there are many
	size   int
}

func newLiteral(text string) *node { return &node{text: text, size: len(text)} }
func newString(text string) *node  { return &node{kind: stringKind, text: text, size: quotedSize(text)} }
func newContainer(k kind) *node    { return &node{kind: k, size: len("[]")} }

func quotedSize(text string) int { return len(fastjson.AppendEscape(nil, text, 0)) }

func (n *node) push(value *node) {
	n.values = append(n.values, value)
	n.size += value.size + len(",")
}

// set adds a member, or replaces the one with that key.
func (n *node) set(key string, value *node) {
	if at := n.place(key); at >= 0 {
		n.size += value.size - n.values[at].size
		n.values[at] = value
		return
	}
	n.keys = append(n.keys, key)
	n.push(value)
	n.size += quotedSize(key) + len(":")
	if len(n.keys) > 16 {
		if n.places == nil {
			n.places = map[string]int{}
		}
		for at := len(n.places); at < len(n.keys); at++ {
			n.places[n.keys[at]] = at
		}
	}
}

// inherit adds a member unless value is nil or the key is taken.
func (n *node) inherit(key string, value *node) {
	if value != nil && n.place(key) < 0 {
		n.set(key, value)
	}
}

func (n *node) place(key string) int {
	if at, found := n.places[key]; found {
		return at
	}
	for at := len(n.places); at < len(n.keys); at++ {
		if n.keys[at] == key {
			return at
		}
	}
	return -1
}

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	if at := n.place(key); at >= 0 {
		return n.values[at]
	}
	return nil
}

func (n *node) members() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for at := 0; n != nil && at < len(n.keys) && yield(n.keys[at], n.values[at]); at++ {
			continue
		}
	}
}

// items returns an array's elements. Any other value but null is a list of one.
func (n *node) items() []*node {
	switch {
	case n == nil || n.kind == literalKind && n.text == "null":
		return nil
	case n.kind == arrayKind:
		return n.values
	}
	return []*node{n}
}

// String returns the text of a scalar, and "" for null or anything else.
func (n *node) String() string {
	if n == nil || n.kind == literalKind && n.text == "null" {
		return ""
	}
	return n.text
}

func (n *node) json() json.RawMessage { return n.appendJSON(make([]byte, 0, n.size)) }

func (n *node) appendJSON(out []byte) []byte {
	switch n.kind {
	case literalKind:
		return append(out, n.text...)
	case stringKind:
		return fastjson.AppendEscape(out, n.text, 0)
	}
	brackets := "[]"
	if n.kind == objectKind {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for at, value := range n.values {
		if at > 0 {
			out = append(out, ',')
		}
		if n.kind == objectKind {
			out = append(fastjson.AppendEscape(out, n.keys[at], 0), ':')
		}
		out = value.appendJSON(out)
	}
	return append(out, brackets[1])
}

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// follow returns the node that a reference such as "#/definitions/Pet" names.
// Generators disagree on whether to percent-encode it, so both are tried.
func (n *node) follow(ref string) *node {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	if found := n.at(pointer); found != nil {
		return found
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		return n.at(decoded)
	}
	return nil
}

func (n *node) at(pointer string) *node {
	for step := range strings.SplitSeq(pointer, "/") {
		if !n.is(arrayKind) {
			n = n.get(pointerUnescaper.Replace(step))
		} else if at, err := strconv.Atoi(step); err == nil && 0 <= at && at < len(n.values) {
			n = n.values[at]
		} else {
			return nil
		}
	}
	return n
}

// visitRefs visits each $ref in and under n.
func (n *node) visitRefs(visit func(ref string)) {
	if ref := n.get("$ref"); ref.is(stringKind) {
		visit(ref.text)
	}
	for _, target := range n.get("discriminator").get("mapping").members() {
		visit(target.String())
	}
	if n != nil {
		for _, value := range n.values {
			value.visitRefs(visit)
		}
	}
}
