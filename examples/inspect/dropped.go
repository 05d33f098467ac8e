package main

import (
	"context"
	"log/slog"
	"strings"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// droppedTools is a log handler that collects the tools which the SDK's client
// leaves out of a listing. It tells of them in no other way.
type droppedTools struct{ findings []toolkit.Finding }

func (*droppedTools) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}
func (d *droppedTools) WithAttrs([]slog.Attr) slog.Handler { return d }
func (d *droppedTools) WithGroup(string) slog.Handler      { return d }

func (d *droppedTools) Handle(_ context.Context, record slog.Record) error {
	if !strings.HasSuffix(record.Message, "from tools/list") {
		return nil
	}
	finding := toolkit.Finding{Severity: toolkit.SeverityError, Rule: "dropped-tool", Path: "tools", Message: "clients drop a tool that is null"}
	for attr := range record.Attrs {
		switch attr.Key {
		case "tool":
			finding.Tool = attr.Value.String()
		case "error":
			finding.Path, finding.Message = "inputSchema", "clients drop this tool: "+attr.Value.String()
		}
	}
	d.findings = append(d.findings, finding)
	return nil
}
