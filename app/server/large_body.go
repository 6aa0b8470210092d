package server

import (
	"bytes"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/fault"
)

const (
	// maxLargeBodies bounds the requests in memory whose body may be above MaxBodyBytes. Others wait their turn.
	maxLargeBodies = 2
	// bytesPerValue turns a path's limit on bytes into one on JSON values, which cost far more once they are parsed.
	bytesPerValue = 25
)

var errBusy = fault.New(fault.Unavailable, "the server is busy with other large requests; try again shortly")

// admitLarge lets a large body in, from a caller who could store it and whose turn has come. Call leave after the answer.
func (s *Server) admitLarge(c *fiber.Ctx, rule bodyRule) (leave func(), err error) {
	sender, err := rule.identify(c)
	if err == nil && !sender.Can(account.Write) {
		err = sender.May(account.Create)
	}
	if err != nil {
		return nil, err
	}
	// A workspace has one turn at a time, so that its slow requests leave the other to everyone else.
	stored, _ := s.workspaceTurns.LoadOrStore(sender.WorkspaceID, make(chan struct{}, 1))
	ownTurn, timeout := stored.(chan struct{}), time.After(s.options.Timeouts.Write)
	select {
	case ownTurn <- struct{}{}:
	case <-timeout:
		return nil, errBusy
	}
	select {
	case s.largeBodies <- struct{}{}:
	case <-timeout:
		<-ownTurn
		return nil, errBusy
	}
	_ = c.Context().Conn().SetReadDeadline(time.Now().Add(s.options.Timeouts.Read)) // a closed connection fails the read too
	return func() { <-s.largeBodies; <-ownTurn }, nil
}

// checkValueCount refuses JSON such as [0,0,0,…], of which a megabyte would take a hundred to parse and to find fault with.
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
