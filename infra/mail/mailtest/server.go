// Package mailtest runs a real SMTP server on loopback, and keeps what it receives.
package mailtest

import (
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

const waitLimit = 30 * time.Second

// Message is a received mail, decoded, with \n for line ends. To is the envelope's recipient.
type Message struct {
	To      string
	Subject string
	Text    string
}

// Server takes any mail, with no TLS and no sign-in.
type Server struct {
	address string
	// Failing makes it refuse every mail.
	Failing atomic.Bool

	mu       sync.Mutex
	received []Message
	unread   []Message
}

// Start runs a Server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{address: listener.Addr().String()}
	server := smtp.NewServer(s)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		// Serve may not have taken charge of the listener yet.
		_ = listener.Close()
	})
	return s
}

// URL is a value for SIGNPOST_SMTP_URL.
func (s *Server) URL() string {
	return "smtp://" + s.address
}

// Messages returns every mail so far, read or not, oldest first.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

// Wait returns the next unread mail for to, and fails the test if none comes.
func (s *Server) Wait(t testing.TB, to string) Message {
	t.Helper()
	var next Message
	require.Eventually(t, func() (found bool) {
		next, found = s.takeUnread(to)
		return found
	}, waitLimit, 5*time.Millisecond, "no mail came for %s", to)
	return next
}

// NewSession makes Server an smtp.Backend.
func (s *Server) NewSession(*smtp.Conn) (smtp.Session, error) {
	return &session{server: s}, nil
}

func (s *Server) takeUnread(to string) (Message, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.unread, func(m Message) bool { return strings.EqualFold(m.To, to) })
	if i < 0 {
		return Message{}, false
	}
	next := s.unread[i]
	s.unread = slices.Delete(s.unread, i, i+1)
	return next, true
}

func (s *Server) keep(message Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, message)
	s.unread = append(s.unread, message)
}
