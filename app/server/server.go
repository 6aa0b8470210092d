// Package server sets up Fiber: limits, errors, who the client is, health, and an orderly stop.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/time/rate"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
)

// Limits on every request.
const (
	// MaxHeaderBytes covers the request line and all headers. It fits the longest URL, encoded, as a parameter.
	MaxHeaderBytes = 32 << 10

	stopTimeout = 10 * time.Second
)

// Timeouts end the connections of clients that are too slow.
type Timeouts struct {
	// Read is for a whole request, and Write for a whole answer. A stream gets them anew for each streamStep.
	Read, Write time.Duration
	// Idle is the wait for a connection's next request.
	Idle time.Duration
}

// Options say which proxies and files to trust about a client, and how long to wait for it.
type Options struct {
	TrustedProxies []netip.Prefix
	// PlaceHeaders names the header for each part of a place.
	PlaceHeaders visit.Place
	// Places may be nil.
	Places Places
	// Timeouts may be left out.
	Timeouts Timeouts
}

// Server is the Fiber app on which the other packages mount their routes.
type Server struct {
	*fiber.App
	Log     *slog.Logger
	options Options
	bodies  []bodyRule
	// requests has a plain counter for each class of status, since a labelled one costs a click a map look-up.
	requests [6]atomic.Int64
	stopping context.Context
	stop     context.CancelFunc

	budget         *bodyBudget
	identifiers    map[string]func(*fiber.Ctx) (account.Actor, error)
	untrustedProxy atomic.Pointer[netip.Addr]
	outageWarning  rate.Sometimes
}

// New returns a server with no routes.
func New(options Options, log *slog.Logger) *Server {
	options.Timeouts = cmp.Or(options.Timeouts, Timeouts{Read: 30 * time.Second, Write: time.Minute, Idle: 2 * time.Minute})
	s := &Server{Log: log, options: options, outageWarning: rate.Sometimes{Interval: 10 * time.Second}}
	s.budget, s.identifiers = newBodyBudget(), map[string]func(*fiber.Ctx) (account.Actor, error){}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.App = fiber.New(fiber.Config{
		// Otherwise Fiber reuses a request's strings once its handler returns.
		Immutable:             true,
		CaseSensitive:         true,
		DisableStartupMessage: true,
		ErrorHandler:          s.handleError,
		ReadBufferSize:        MaxHeaderBytes,
		ReadTimeout:           options.Timeouts.Read,
		WriteTimeout:          options.Timeouts.Write,
		IdleTimeout:           options.Timeouts.Idle,
		// Bodies arrive as streams, so that an import takes flat memory. withBody bounds all others.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    MaxBodyBytes,
	})
	s.Use(s.middleware)
	return s
}

// middleware runs around every route. There is only one, since each costs every click.
func (s *Server) middleware(c *fiber.Ctx) error {
	if err := s.handle(c); err != nil {
		_ = s.handleError(c, err) // it only fills the response's buffer
	}
	s.requests[min(c.Response().StatusCode()/100, len(s.requests)-1)].Add(1)
	return nil
}

func (s *Server) handle(c *fiber.Ctx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if c.Request().Header.ContentLength() > 0 || c.Request().Header.ContentLength() == chunked {
		return s.withBody(c)
	}
	return c.Next()
}

// Serve answers on the listeners until ctx ends, and then waits for the requests under way.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) error {
	for _, route := range s.GetRoutes(true) {
		s.Log.Debug("has a route", "method", route.Method, "path", route.Path)
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- s.Listener(listener) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.stop()
	err := s.ShutdownWithTimeout(stopTimeout)
	if errors.Is(err, context.DeadlineExceeded) {
		s.Log.Warn("some connections were still open at the stop", "waited", stopTimeout)
		return nil
	}
	return err
}
