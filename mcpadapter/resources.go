package mcpadapter

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const caseTemplate = "tieout://cases/{change_id}{?requester_user_id,cursor}"

func (a *adapter) addResources() {
	server := a.kit.Server()
	server.AddResource(&mcp.Resource{URI: "tieout://rules", Name: "rules", Title: "Rules and signals", MIMEType: "text/markdown",
		Description: "What each rule and fraud signal tests, with this company's settings.",
	}, a.resource("rules", a.rulesText))
	server.AddResource(&mcp.Resource{URI: "tieout://data-dictionary", Name: "data-dictionary", Title: "Data dictionary", MIMEType: "text/markdown",
		Description: "The tables, their columns, and the words used in replies.",
	}, a.resource("data-dictionary", a.dictionaryText))
	server.AddResource(&mcp.Resource{URI: "tieout://population/chart.png", Name: "population-chart", Title: "Chart of the population", MIMEType: "image/png",
		Description: "The changes by status, each rule's results and the signals, as a picture.",
	}, a.resource("population-chart", a.chart))
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: caseTemplate, Name: "case", Title: "Evidence for one change", MIMEType: "application/json",
		Description: "What get_case_evidence returns, under the same permission check and log entry.",
	}, a.resource("case", a.caseJSON))

	complete := toolkit.Guard(a.kit, "complete", a.completeChangeID)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if r, ok := request.(*mcp.CompleteRequest); ok && asksForChangeID(r.Params) {
				return complete(ctx, r)
			}
			return next(ctx, method, request)
		}
	})
}

func (a *adapter) resource(name string, read func(ctx context.Context, uri string) (mcp.ResourceContents, error)) mcp.ResourceHandler {
	return toolkit.Guard(a.kit, name, func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		contents, err := read(withProgress(ctx), request.Params.URI)
		return &mcp.ReadResourceResult{Cacheable: mcp.Cacheable{CacheScope: "private"}, Contents: []*mcp.ResourceContents{&contents}}, withStatus(err)
	})
}

func (a *adapter) rulesText(ctx context.Context, _ string) (contents mcp.ResourceContents, err error) {
	err = a.read(ctx, func(run *evidence.Run) error {
		var text strings.Builder
		text.WriteString("# Rules\n")
		for _, rule := range run.Rules() {
			fmt.Fprintf(&text, "\n**%s %s.** %s\n", rule.ID, rule.Title, rule.Description)
		}
		text.WriteString("\n# Signals\n")
		for _, signal := range controls.SignalDefinitions(a.language) {
			fmt.Fprintf(&text, "\n**%s** (%s). %s", signal.ID, signal.Title, signal.Description)
			if slices.Contains(run.Settings.Escalate, signal.ID) {
				text.WriteString(" It sends the case to review.")
			}
			text.WriteString("\n")
		}
		encoded, err := json.MarshalIndent(run.Settings, "", "  ")
		contents.Text = fmt.Sprintf("%s\n# Settings\n\n```json\n%s\n```\n", &text, encoded)
		return err
	})
	return contents, err
}

func (a *adapter) dictionaryText(ctx context.Context, _ string) (mcp.ResourceContents, error) {
	text := dictionary
	for _, table := range []string{controls.ChangesTable, controls.ApprovalsTable, controls.VendorsTable, controls.OpeningTable,
		controls.EvidenceTable, controls.PaymentsTable, controls.UsersTable} {
		text = strings.Replace(text, "{{"+table+"}}", strings.Join(controls.Columns(table), ", "), 1)
	}
	return mcp.ResourceContents{Text: text}, a.admit(ctx)
}

func (a *adapter) caseJSON(ctx context.Context, uri string) (mcp.ResourceContents, error) {
	address, err := url.Parse(uri)
	if err != nil {
		return mcp.ResourceContents{}, invalid(err)
	}
	query := address.Query()
	out, err := a.casePage(ctx, caseInput{ChangeID: strings.TrimPrefix(address.Path, "/"),
		Requester: query.Get("requester_user_id"), Paging: toolkit.Paging{Cursor: query.Get("cursor")}})
	if err != nil {
		return mcp.ResourceContents{}, err
	}
	encoded, err := json.Marshal(out)
	return mcp.ResourceContents{Text: string(encoded)}, err
}

func asksForChangeID(params *mcp.CompleteParams) bool {
	return params != nil && params.Ref != nil && params.Argument.Name == "change_id" && (params.Ref.URI == caseTemplate || params.Ref.Name == promptName)
}

// mostCompletions is the protocol's limit.
const mostCompletions = 100

func (a *adapter) completeChangeID(ctx context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	result := &mcp.CompleteResult{}
	err := a.read(ctx, func(run *evidence.Run) error {
		ids, err := run.Complete(request.Params.Argument.Value, mostCompletions+1)
		result.Completion.Values, result.Completion.HasMore = ids[:min(len(ids), mostCompletions)], len(ids) > mostCompletions
		return err
	})
	return result, withStatus(err)
}
