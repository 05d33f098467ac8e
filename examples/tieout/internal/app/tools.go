package app

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/examples/internal/cli"
	"github.com/tieout/tieout/mcpadapter"
)

// Tools holds the flags that shape the MCP server.
type Tools struct {
	app      *App
	kit      cli.KitFlags
	toolsets []string
	language controls.Language
}

// Tools adds --toolsets, --rate, --trace and --lang to a command.
func (a *App) Tools(command *cobra.Command) *Tools {
	t := &Tools{app: a}
	command.Flags().StringSliceVar(&t.toolsets, "toolsets", []string{"core"}, "the `NAMES` to offer, out of core, sampling and papers")
	t.kit.Add(command.Flags())
	LanguageFlag(command, &t.language)
	return t
}

// Server returns the mock-erp server that the flags describe.
func (t *Tools) Server(service *evidence.Service, more ...mcpadapter.Option) (*mcp.Server, error) {
	kit, err := t.kit.Options(t.app.Err)
	if err != nil {
		return nil, err
	}
	options := []mcpadapter.Option{mcpadapter.WithToolsets(t.toolsets...), mcpadapter.WithLanguage(t.language), mcpadapter.WithKit(kit...)}
	return mcpadapter.NewServer(service, append(options, more...)...)
}
