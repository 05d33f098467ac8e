package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const splitNote = " What is too large for one reply comes in parts: merge each part's value in at its pointer."

// A part is a piece as a reply shows it.
type part struct {
	Pointer string          `json:"pointer,omitempty" jsonschema:"Where in the item this part belongs, as a JSON pointer. Absent at the item's top."`
	Offset  int             `json:"offset,omitempty" jsonschema:"The element or character at which this part continues an array or a string."`
	Value   json.RawMessage `json:"value,omitempty"`
}

func (p piece) part() part { return part{p.pointer, p.offset, p.value.json()} }

type apiInput struct {
	inService
	Method string `json:"method" pattern:"\\S" jsonschema:"The HTTP method, such as GET."`
	Path   string `json:"path" pattern:"\\S" jsonschema:"The path as list_apis gives it, such as /pets/{id}."`
	toolkit.Paging
}

type apiOutput struct {
	Method    string          `json:"method"`
	Path      string          `json:"path"`
	Operation json.RawMessage `json:"operation,omitempty" jsonschema:"On the first page: the operation, with the parameters, servers and security that it inherits."`
	Parts     []part          `json:"parts,omitempty" jsonschema:"The rest of an operation that is too large for one reply."`
	toolkit.Next
}

func (all services) getAPI(ctx context.Context, in apiInput) (out apiOutput, message string, err error) {
	d, caveat, err := all.open(ctx, in.inService)
	if err != nil {
		return out, "", err
	}
	op, err := d.operation(strings.ToUpper(strings.TrimSpace(in.Method)), in.Path)
	if err != nil {
		return out, "", err
	}
	pieces := d.pieces(op.effective())
	out.Method, out.Path = op.method, op.path
	out.Parts, out.Next, err = toolkit.Page(in.Paging, toolkit.List[part]{
		Scope: []string{"get_api", d.version, op.method, op.path}, Len: len(pieces), Beside: out,
		At: func(i int) (part, error) { return pieces[i].part(), nil },
	})
	if err == nil && in.Cursor == "" {
		out.Operation, out.Parts = out.Parts[0].Value, out.Parts[1:]
	}
	if len(pieces) > 1 {
		caveat = splitNote + caveat
	}
	return out, "Call get_components for any $ref that you need." + caveat, err
}

func (d *document) operation(method, path string) (*operation, error) {
	var others []string
	for _, op := range d.atAddress(path) {
		if op.method == method {
			return op, nil
		}
		others = append(others, op.method+" "+op.path)
	}
	if others == nil {
		for _, hit := range d.headlines.Any(path) {
			if op := d.operations[hit.Text]; len(others) < 5 {
				others = append(others, op.method+" "+op.path)
			}
		}
	}
	hint := ""
	if others != nil {
		hint = " The nearest are " + strings.Join(others, ", ") + "."
	}
	return nil, toolkit.Errorf(toolkit.NotFound, "There is no operation %.20s %.300s.%s Call list_apis to see them all.", method, path, hint)
}

type componentsInput struct {
	inService
	Refs   []string `json:"refs,omitempty" max:"1000" jsonschema:"References such as #/components/schemas/Pet, or bare names such as Pet. Any JSON pointer into the document works, such as #/info."`
	Follow bool     `json:"follow,omitempty" jsonschema:"Also give everything that these refer to, directly or not."`
	toolkit.Paging
}

type componentRow struct {
	Ref string `json:"ref"`
	part
	Error string `json:"error,omitempty"`
}

type componentsOutput struct {
	Components []componentRow `json:"components" jsonschema:"A component that is too large for one reply has several entries, in order."`
	toolkit.Next
}

func (all services) getComponents(ctx context.Context, in componentsInput) (out componentsOutput, message string, err error) {
	d, caveat, err := all.open(ctx, in.inService)
	if err != nil {
		return out, "", err
	}
	type entry struct {
		ref string
		piece
	}
	var entries []entry
	var missing []string
	refs := d.closure(in.Refs, in.Follow)
	for _, ref := range refs {
		value := d.component(ref)
		if value == nil {
			entries, missing = append(entries, entry{ref: clip(ref, 1000)}), append(missing, ref)
			continue
		}
		for _, p := range d.pieces(value) {
			entries = append(entries, entry{ref, p})
		}
	}
	message = fmt.Sprintf("Components found: %d of %d.", len(refs)-len(missing), len(refs))
	switch {
	case len(refs) == 0:
		for _, ref := range d.componentRefs() {
			entries = append(entries, entry{ref: ref})
		}
		message = fmt.Sprintf("Components in the document: %d. Pass some as refs to read them.", len(entries))
	case len(missing) == len(refs):
		return out, "", toolkit.Errorf(toolkit.NotFound, "%.300s: %s", missing[0], whyMissing(missing[0]))
	case len(entries) > len(refs):
		message += splitNote
	}
	out.Components, out.Next, err = toolkit.Page(in.Paging, toolkit.List[componentRow]{
		Scope: slices.Concat([]string{"get_components", d.version, strconv.FormatBool(in.Follow)}, in.Refs), Len: len(entries),
		At: func(i int) (componentRow, error) {
			row := componentRow{Ref: entries[i].ref}
			if entries[i].value != nil {
				row.part = entries[i].part()
			} else if len(refs) > 0 {
				row.Error = whyMissing(row.Ref)
			}
			return row, nil
		},
	})
	return out, message + caveat, err
}

func whyMissing(ref string) string {
	if file, _, hasPointer := strings.Cut(ref, "#"); file != "" && (hasPointer || strings.ContainsAny(file, "/.")) {
		return "It is not in this document, and other files and URLs are never fetched. The operator can bundle them into the document or add them as services."
	}
	return "The document does not define it. Call get_components with no refs to see what it defines."
}
