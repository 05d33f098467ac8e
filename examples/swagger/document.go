package main

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

const untagged = "default"

var httpMethods = []string{"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY"}

// A document is a parsed OpenAPI or Swagger document. It never changes.
type document struct {
	root       *node
	version    string
	operations []*operation // by group, then as written
	headlines  *textmatch.Index
	fullTexts  *textmatch.Index
	// unresolved are the paths whose $ref leads to no path item in this document.
	unresolved []string
	splits     sync.Map // of *node to []piece
}

type operation struct {
	method, path string
	tags         []string // never empty
	body, item   *node
	effective    func() *node
}

func parseDocument(data []byte, version string) (*document, error) {
	root, err := parseTree(data)
	if err != nil {
		return nil, err
	}
	if cmp.Or(root.get("openapi"), root.get("swagger"), root.get("paths")) == nil {
		return nil, errors.New(`this is not an OpenAPI or Swagger document: it has no "openapi", "swagger" or "paths"`)
	}
	d := &document{root: root, version: version}
	// Azure's documents put paths that differ only in their query under x-ms-paths.
	for _, paths := range slices.Concat(d.resolve(root.get("paths")).items(), root.get("x-ms-paths").items()) {
		for path, item := range paths.members() {
			if !strings.HasPrefix(path, "x-") {
				d.addPath(path, item)
			}
		}
	}
	if ref := d.resolve(root.get("paths")).get("$ref"); ref.is(stringKind) {
		d.unresolved = append(d.unresolved, ref.text)
	}
	slices.SortStableFunc(d.operations, func(a, b *operation) int { return strings.Compare(a.tags[0], b.tags[0]) })
	var headlines, fullTexts []string
	for _, op := range d.operations {
		names := op.path + " " + op.id()
		headline := strings.Join([]string{op.method, names, wordBoundary.ReplaceAllString(names, "$1 $2"), op.summary(), strings.Join(op.tags, " ")}, " ")
		headlines = append(headlines, headline)
		fullTexts = append(fullTexts, headline+" "+clip(op.body.get("description").String(), 4000))
	}
	d.headlines, d.fullTexts = textmatch.NewIndex(slices.Values(headlines)), textmatch.NewIndex(slices.Values(fullTexts))
	return d, nil
}

var wordBoundary = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

func (d *document) addPath(path string, written *node) {
	item := d.resolve(written)
	if item.get("$ref") != nil {
		d.unresolved = append(d.unresolved, path)
	}
	add := func(method string, body *node) {
		op := &operation{method: strings.ToUpper(method), path: path, body: d.resolve(body), item: item}
		op.effective = sync.OnceValue(func() *node { return d.effective(op) })
		for _, tag := range op.body.get("tags").items() {
			if name := clip(cmp.Or(tag.String(), tag.get("name").String()), 200); name != "" && !slices.Contains(op.tags, name) && len(op.tags) < 50 {
				op.tags = append(op.tags, name)
			}
		}
		if op.tags == nil {
			op.tags = []string{untagged}
		}
		d.operations = append(d.operations, op)
	}
	for key, body := range item.members() {
		if slices.Contains(httpMethods, strings.ToUpper(key)) {
			add(key, body)
		}
	}
	for method, body := range item.get("additionalOperations").members() {
		add(method, body)
	}
}

// resolve returns the members of n and of what its $ref leads to. The $ref
// stays if it leads nowhere.
func (d *document) resolve(n *node) *node {
	if n.get("$ref") == nil {
		return n
	}
	merged := newContainer(objectKind)
	for hops := 0; n != nil; hops++ {
		target := d.root.follow(n.get("$ref").String())
		if hops == 20 {
			target = nil // a cycle
		}
		for key, value := range n.members() {
			if key != "$ref" || target == nil {
				merged.inherit(key, value)
			}
		}
		n = target
	}
	return merged
}

func (op *operation) id() string { return clip(op.body.get("operationId").String(), 300) }

func (op *operation) summary() string {
	text := cmp.Or(op.body.get("summary").String(), op.body.get("description").String(), op.item.get("summary").String())
	return firstParagraph(text, 200)
}

func firstParagraph(text string, limit int) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n\n")
	return clip(strings.Join(strings.Fields(clip(text, 10*limit)), " "), limit)
}

func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// effective returns an operation with what it inherits from its path and from
// the document, which a caller needs just as much.
func (d *document) effective(op *operation) *node {
	result := newContainer(objectKind)
	for key, value := range op.body.members() {
		result.set(key, value)
	}
	if shared := op.item.get("parameters").items(); len(shared) > 0 {
		identity := func(parameter *node) [3]string {
			parameter = d.resolve(parameter)
			return [3]string{parameter.get("in").String(), parameter.get("name").String(), parameter.get("$ref").String()}
		}
		own, overridden := op.body.get("parameters").items(), map[[3]string]bool{}
		for _, parameter := range own {
			overridden[identity(parameter)] = true
		}
		shared = slices.DeleteFunc(slices.Clone(shared), func(parameter *node) bool { return overridden[identity(parameter)] })
		parameters := newContainer(arrayKind)
		for _, parameter := range append(shared, own...) {
			parameters.push(parameter)
		}
		result.set("parameters", parameters)
	}
	for _, key := range []string{"summary", "description", "servers"} {
		result.inherit(key, op.item.get(key))
	}
	for _, key := range []string{"servers", "schemes", "host", "basePath", "consumes", "produces", "security"} {
		result.inherit(key, d.root.get(key))
	}
	return result
}

// componentRefs lists the references to everything that the document names.
func (d *document) componentRefs() (refs []string) {
	add := func(prefix string, section *node) {
		for name := range section.members() {
			refs = append(refs, prefix+"/"+pointerEscaper.Replace(name))
		}
	}
	for name, section := range d.root.get("components").members() {
		add("#/components/"+pointerEscaper.Replace(name), section)
	}
	for _, name := range []string{"definitions", "parameters", "responses", "securityDefinitions", "webhooks"} {
		add("#/"+name, d.root.get(name))
	}
	return refs
}
