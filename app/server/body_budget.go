package server

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sync/semaphore"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

const (
	// smallBodyBytes is less than a connection's own buffers take, so such a body needs no room in the budget.
	smallBodyBytes = 16 << 10
	// budgetBytes bounds all other bodies in memory together. Parsed, they take several times as much.
	budgetBytes = 40 << 20
	// A workspace's share fits the largest body, and leaves room for that of another.
	workspaceShareBytes = 16 << 20
	anonymousShareBytes = 4 << 20
	// bytesPerValue turns a path's limit on bytes into one on JSON values, which cost far more once they are parsed.
	bytesPerValue = 25
)

var errBusy = fault.New(fault.Unavailable, "the server is busy with other large requests; try again shortly")

// IdentifySenders adds a way to tell members from anonymous senders, whose bodies share a small part of the budget.
// It applies to the paths under a prefix, which must overlap no other. Call it before serving.
func (s *Server) IdentifySenders(pathPrefix string, identify func(*fiber.Ctx) (account.Actor, error)) {
	s.identifiers[pathPrefix] = identify
}

func (s *Server) sender(c *fiber.Ctx) (account.Actor, error) {
	for pathPrefix, identify := range s.identifiers {
		if strings.HasPrefix(c.Path(), pathPrefix) {
			return identify(c)
		}
	}
	return account.Actor{}, fault.New(fault.Unauthenticated, "sign in to send this much")
}

// bodyBudget gives each workspace, and all anonymous senders together, a share, so that slow senders hold up only their own.
type bodyBudget struct {
	total, anonymous *semaphore.Weighted
	// workspaces holds a *semaphore.Weighted for each that has sent a body that is not small.
	workspaces sync.Map
}

func newBodyBudget() *bodyBudget {
	return &bodyBudget{total: semaphore.NewWeighted(budgetBytes), anonymous: semaphore.NewWeighted(anonymousShareBytes)}
}

// reserve waits for room for a body of this size.
func (s *Server) reserve(c *fiber.Ctx, size int64) (release func(), err error) {
	share := s.budget.anonymous
	sender, err := s.sender(c)
	if err == nil {
		stored, _ := s.budget.workspaces.LoadOrStore(sender.WorkspaceID, semaphore.NewWeighted(workspaceShareBytes))
		share, size = stored.(*semaphore.Weighted), min(size, workspaceShareBytes)
		if !sender.Can(account.Write) {
			err = sender.May(account.Create)
		}
	}
	if err != nil && size > MaxBodyBytes {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(s.stopping, s.options.Timeouts.Write)
	defer cancel()
	if share.Acquire(ctx, size) != nil {
		return nil, errBusy
	}
	if s.budget.total.Acquire(ctx, size) != nil {
		share.Release(size)
		return nil, errBusy
	}
	_ = c.Context().Conn().SetReadDeadline(time.Now().Add(s.options.Timeouts.Read)) // a closed connection fails the read too
	return func() { s.budget.total.Release(size); share.Release(size) }, nil
}

// checkValueCount refuses JSON such as [0,0,0,…], of which a megabyte would take a hundred to parse and validate.
func checkValueCount(body []byte, maxBytes int64) error {
	maxValues := int(maxBytes / bytesPerValue)
	if body = bytes.TrimSpace(body); len(body) <= maxValues || body[0] != '{' && body[0] != '[' {
		return nil
	}
	values, inString := 0, false
	for i := 0; i < len(body); i++ {
		switch b := body[i]; {
		case b == '\\':
			i++
		case b == '"':
			inString = !inString
		case !inString && (b == ',' || b == '[' || b == '{'):
			values++
		}
	}
	if values > maxValues {
		return fault.New(fault.Invalid, "the request's body holds more than %d JSON values", maxValues)
	}
	return nil
}
