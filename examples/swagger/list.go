package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type serviceRow struct {
	Name        string `json:"name"`
	Available   bool   `json:"available"`
	Title       string `json:"title,omitempty"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	APICount    int    `json:"api_count"`
	Error       string `json:"error,omitempty" jsonschema:"Why the document cannot be read now. If the service is still available, its last good copy is served."`
}

type servicesOutput struct {
	Services []serviceRow `json:"services"`
	toolkit.Next
}

func (all services) listServices(ctx context.Context, in struct{ toolkit.Paging }) (out servicesOutput, message string, err error) {
	rows := make([]serviceRow, len(all))
	var readers sync.WaitGroup
	for i, s := range all {
		readers.Go(func() { rows[i] = s.row(ctx) })
	}
	readers.Wait()
	available, scope := 0, []string{"list_services"}
	for _, row := range rows {
		if scope = append(scope, row.Name); row.Available {
			available++
		}
	}
	out.Services, out.Next, err = toolkit.Page(in.Paging, toolkit.Slice(rows, scope...))
	return out, fmt.Sprintf("Services available: %d of %d. Call list_apis for one.", available, len(rows)), err
}

func (s *service) row(ctx context.Context) serviceRow {
	row := serviceRow{Name: s.name, Description: clip(s.Description, 1000)}
	d, err := s.current(ctx, false)
	if err != nil {
		row.Error = explain(err)
	}
	if d != nil {
		info := d.root.get("info")
		row.Available, row.APICount = true, len(d.operations)
		row.Title, row.Version = clip(info.get("title").String(), 200), clip(info.get("version").String(), 100)
		row.Description = cmp.Or(row.Description, firstParagraph(info.get("description").String(), 300))
	}
	return row
}

type apisInput struct {
	inService
	Group string `json:"group,omitempty" jsonschema:"Only the operations with this tag."`
	Query string `json:"query,omitempty" max:"1000" jsonschema:"Only the operations that have all these words in their method, path, id, summary or tags; failing that, in their description."`
	toolkit.Paging
}

type apiRow struct {
	Group       string `json:"group"`
	Method      string `json:"method"`
	Path        string `json:"path"`
	OperationID string `json:"operation_id"`
	Summary     string `json:"summary"`
	Deprecated  bool   `json:"deprecated,omitempty"`
}

type groupRow struct {
	Name     string `json:"name"`
	APICount int    `json:"api_count"`
}

type apisOutput struct {
	Total  int        `json:"total"`
	Groups []groupRow `json:"groups,omitempty" jsonschema:"On the first page: the tags of the matching operations, on all pages."`
	APIs   []apiRow   `json:"apis"`
	toolkit.Next
}

func (all services) listAPIs(ctx context.Context, in apisInput) (out apisOutput, message string, err error) {
	d, caveat, err := all.open(ctx, in.inService)
	if err != nil {
		return out, "", err
	}
	group := textmatch.Fold(in.Group)
	if group != "" && d.search(group, "") == nil {
		return out, "", toolkit.Errorf(toolkit.NotFound, "There is no group %.80q. Call list_apis without group to see the groups.", in.Group)
	}
	found := d.search(group, in.Query)
	out.Total = len(found)
	if in.Cursor == "" {
		var omitted int
		if out.Groups, omitted = groups(found); omitted > 0 {
			caveat += fmt.Sprintf(" %d more groups are not named in groups.", omitted)
		}
	}
	out.APIs, out.Next, err = toolkit.Page(in.Paging, toolkit.List[apiRow]{
		Scope: []string{"list_apis", d.version, group, in.Query}, Len: len(found), Beside: out,
		At: func(i int) (apiRow, error) {
			op := found[i]
			return apiRow{cmp.Or(op.tag(group), op.tags[0]), op.method, op.path, op.id(), op.summary(), op.body.get("deprecated").String() == "true"}, nil
		},
	})
	if len(d.unresolved) > 0 {
		caveat += fmt.Sprintf(" Paths left out because their $ref leads out of the document or nowhere (%d): %s. Bundle the document into one file to include them.",
			len(d.unresolved), clip(strings.Join(d.unresolved, ", "), 200))
	}
	if webhooks := d.root.get("webhooks"); webhooks.is(objectKind) && len(webhooks.keys) > 0 && in.Cursor == "" {
		caveat += fmt.Sprintf(" Webhooks are not listed here (%d): get_components has them under #/webhooks.", len(webhooks.keys))
	}
	if len(found) == 0 {
		return out, fmt.Sprintf("None of the %d operations matches.%s", len(d.operations), caveat), err
	}
	return out, fmt.Sprintf("Operations shown: %d of %d. Call get_api with a method and path.%s", len(out.APIs), len(found), caveat), err
}

// groups counts operations by tag, in as many rows as leave most of a page free.
func groups(operations []*operation) (rows []groupRow, omitted int) {
	counts := map[string]int{}
	for _, op := range operations {
		for _, tag := range op.tags {
			counts[tag]++
		}
	}
	room := toolkit.MaxReply / 3
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if room -= quotedSize(name) + len(`{"name":,"api_count":1000},`); room < 0 {
			break
		}
		rows = append(rows, groupRow{name, counts[name]})
	}
	return rows, len(counts) - len(rows)
}
