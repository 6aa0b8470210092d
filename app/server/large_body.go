package server

import (
	"bytes"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/fault"
)

const (
	// maxLargeBodies bounds the requests in memory whose body may be above MaxBodyBytes. Others wait their turn.
	maxLargeBodies = 2
	// bytesPerValue turns a path's limit on bytes into one on JSON values, which cost far more once they are parsed.
	bytesPerValue = 25
)

// admitLarge lets a large body in, from a caller who is known and whose turn has come. Call leave after the answer.
func (s *Server) admitLarge(c *fiber.Ctx, rule bodyRule) (leave func(), err error) {
	if err := rule.admit(c); err != nil {
		return nil, err
	}
	select {
	case s.largeBodies <- struct{}{}:
		_ = c.Context().Conn().SetReadDeadline(time.Now().Add(s.options.Timeouts.Read)) // a closed connection fails the read too
		return func() { <-s.largeBodies }, nil
	case <-time.After(s.options.Timeouts.Write):
		return nil, fault.New(fault.Unavailable, "the server is busy with other large requests; try again shortly")
	}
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
