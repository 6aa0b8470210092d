package db

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"gorm.io/gorm"

	"signpost/domain/base/fault"
)

// translator lets GORM pass every error through DB.Translate.
type translator struct {
	gorm.Dialector
	Conn *DB
}

func (t translator) Translate(err error) error {
	return t.Conn.Translate(err)
}

// Translate turns an error that is the database's state, and not the statement's fault, into an Unavailable fault.
// It also says what was being done, by naming the store's function that ran the statement.
func (s *DB) Translate(err error) error {
	if _, translated := errors.AsType[statementError](err); translated || err == nil || fault.As(err) != nil || errors.Is(err, gorm.ErrRecordNotFound) {
		return err
	}
	var stack [32]uintptr
	for frames, more := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if name, ok := strings.CutPrefix(frame.Function, "signpost/infra/store/"); ok && !strings.HasPrefix(name, "db.") {
			err, more = statementError{function: name, cause: err}, false
		}
	}
	if errors.Is(err, context.DeadlineExceeded) || s.dialect.unavailable(err) {
		return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the database is not available; try again shortly"), err)
	}
	return err
}

// statementError names the store's function whose statement failed.
type statementError struct {
	function string
	cause    error
}

func (e statementError) Error() string { return e.function + ": " + e.cause.Error() }
func (e statementError) Unwrap() error { return e.cause }
