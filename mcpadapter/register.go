// Package mcpadapter gives AI agents an [evidence.Service] over MCP. [Register]
// adds the audit tools, resources and prompt to a server of your own, and
// [NewServer] returns the whole mock-erp server. docs/tools.md describes them.
//
// Over HTTP, the requester is the user of the verified bearer token. A request
// with none is refused, whatever the options say.
package mcpadapter

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/sampling"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// ServerName is the name under which hosts know the server.
const ServerName = "mock-erp"

// Option adjusts [Register] and [NewServer].
type Option func(*adapter)

// WithUser binds local connections to one user, who is then the only requester.
func WithUser(user string) Option { return func(a *adapter) { a.user = user } }

// WithToolsets replaces the default, "core", with any of "core", "sampling" and "papers".
func WithToolsets(names ...string) Option { return func(a *adapter) { a.toolsets = names } }

// WithLanguage sets the language of reasons and explanations.
func WithLanguage(language controls.Language) Option {
	return func(a *adapter) { a.language = language }
}

// WithKit sets the rate limit, the deadline, the trace or an observer.
func WithKit(options ...toolkit.Option) Option {
	return func(a *adapter) { a.kitOptions = append(a.kitOptions, options...) }
}

type adapter struct {
	service    *evidence.Service
	kit        *toolkit.Kit
	user       string
	toolsets   []string
	language   controls.Language
	kitOptions []toolkit.Option
}

// NewServer returns the mock-erp server, with instructions that lead a model
// through the job.
func NewServer(service *evidence.Service, options ...Option) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: ServerName, Title: "tieout", Version: version()}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{}, // without the deprecated logging
		// It announces completion, and answers what is not about a change id.
		CompletionHandler: func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{}, nil
		},
	})
	return server, Register(server, service, options...)
}

// Register adds the tools, resources and prompt to server. It reads no data, so
// the server starts even while an export is broken.
func Register(server *mcp.Server, service *evidence.Service, options ...Option) error {
	if server == nil || service == nil {
		return errors.New("mcpadapter: Register needs a server and a service")
	}
	a := &adapter{service: service, toolsets: []string{"core"}, kitOptions: []toolkit.Option{
		toolkit.WithMask(maskArgument),
		toolkit.WithSchema[sampling.Rate](&jsonschema.Schema{Type: "number", Minimum: new(0.0), Maximum: new(1.0)}),
		toolkit.WithSchema[signalName](toolkit.Enum(controls.SignalNames()...)),
	}}
	for _, option := range options {
		option(a)
	}
	known := map[string]func(){"core": a.addCore, "sampling": a.addSampling, "papers": a.addPapers}
	var chosen []func()
	for _, name := range a.toolsets {
		add := known[strings.ToLower(strings.TrimSpace(name))]
		if add == nil {
			return fmt.Errorf("there is no toolset %q: choose from core, sampling and papers", name)
		}
		chosen = append(chosen, add)
	}
	if len(chosen) == 0 {
		return errors.New("no toolset is named: choose from core, sampling and papers")
	}
	a.kit = toolkit.New(server, a.kitOptions...)
	for _, add := range chosen {
		add()
	}
	a.addResources()
	a.addPrompt()
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/tieout/tieout" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// maskArgument keeps drafts and other free text out of the trace.
func maskArgument(name, value string) string {
	if slices.Contains([]string{"change_id", "requester_user_id", "draw_id", "status", "signal", "rule", "method", "limit", "size"}, name) {
		return evidence.MaskText(value)
	}
	return "…"
}
