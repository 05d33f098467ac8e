package toolkit

import (
	"fmt"
	"strings"
)

// Status is the outcome of a call. Any status but [Success] sets isError.
type Status string

// The statuses of a reply.
const (
	Success          Status = "success"
	InvalidRequest   Status = "invalid_request"
	NotFound         Status = "not_found"
	PermissionDenied Status = "permission_denied"
	RateLimited      Status = "rate_limited"
	Unavailable      Status = "unavailable"
)

// Error is a failure that the caller is meant to read. Any other error from a
// handler is logged and answered as [Unavailable] without its text, which may
// hold paths or secrets.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error] with a formatted message, which should name the fix.
func Errorf(status Status, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// clip shortens text to about n bytes, on a character boundary.
func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}
