// Package install adds a stdio MCP server to the configuration of an agent's
// host: Claude Code, Claude Desktop, Cursor or VS Code.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Host is a program that starts MCP servers.
type Host string

// The hosts that this package can configure.
const (
	ClaudeCode    Host = "claude-code"
	ClaudeDesktop Host = "claude-desktop"
	Cursor        Host = "cursor"
	VSCode        Host = "vscode"
)

// Hosts lists every [Host].
func Hosts() []Host { return []Host{ClaudeCode, ClaudeDesktop, Cursor, VSCode} }

// ConfigFile returns the absolute path of the host's configuration for the
// project in a folder. Claude Desktop has one for the user instead.
func (h Host) ConfigFile(project string) (string, error) {
	switch h {
	case ClaudeCode:
		return filepath.Abs(filepath.Join(project, ".mcp.json"))
	case Cursor:
		return filepath.Abs(filepath.Join(project, ".cursor", "mcp.json"))
	case VSCode:
		return filepath.Abs(filepath.Join(project, ".vscode", "mcp.json"))
	case ClaudeDesktop:
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "Claude", "claude_desktop_config.json"), err
	}
	return "", fmt.Errorf("unknown host %q: use one of %s", h, strings.Trim(fmt.Sprint(Hosts()), "[]"))
}

// Server is how a host starts a server.
type Server struct {
	Name string
	// Command is found on PATH and made absolute, as desktop hosts need.
	Command string
	// Args must hold absolute paths: hosts start servers in a folder of their own choice.
	Args []string
}

// Options change where and how [Install] writes.
type Options struct {
	Project   string // the project's folder; the current one by default
	File      string // a configuration file to use instead of the host's usual one
	DryRun    bool   // start nothing and write nothing
	SkipCheck bool   // do not start the server first
}

// Result says what [Install] did.
type Result struct {
	File    string   // the configuration file
	Entry   []byte   // a configuration with this server alone; the others may hold secrets
	Changed bool     // the file lacked this entry
	Backup  string   // a copy of the file as it was, if one was replaced
	Tools   []string // what the server offered when it was checked
}

// Install checks that server starts, then merges it into the host's
// configuration. Other entries, comments and the entry's own environment stay
// as they are. The old file is kept beside the new one, which appears whole or not at all.
func Install(ctx context.Context, host Host, server Server, options Options) (Result, error) {
	var result Result
	var err error
	if result.File, err = host.ConfigFile(options.Project); err != nil {
		return result, err
	}
	if options.File != "" {
		result.File = options.File
	}
	if server.Name == "" {
		return result, errors.New("the server needs a name")
	}
	if server.Command, err = absoluteCommand(server.Command); err != nil {
		return result, err
	}
	if result.Entry, err = merge(nil, host, server); err != nil {
		return result, err
	}
	if !options.DryRun && !options.SkipCheck {
		if result.Tools, err = Check(ctx, server); err != nil {
			return result, err
		}
	}

	old, err := os.ReadFile(result.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	merged, err := merge(old, host, server)
	if err != nil {
		return result, fmt.Errorf("%s: %w; mend or remove the file, which was not changed", result.File, err)
	}
	if result.Changed = !bytes.Equal(old, merged); result.Changed && !options.DryRun {
		result.Backup, err = replace(result.File, old, merged)
	}
	return result, err
}

func absoluteCommand(command string) (string, error) {
	found, err := exec.LookPath(command)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found)
}

// replace swaps in new content and returns the name of the old content's copy.
func replace(path string, old, content []byte) (backup string, err error) {
	mode := fs.FileMode(0o600) // hosts keep secrets in these files
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		// A link into a folder of dotfiles must stay a link.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
		if backup, err = writeBeside(path, ".*.bak", old, 0o600); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	temporary, err := writeBeside(path, ".*.tmp", content, mode)
	if err != nil {
		return backup, err
	}
	if err := os.Rename(temporary, path); err != nil {
		return backup, errors.Join(err, os.Remove(temporary))
	}
	return backup, nil
}

func writeBeside(path, suffix string, content []byte, mode fs.FileMode) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+suffix)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
