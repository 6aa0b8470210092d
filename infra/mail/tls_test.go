package mail

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const credentials = "ann:p%40ss%2Fword@"

// relay is a server on loopback that wants a sign-in, and counts the mails that it takes.
type relay struct {
	address          string
	roots            *x509.CertPool
	plain, encrypted atomic.Int32
}

type security int

const (
	noTLS security = iota
	startTLS
	implicitTLS
)

func startRelay(t *testing.T, offered security) *relay {
	t.Helper()
	// httptest has a ready certificate for 127.0.0.1.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	config := &tls.Config{Certificates: donor.TLS.Certificates}

	listener := listen(t)
	r := &relay{address: listener.Addr().String(), roots: x509.NewCertPool()}
	r.roots.AddCert(donor.Certificate())
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &relaySession{relay: r, conn: conn}, nil
	}))
	server.AllowInsecureAuth = true
	server.ErrorLog = log.New(io.Discard, "", 0)
	if offered == startTLS {
		server.TLSConfig = config
	}
	if offered == implicitTLS {
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return r
}

// asRemote returns a sender set up for a host on the internet, and then turned to the relay.
func (r *relay) asRemote(t *testing.T, scheme string) *SMTP {
	t.Helper()
	sender := open(t, scheme+"://"+credentials+"mail.example")
	var err error
	sender.host, sender.port, err = net.SplitHostPort(r.address)
	require.NoError(t, err)
	sender.tls.ServerName = sender.host
	return sender
}

type relaySession struct {
	relay    *relay
	conn     *smtp.Conn
	signedIn bool
}

func (s *relaySession) AuthMechanisms() []string             { return []string{sasl.Plain} }
func (s *relaySession) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (s *relaySession) Reset()                               {}
func (s *relaySession) Logout() error                        { return nil }

func (s *relaySession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.signedIn = user == "ann" && password == "p@ss/word"; !s.signedIn {
			return errors.New("wrong credentials")
		}
		return nil
	}), nil
}

func (s *relaySession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *relaySession) Data(io.Reader) error {
	if _, ok := s.conn.TLSConnectionState(); ok {
		s.relay.encrypted.Add(1)
	} else {
		s.relay.plain.Add(1)
	}
	return nil
}

func TestARemoteServerGetsMailOnlyOverVerifiedTLS(t *testing.T) {
	for scheme, offered := range map[string]security{"smtp": startTLS, "smtps": implicitTLS} {
		t.Run(scheme, func(t *testing.T) {
			relay := startRelay(t, offered)
			sender := relay.asRemote(t, scheme)
			require.ErrorContains(t, sender.Send(t.Context(), ann, "Hi", "x"), "certificate")

			sender.tls.RootCAs = relay.roots
			require.NoError(t, sender.Check(t.Context()))
			require.NoError(t, sender.Send(t.Context(), ann, "Hi", "x"))
			assert.EqualValues(t, 1, relay.encrypted.Load())
		})
	}
}

func TestOnlyALoopbackServerMayLackSTARTTLS(t *testing.T) {
	relay := startRelay(t, noTLS)
	require.ErrorContains(t, relay.asRemote(t, "smtp").Send(t.Context(), ann, "Hi", "x"), "STARTTLS")
	require.NoError(t, open(t, "smtp://"+credentials+relay.address).Send(t.Context(), ann, "Hi", "x"))
	assert.EqualValues(t, 1, relay.plain.Load())
}

func TestALoopbackServerMaySignItsOwnCertificate(t *testing.T) {
	relay := startRelay(t, startTLS)
	require.NoError(t, open(t, "smtp://"+credentials+relay.address).Send(t.Context(), ann, "Hi", "x"))
	assert.EqualValues(t, 1, relay.encrypted.Load())
}

func TestCheckReportsAWrongPasswordWithoutShowingIt(t *testing.T) {
	err := open(t, "smtp://ann:hunter2@"+startRelay(t, startTLS).address).Check(t.Context())
	require.ErrorContains(t, err, "wrong credentials")
	assert.NotContains(t, err.Error(), "hunter2")
}
