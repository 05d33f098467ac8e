// Inspect lists, calls, lints and traces the tools of any MCP server, and
// compares how well models use them.
package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/tieout/tieout/examples/internal/cli"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "inspect",
		Short: "Debug any MCP server",
		Long: `Inspect debugs any MCP server, given as a URL or as -- COMMAND.

Exit status: 0 done, 1 a check or the call failed, 2 bad usage or no connection.`,
		Example: `  inspect list -- tieout mcp
  inspect call get_control_population status=review -- tieout mcp
  MCP_TOKEN=... inspect lint http://127.0.0.1:8080/mcp`,
		Version: cli.Version(),
	}
	root.AddCommand(listCommand(), callCommand(), lintCommand(), traceCommand(), reportCommand(), compareCommand())
	return root
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
