package server

import (
	"bytes"
	"io"
	"net"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

// MaxBodyBytes bounds a request's body, unless its route has a limit of its own.
const MaxBodyBytes = 1 << 20

// maxFormBytes bounds the body sent to a short link, which holds a password at most.
const maxFormBytes = 4 << 10

const (
	// chunked is fasthttp's content length for a body of unknown size.
	chunked = -1
	// A lingering close lets a client that is still sending read the error, instead of a reset connection.
	lingerTime  = 2 * time.Second
	lingerBytes = 64 << 20
)

type bodyRule struct {
	pathPrefix string
	maxBytes   int64
	streamed   bool
}

// streamKey finds the body's stream among a request's locals.
type streamKey struct{}

// AllowBody sets the body limit of the paths under a prefix. Call it before serving.
// A body above MaxBodyBytes is read only from a sender who is known, and who could store it.
func (s *Server) AllowBody(pathPrefix string, maxBytes int64) {
	s.bodies = append(s.bodies, bodyRule{pathPrefix: pathPrefix, maxBytes: maxBytes})
}

// StreamBody is AllowBody for handlers that read the body bit by bit, through Body.
func (s *Server) StreamBody(pathPrefix string, maxBytes int64) {
	s.bodies = append(s.bodies, bodyRule{pathPrefix: pathPrefix, maxBytes: maxBytes, streamed: true})
}

// Body returns the request's body. It fails with a TooLarge fault past the path's limit,
// and gives a slow client more time for as long as it keeps sending.
func (s *Server) Body(c *fiber.Ctx) io.Reader {
	rule := s.bodyRule(c.Path())
	body := &boundedBody{stream: rawBody(c), maxBytes: rule.maxBytes}
	if rule.streamed {
		body.conn, body.timeout = c.Context().Conn(), s.options.Timeouts.Read
	}
	return body
}

func rawBody(c *fiber.Ctx) io.Reader {
	if stream, ok := c.Locals(streamKey{}).(io.Reader); ok {
		return stream
	}
	return bytes.NewReader(nil)
}

func (s *Server) bodyRule(path string) bodyRule {
	for _, rule := range s.bodies {
		if strings.HasPrefix(path, rule.pathPrefix) {
			return rule
		}
	}
	if path != "/" && !strings.HasPrefix(path, "/-/") && !strings.HasPrefix(path, "/api/") && !strings.HasPrefix(path, "/v1/") {
		return bodyRule{maxBytes: maxFormBytes}
	}
	return bodyRule{maxBytes: MaxBodyBytes}
}

// withBody runs a route with its body in memory, or as a stream where the route asked for that.
func (s *Server) withBody(c *fiber.Ctx) error {
	// Left on the request, the stream would be read whole, past any limit, by a handler that asks for a form.
	c.Locals(streamKey{}, c.Request().BodyStream())
	_ = c.Request().CloseBodyStream() // it only takes the stream off the request
	rule := s.bodyRule(c.Path())
	switch {
	case int64(c.Request().Header.ContentLength()) > rule.maxBytes:
		return abandonBody(c, tooLarge(rule.maxBytes))
	case len(c.Request().Header.ContentEncoding()) > 0:
		// Fiber would inflate it, past any limit.
		return abandonBody(c, fiber.NewError(fiber.StatusUnsupportedMediaType, "send the body without a Content-Encoding"))
	case rule.streamed:
		return abandonBody(c, c.Next())
	}
	body, release, err := s.readBody(c, rule)
	defer release()
	if err != nil {
		return abandonBody(c, err)
	}
	if err := checkValueCount(body, rule.maxBytes); err != nil {
		return err
	}
	c.Request().SetBodyStream(bytes.NewReader(body), len(body))
	return c.Next()
}

// readBody takes room in the budget for all but a small body. Call release after the answer, also on an error.
func (s *Server) readBody(c *fiber.Ctx, rule bodyRule) (body []byte, release func(), err error) {
	stream, release := s.Body(c), func() {}
	size := int64(c.Request().Header.ContentLength())
	if size <= smallBodyBytes {
		// A chunked body is small too, if it ends here.
		if body, err = io.ReadAll(io.LimitReader(stream, smallBodyBytes+1)); err != nil || len(body) <= smallBodyBytes {
			return body, release, err
		}
		size = rule.maxBytes
	}
	if release, err = s.reserve(c, size); err != nil {
		return nil, func() {}, err
	}
	whole := bytes.NewBuffer(body)
	whole.Grow(max(0, c.Request().Header.ContentLength()) + bytes.MinRead)
	_, err = whole.ReadFrom(stream)
	return whole.Bytes(), release, err
}

// abandonBody ends the connection after the answer, since what is left of the body would be read as the next request.
func abandonBody(c *fiber.Ctx, err error) error {
	c.Context().SetConnectionClose()
	if c.Context().Conn().SetReadDeadline(time.Now().Add(lingerTime)) == nil {
		_, _ = io.CopyN(io.Discard, rawBody(c), lingerBytes) // however it ends, the connection is closed
	}
	return err
}

func tooLarge(maxBytes int64) error {
	return fault.New(fault.TooLarge, "the request's body is larger than %s", humanize.IBytes(uint64(maxBytes)))
}

type boundedBody struct {
	stream         io.Reader
	read, maxBytes int64
	// conn is set for a streamed body. Its deadline moves on by timeout once renewAt bytes are read.
	conn    net.Conn
	timeout time.Duration
	renewAt int64
}

func (b *boundedBody) Read(into []byte) (int, error) {
	if b.conn != nil && b.read >= b.renewAt {
		b.renewAt = b.read + streamStep
		_ = b.conn.SetReadDeadline(time.Now().Add(b.timeout)) // a closed connection fails the read too
	}
	n, err := b.stream.Read(into)
	b.read += int64(n)
	switch {
	case b.read > b.maxBytes:
		return 0, tooLarge(b.maxBytes)
	case err != nil && err != io.EOF:
		// The cause is left out, since it holds the client's address.
		return n, fault.New(fault.Invalid, "the request's body did not arrive whole")
	}
	return n, err
}
