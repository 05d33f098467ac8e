// Package trace records what passes between a host and an MCP server, and sums it up.
package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/stats"
)

// The kinds of a record.
const (
	KindRequest = "request"
	KindStray   = "stray" // text on the server's stdout that is not protocol
)

// The statuses of a request. A tool's error that names its own status, as the toolkit's do, has that one instead.
const (
	Success       = "success"
	ToolError     = "tool_error"
	ProtocolError = "protocol_error"
	HTTPError     = "http_error"
	Cancelled     = "cancelled"
	NoReply       = "no_reply"
)

// Record is one line of a trace.
type Record struct {
	Kind      string          `json:"kind"`
	Time      time.Time       `json:"time"`
	Method    string          `json:"method,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Status    string          `json:"status,omitempty"`
	Duration  stats.Millis    `json:"duration_ms"`
	Message   string          `json:"message,omitempty"`   // what went wrong, or the stray text
	Arguments json.RawMessage `json:"arguments,omitempty"` // a tool's arguments, or another method's params
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
}

// File is a trace being written. Each record is one write, so several servers can share a file.
type File struct {
	stderr io.Writer

	mu   sync.Mutex
	file *os.File
	err  error
}

// Append opens the trace at path, making it if need be.
func Append(path string, stderr io.Writer) (*File, error) {
	if err := checkIsTrace(path); err != nil {
		return nil, err
	}
	file, err := OpenPrivate(path, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	// A run that was killed may have left half a line.
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		_, err = file.WriteString("\n")
	}
	return &File{file: file, stderr: stderr, err: err}, nil
}

func checkIsTrace(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // opening it to write will say why
	}
	defer file.Close()
	const opening = `{"kind":`
	if start, _ := io.ReadAll(io.LimitReader(file, int64(len(opening)))); !bytes.HasPrefix([]byte(opening), start) {
		return fmt.Errorf("%s holds something other than a trace; name another file", path)
	}
	return nil
}

// OpenPrivate opens or makes a file that only the user can read.
func OpenPrivate(path string, flag int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Write adds a record. A failure is reported once and does not disturb the host.
func (f *File) Write(record Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	encoder := json.NewEncoder(f.file)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil && f.err == nil {
		f.err = fmt.Errorf("the trace is incomplete: %w", err)
		fmt.Fprintln(f.stderr, "inspect:", f.err)
	}
}

// Close returns the first failure to write, if there was one.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.err, f.file.Close())
}
