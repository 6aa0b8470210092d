package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/app/server"
)

const (
	brief = 200 * time.Millisecond
	// ample is how long a test waits for what should happen, and the time-outs that it is not about.
	ample = time.Minute
)

// watchedListener tells when the server closes a connection, which a client that reads nothing cannot see.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return watchedConn{Conn: conn, closed: l.closed}, err
}

type watchedConn struct {
	net.Conn
	closed chan struct{}
}

func (c watchedConn) Close() error {
	c.closed <- struct{}{}
	return c.Conn.Close()
}

// connect returns a connection to a new server, and a function that waits until the server has closed it.
func connect(t *testing.T, timeouts server.Timeouts) (conn net.Conn, awaitClose func()) {
	srv := server.New(server.Options{Timeouts: timeouts}, slog.New(slog.DiscardHandler))
	srv.StreamBody("/upload", 1<<30)
	srv.All("/small", func(c *fiber.Ctx) error { return c.SendString("ok") })
	srv.Get("/large", func(c *fiber.Ctx) error { return c.Send(make([]byte, 64<<20)) })
	srv.Post("/upload", func(c *fiber.Ctx) error {
		_, err := io.Copy(io.Discard, srv.Body(c))
		return err
	})
	srv.Get("/endless", func(c *fiber.Ctx) error {
		srv.Stream(c, func(_ context.Context, out *bufio.Writer) (err error) {
			for chunk := make([]byte, 1<<20); err == nil; {
				_, err = out.Write(chunk)
			}
			return err
		})
		return nil
	})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	closed, served := make(chan struct{}, 10), make(chan error)
	go func() { served <- srv.Serve(t.Context(), watchedListener{Listener: listener, closed: closed}) }()
	conn, err = net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(conn.Close(), <-served)) })
	return conn, func() {
		select {
		case <-closed:
		case <-time.After(ample / 2):
			t.Fatal("the server still holds the connection")
		}
	}
}

func TestASlowClientLosesItsConnection(t *testing.T) {
	t.Parallel()
	reading := server.Timeouts{Read: brief, Write: ample, Idle: ample}
	writing := server.Timeouts{Read: ample, Write: brief, Idle: ample}
	head := func(request string, headers ...string) string {
		return request + " HTTP/1.1\r\n" + strings.Join(append(headers, "Host: go.example"), "\r\n") + "\r\n\r\n"
	}
	for name, client := range map[string]struct {
		timeouts server.Timeouts
		// sends goes at once, and drips over and over after it.
		sends, drips string
	}{
		"says nothing":          {reading, "", ""},
		"drips headers":         {reading, "GET /small HTTP/1.1\r\n", "A: b\r\n"},
		"drips a later request": {reading, head("GET /small") + "GET /small HTTP/1.1\r\n", "A: b\r\n"},
		"drips a body":          {reading, head("POST /small", "Content-Length: 100000"), "x"},
		"drips chunks":          {reading, head("POST /small", "Transfer-Encoding: chunked"), "1\r\nx\r\n"},
		"drips an upload":       {reading, head("POST /upload", "Content-Length: 10000000") + strings.Repeat("x", 2<<20), "x"},
		"stays idle":            {server.Timeouts{Read: ample, Write: ample, Idle: brief}, head("GET /small"), ""},
		"reads no answer":       {writing, head("GET /large"), ""},
		"reads no stream":       {writing, head("GET /endless"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn, awaitClose := connect(t, client.timeouts)
			go func() {
				for _, err := io.WriteString(conn, client.sends); err == nil && client.drips != ""; _, err = io.WriteString(conn, client.drips) {
					time.Sleep(brief / 10)
				}
			}()
			awaitClose()
		})
	}
}

func TestAnUploadThatKeepsMovingOutlastsTheTimeOut(t *testing.T) {
	t.Parallel()
	const timeout, steps, step = 3 * time.Second, 35, 64 << 10
	conn, _ := connect(t, server.Timeouts{Read: timeout, Write: ample, Idle: ample})
	_, err := fmt.Fprintf(conn, "POST /upload HTTP/1.1\r\nHost: go.example\r\nContent-Length: %d\r\n\r\n", steps*step)
	require.NoError(t, err)
	for range steps {
		_, err := conn.Write(make([]byte, step))
		require.NoError(t, err)
		time.Sleep(timeout / (steps - 5))
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)
}
