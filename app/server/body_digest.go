package server

import (
	"bytes"
	"crypto/sha256"
	"io"

	"github.com/gofiber/fiber/v2"
)

// DigestBody returns a function that gives the hash of the request's body, and leaves the body to the handler.
// A streamed body is hashed as the handler reads it, and the function reads whatever is left.
func (s *Server) DigestBody(c *fiber.Ctx) func() ([]byte, error) {
	hash := sha256.New()
	if !s.bodyRule(c.Path()).streamed {
		body := bytes.Clone(c.Request().Body()) // reading it uses up the stream that the handler reads
		c.Request().SetBodyStream(bytes.NewReader(body), len(body))
		hash.Write(body)
		return func() ([]byte, error) { return hash.Sum(nil), nil }
	}
	stream := &stickyErrorReader{Reader: rawBody(c)}
	c.Locals(streamKey{}, io.TeeReader(stream, hash))
	return func() ([]byte, error) {
		if _, err := io.Copy(io.Discard, s.Body(c)); err != nil {
			return nil, err
		}
		return hash.Sum(nil), nil
	}
}

// stickyErrorReader repeats its first error, such as EOF. fasthttp's chunked stream would wait for another chunk if it were read again.
type stickyErrorReader struct {
	io.Reader
	err error
}

func (r *stickyErrorReader) Read(into []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(into)
	}
	return n, r.err
}
