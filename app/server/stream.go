package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/table"
)

// streamStep is what a client must move within a time-out to be given another.
const streamStep = 32 << 10

// errClientGone is what a Stream's writer returns once nobody reads.
var errClientGone = errors.New("the client has gone")

// Stream answers with what write produces, which may take any time as long as the client keeps reading.
// write runs after the handler has returned, so it must not touch c. Its context ends when the server stops.
// If it fails the connection is cut, so that the client cannot take a part for the whole.
func (s *Server) Stream(c *fiber.Ctx, write func(ctx context.Context, out *bufio.Writer) error) {
	conn := c.Context().Conn()
	c.Set("X-Accel-Buffering", "no") // nginx would otherwise hold the stream back
	c.Context().SetBodyStreamWriter(func(chunks *bufio.Writer) {
		out := bufio.NewWriterSize(deadlineWriter{chunks: chunks, conn: conn, timeout: s.options.Timeouts.Write}, streamStep)
		err := write(s.stopping, out)
		if err == nil {
			err = out.Flush()
		}
		if err != nil && !errors.Is(err, errClientGone) {
			s.Log.Warn("a streamed answer broke off", "error", err)
			_ = conn.Close()
		}
	})
}

// Attach streams a file that the browser should save, of the type that its name's extension has.
func (s *Server) Attach(c *fiber.Ctx, name string, write func(context.Context, io.Writer) error) {
	c.Attachment(name)
	s.Stream(c, func(ctx context.Context, out *bufio.Writer) error { return write(ctx, out) })
}

// Download streams rows as a file that the browser should save. name has no extension.
func Download[Row any](s *Server, c *fiber.Ctx, name string, format table.Format, columns []table.Column[Row], rows iter.Seq2[Row, error]) {
	c.Attachment(name + "." + string(format))
	c.Set(fiber.HeaderContentType, format.MediaType())
	s.Stream(c, func(_ context.Context, out *bufio.Writer) error { return table.Write(out, format, columns, rows) })
}

// deadlineWriter renews the connection's deadline for each write.
type deadlineWriter struct {
	chunks  *bufio.Writer
	conn    net.Conn
	timeout time.Duration
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	deadlineErr := w.conn.SetWriteDeadline(time.Now().Add(w.timeout))
	n, err := w.chunks.Write(data)
	if errors.Join(deadlineErr, err, w.chunks.Flush()) != nil {
		return n, errClientGone
	}
	return n, nil
}
