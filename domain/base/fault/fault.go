// Package fault holds the errors whose message is safe to show to a user.
// Any other error is a failure of the server, and its text stays in the log.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind says what the caller can do about a fault.
type Kind int

// The kinds of fault. Internal is the kind of every error that is not a fault.
const (
	Internal Kind = iota
	Invalid
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	Gone
	TooLarge
	RateLimited
	Unavailable
)

// Error is a refusal with its cause.
type Error struct {
	Kind Kind
	// Field is the JSON path of the input at fault, such as "ios.deepLink".
	Field      string
	Message    string
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// New returns a fault that concerns the request as a whole.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Field returns an Invalid fault for one input.
func Field(field, format string, args ...any) *Error {
	return &Error{Kind: Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
}

// FieldConflict returns a Conflict fault for one input.
func FieldConflict(field, format string, args ...any) *Error {
	return &Error{Kind: Conflict, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Missing returns a NotFound fault. Another workspace's things get it too, so that ids reveal nothing.
func Missing(thing string) *Error {
	return New(NotFound, "no such %s", thing)
}

// At blames field for err, which a parser that knows no field names has returned. It keeps nil.
func At(field string, err error) error {
	if err == nil {
		return nil
	}
	return Field(field, "%s", err)
}

// As returns the fault in err's chain, or nil.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether err is a fault of the given kind.
func Is(err error, kind Kind) bool {
	found := As(err)
	return found != nil && found.Kind == kind
}
