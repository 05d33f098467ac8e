package evidence

import (
	"context"
	"errors"
	"fmt"
)

// Every error of a [Service] is one of these by [errors.Is], or the context's.
// Its text is safe to show to the caller.
var (
	ErrInvalid     = errors.New("invalid request")
	ErrNotFound    = errors.New("not found")
	ErrDenied      = errors.New("permission denied")
	ErrConflict    = errors.New("conflict")
	ErrUnavailable = errors.New("unavailable")
)

type refusal struct {
	kind    error
	message string
	cause   error
}

func (r *refusal) Error() string        { return r.message }
func (r *refusal) Is(target error) bool { return target == r.kind }
func (r *refusal) Unwrap() error        { return r.cause }

func refuse(kind error, format string, args ...any) error {
	return &refusal{kind: kind, message: fmt.Sprintf(format, args...)}
}

// unavailable classes an error of the source or the ledger. Its text may quote
// a cell, so it is masked.
func unavailable(err error) error {
	var classed *refusal
	if err == nil || errors.As(err, &classed) || errors.Is(err, context.Canceled) {
		return err
	}
	return &refusal{ErrUnavailable, maskQuoted(err.Error()), err}
}

// recoverHost is for our own goroutines, where no caller could recover a panic
// of a host's source, rule or ledger.
func recoverHost(err *error) {
	if cause := recover(); cause != nil {
		*err = unavailable(fmt.Errorf("reading the data failed: %v", cause))
	}
}
