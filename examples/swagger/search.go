package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

// search returns the operations with a tag and every word of a query; either
// may be blank. Long descriptions mention much, so they are searched only when
// nothing else matches.
func (d *document) search(group, query string) (found []*operation) {
	group, fragment := textmatch.Fold(group), textmatch.Fold(query)
	for _, index := range []*textmatch.Index{d.headlines, d.fullTexts} {
		matched := map[int]bool{}
		for _, hit := range index.All(query) {
			matched[hit.Text] = true
		}
		for i, op := range d.operations {
			if group != "" && op.tag(group) == "" {
				continue
			}
			if fragment == "" || matched[i] || strings.Contains(textmatch.Fold(op.path+"\n"+op.id()+"\n"+op.summary()), fragment) {
				found = append(found, op)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// tag returns the operation's own spelling of a folded tag, or "".
func (op *operation) tag(folded string) string {
	for _, tag := range op.tags {
		if textmatch.Fold(tag) == folded {
			return tag
		}
	}
	return ""
}

// atAddress is atPath, and also takes an address as a log or a browser shows it:
// with a host, the API's base path and a query.
func (d *document) atAddress(address string) []*operation {
	path, _, _ := strings.Cut(origin.ReplaceAllString(address, ""), "?")
	if slices.ContainsFunc(d.operations, func(op *operation) bool { return op.path == address }) {
		path = address
	}
	candidates := []string{path}
	bases := []string{d.root.get("basePath").String()}
	for _, server := range d.root.get("servers").items() {
		bases = append(bases, origin.ReplaceAllString(server.get("url").String(), ""))
	}
	for _, base := range bases {
		if rest, found := strings.CutPrefix(path, strings.TrimSuffix(base, "/")+"/"); found {
			candidates = append(candidates, "/"+rest)
		}
	}
	for _, candidate := range candidates {
		if found := d.atPath(candidate); found != nil {
			return found
		}
	}
	return nil
}

var origin = regexp.MustCompile(`^(?:[^/]+:)?//[^/]*`)

// atPath returns the operations of a path, given as it is written or with
// values for its parameters: /pets/7 finds /pets/{id}.
func (d *document) atPath(path string) (found []*operation) {
	for _, op := range d.operations {
		if op.path == path {
			found = append(found, op)
		}
	}
	if found != nil {
		return found
	}
	steps := func(path string) []string { return strings.Split(strings.Trim(path, "/ "), "/") }
	wanted, fewest := steps(path), len(path)+1
	for _, op := range d.operations {
		filled := 0
		fits := slices.EqualFunc(steps(op.path), wanted, func(written, given string) bool {
			if written != given {
				filled++
			}
			return written == given || strings.HasPrefix(written, "{") && strings.HasSuffix(written, "}")
		})
		if fits && filled < fewest {
			found, fewest = nil, filled
		}
		if fits && filled == fewest {
			found = append(found, op)
		}
	}
	return found
}

// component returns what a reference names. A bare name such as Pet will do.
func (d *document) component(ref string) *node {
	if found := d.root.follow(ref); found != nil || strings.Contains(ref, "#") {
		return found
	}
	sections := []*node{d.root.at("components/schemas"), d.root.get("definitions"), d.root.get("parameters"), d.root.get("responses"), d.root.get("securityDefinitions")}
	for _, section := range d.root.get("components").members() {
		sections = append(sections, section)
	}
	for _, section := range sections {
		if found := section.get(ref); found != nil {
			return found
		}
	}
	if strings.Contains(ref, "/") {
		return d.root.at(strings.TrimPrefix(ref, "/"))
	}
	return nil
}

// closure returns refs without repeats and, if follow is set, every reference
// that they lead to, nearest first.
func (d *document) closure(refs []string, follow bool) (all []string) {
	seenRefs, seenNodes := map[string]bool{}, map[*node]bool{}
	add := func(ref string) {
		if !seenRefs[ref] {
			seenRefs[ref], all = true, append(all, ref)
		}
	}
	for _, ref := range refs {
		add(ref)
		seenNodes[d.component(ref)] = true
	}
	for i := 0; follow && i < len(all); i++ {
		d.component(all[i]).visitRefs(func(ref string) {
			if target := d.component(ref); target == nil || !seenNodes[target] {
				seenNodes[target] = true
				add(ref)
			}
		})
	}
	return all
}
