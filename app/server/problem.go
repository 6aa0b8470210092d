package server

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

var statusOfKind = map[fault.Kind]int{
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// Problem is an error as a client may see it.
type Problem struct {
	Status int
	Fault  *fault.Error
}

// Explain is the one place where an error becomes HTTP. It logs the server's own failures, whose text
// the client never sees, and sets Retry-After where waiting will help.
func (s *Server) Explain(c *fiber.Ctx, err error) Problem {
	problem := Problem{Status: http.StatusInternalServerError, Fault: fault.New(fault.Internal, "something went wrong on the server")}
	if known := fault.As(err); known != nil {
		problem = Problem{Status: statusOfKind[known.Kind], Fault: known}
	} else if failure, ok := errors.AsType[*fiber.Error](err); ok {
		problem = Problem{Status: failure.Code, Fault: fault.New(fault.Invalid, "%s", describe(failure))}
	}

	wait := problem.Fault.RetryAfter
	switch problem.Status {
	case http.StatusInternalServerError:
		// The route's pattern, since the path itself may hold a token.
		s.Log.Error("a request failed", "route", c.Route().Path, "error", err)
	case http.StatusServiceUnavailable:
		s.outageWarning.Do(func() { s.Log.Warn("requests are being turned away", "error", err) })
		wait = 5 * time.Second
	}
	if wait > 0 {
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(int(wait/time.Second)))
	}
	return problem
}

// describe leaves out fasthttp's own words for a malformed request, which quote the request.
func describe(failure *fiber.Error) string {
	switch failure.Code {
	case http.StatusRequestHeaderFieldsTooLarge:
		return fmt.Sprintf("the request's URL and headers are larger than %d KiB", MaxHeaderBytes>>10)
	case http.StatusBadRequest:
		return "the request is not valid HTTP"
	}
	return failure.Message
}

// handleError answers with RFC 9457 problem details for an error that no route has dealt with.
func (s *Server) handleError(c *fiber.Ctx, err error) error {
	problem := s.Explain(c, err)
	return c.Status(problem.Status).JSON(struct {
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{http.StatusText(problem.Status), problem.Status, problem.Fault.Error()}, "application/problem+json")
}
