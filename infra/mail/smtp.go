// Package mail sends plain-text mail, through SMTP or into the log.
package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

const sessionTimeout = 30 * time.Second

// SMTP sends each mail on a connection of its own. It is safe for concurrent use.
type SMTP struct {
	host, port string
	// helloName is what the server is greeted with.
	helloName   string
	user        *url.Userinfo
	from        *netmail.Address
	implicitTLS bool
	startTLS    gomail.TLSPolicy
	tls         *tls.Config
}

// NewSMTP takes smtps://user:pass@host:port, or smtp:// for STARTTLS, which only a loopback host may lack.
// ownHost is this server's public name. It does not connect.
func NewSMTP(smtpURL *url.URL, from, ownHost string) (*SMTP, error) {
	defaultPort, known := map[string]string{"smtp": "587", "smtps": "465"}[smtpURL.Scheme]
	host, port := smtpURL.Hostname(), cmp.Or(smtpURL.Port(), defaultPort)
	// No part of the URL is quoted: a password with a stray / or # in it ends up in any of them.
	if !known || host == "" {
		return nil, errors.New("the SMTP URL must look like smtp://user:password@host:port, or smtps://")
	}
	if strings.Trim(smtpURL.Path, "/")+smtpURL.RawQuery+smtpURL.Fragment != "" {
		return nil, errors.New("the SMTP URL must end after its port; percent-encode any / ? or # in the password")
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return nil, errors.New("the SMTP URL's port must be a number from 1 to 65535")
	}
	sender, err := netmail.ParseAddress(from)
	if err != nil {
		return nil, fmt.Errorf("the sender %q is not a mail address: %w", from, err)
	}

	s := &SMTP{
		host: host, port: port, user: smtpURL.User, from: sender, helloName: helloName(ownHost),
		startTLS: gomail.TLSMandatory,
		tls:      &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12},
	}
	switch {
	case smtpURL.Scheme == "smtps":
		s.implicitTLS, s.startTLS = true, gomail.NoTLS
	case isLoopback(host):
		// A local relay tends to offer a self-signed certificate, which is no worse than the plain text allowed here.
		s.startTLS, s.tls.InsecureSkipVerify = gomail.TLSOpportunistic, true
	}
	return s, nil
}

// Send delivers one mail to the server.
func (s *SMTP) Send(ctx context.Context, to, subject, text string) error {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(s.from)
	if err := message.To(to); err != nil {
		return fmt.Errorf("address the mail: %w", err)
	}
	message.Subject(oneLine(subject))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, text)
	return s.session(ctx, func(client *gomail.Client) error { return client.Send(message) })
}

// Check connects and authenticates, and sends nothing.
func (s *SMTP) Check(ctx context.Context) error {
	return s.session(ctx, func(*gomail.Client) error { return nil })
}

func (s *SMTP) session(ctx context.Context, work func(*gomail.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, sessionTimeout)
	defer cancel()
	address := net.JoinHostPort(s.host, s.port)
	// go-mail heeds a context only while it dials, and leaves the connection open when a greeting or sign-in fails.
	dial := func(context.Context, string, string) (net.Conn, error) {
		conn, err := s.dial(ctx, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	client, err := gomail.NewClient(s.host, append(s.options(), gomail.WithDialContextFunc(dial))...)
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	if err == nil {
		err = work(client)
	}
	if err != nil {
		return fmt.Errorf("SMTP server %s: %w", address, cmp.Or(ctx.Err(), err))
	}
	// The work is done, whatever the server says to QUIT.
	_ = client.Close()
	return nil
}

func (s *SMTP) dial(ctx context.Context, address string) (net.Conn, error) {
	if s.implicitTLS {
		return (&tls.Dialer{Config: s.tls}).DialContext(ctx, "tcp", address)
	}
	return (&net.Dialer{}).DialContext(ctx, "tcp", address)
}

func (s *SMTP) options() []gomail.Option {
	options := []gomail.Option{
		gomail.WithHELO(s.helloName), gomail.WithTLSPolicy(s.startTLS), gomail.WithTLSConfig(s.tls),
		gomail.WithTimeout(sessionTimeout), gomail.WithoutRset(),
	}
	if s.user.Username() == "" {
		return options
	}
	password, _ := s.user.Password()
	// The TLS policy has already ruled out a plain connection to anything but loopback.
	return append(options,
		gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc),
		gomail.WithUsername(s.user.Username()), gomail.WithPassword(password))
}

// helloName writes an address as RFC 5321 wants it. Relays refuse a bare one, as they do a machine's short name.
func helloName(host string) string {
	switch address, err := netip.ParseAddr(host); {
	case err != nil:
		return host
	case address.Is6():
		return "[IPv6:" + host + "]"
	}
	return "[" + host + "]"
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
