// Package certs keeps a certificate for every served domain, through certmagic.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"go.uber.org/zap"

	"signpost/domain/domains"
)

const (
	// retryPause follows a failure of the store. certmagic paces its own retries of the authority.
	retryPause = 10 * time.Second
	// expiredKept is how long the certificate of a removed domain outlives its expiry.
	expiredKept = 14 * 24 * time.Hour
)

var errNotServed = errors.New("the host is no verified domain")

// Options name the certificate authority, and where this process answers its challenges.
type Options struct {
	DirectoryURL, Email string
	HTTPAddr, HTTPSAddr string
	// Probe requests a URL and ignores the answer. With none, an order waits for the host's first visitor.
	Probe func(ctx context.Context, url string)
}

// Manager orders a host's certificate as soon as the host leads to this server, and renews it in the background.
type Manager struct {
	domains *domains.Directory
	log     *slog.Logger
	cache   *certmagic.Cache
	config  *certmagic.Config
	issuer  *certmagic.ACMEIssuer
	changed chan struct{}
	probe   func(ctx context.Context, url string)
	// pending holds a *pendingHost for each host that obtain is working on.
	pending sync.Map
}

// NewManager returns a manager that has no certificates until it runs.
func NewManager(store Store, directory *domains.Directory, options Options, log *slog.Logger) *Manager {
	m := &Manager{domains: directory, log: log, changed: make(chan struct{}, 1), probe: options.Probe}
	silent := zap.NewNop() // certmagic's own log holds visitors' addresses
	m.cache = certmagic.NewCache(certmagic.CacheOptions{
		Logger:           silent,
		GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return m.config, nil },
	})
	m.config = certmagic.New(m.cache, certmagic.Config{
		Storage: newStorage(store), Logger: silent, OnEvent: m.onEvent, DefaultServerName: directory.Base().Host,
		OCSP: certmagic.OCSPConfig{DisableStapling: true},
	})
	// certmagic listens for challenges itself, unless it finds these ports taken.
	host, httpsPort := splitAddr(options.HTTPSAddr)
	_, httpPort := splitAddr(options.HTTPAddr)
	m.issuer = certmagic.NewACMEIssuer(m.config, certmagic.ACMEIssuer{
		CA: options.DirectoryURL, Email: options.Email, Agreed: true, Logger: silent,
		ListenHost: host, AltHTTPPort: httpPort, AltTLSALPNPort: httpsPort,
	})
	// Retries would go to Let's Encrypt's staging server first, whose challenges other replicas cannot look up.
	m.issuer.TestCA = ""
	m.config.Issuers = []certmagic.Issuer{m.issuer}
	return m
}

// Run keeps the certificates until ctx ends. Both addresses must be listened on by now.
func (m *Manager) Run(ctx context.Context) {
	defer m.cache.Stop()
	managed := map[string]func(){}
	for {
		for host, stop := range managed {
			if _, served := m.domains.Named(host); !served || ctx.Err() != nil {
				stop()
				m.cache.RemoveManaged([]certmagic.SubjectIssuer{{Subject: host}})
				delete(managed, host)
			}
		}
		if ctx.Err() != nil {
			return
		}
		for _, domain := range m.domains.All() {
			if managed[domain.Host] == nil {
				managed[domain.Host] = background(ctx, func(ctx context.Context) { m.obtain(ctx, domain.Host) })
			}
		}
		select {
		case <-ctx.Done():
		case <-m.changed:
		}
	}
}

// Refresh listens to change.Domains, after the directory has.
func (m *Manager) Refresh(context.Context, string) error {
	select {
	case m.changed <- struct{}{}:
	default:
	}
	return nil
}

// Sweep deletes the certificates that expired long ago, with their keys.
func (m *Manager) Sweep(ctx context.Context) error {
	return certmagic.CleanStorage(ctx, m.config.Storage, certmagic.CleanStorageOptions{
		Logger: m.config.Logger, ExpiredCerts: true, ExpiredCertGracePeriod: expiredKept,
	})
}

// TLSConfig refuses the handshake for any host but a served domain. It also answers TLS-ALPN challenges.
func (m *Manager) TLSConfig() *tls.Config {
	config := m.config.TLSConfig()
	config.NextProtos = slices.Insert(config.NextProtos, 0, "http/1.1")
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		// A challenge can arrive before this replica has heard of its domain.
		challenge := slices.Equal(hello.SupportedProtos, []string{acmez.ACMETLS1Protocol})
		domain, served := m.domains.Named(hello.ServerName)
		if !served && !challenge && hello.ServerName != "" {
			return nil, errNotServed
		}
		if served && !challenge {
			if pending := m.noteRequest(domain.Host); pending != nil {
				select {
				case <-pending.done:
				case <-time.After(orderWait):
				}
			}
		}
		return m.config.GetCertificate(hello)
	}
	return config
}

// Challenges answers the HTTP challenges of any replica's orders.
func (m *Manager) Challenges() http.Handler {
	return m.issuer.HTTPChallengeHandler(http.NotFoundHandler())
}

// SecureOrigin returns where a host answers over HTTPS, or "" while it has no valid certificate.
// Call it for each plain request, which shows that its host leads here.
func (m *Manager) SecureOrigin(hostHeader string) string {
	domain, served := m.domains.Named(hostHeader)
	if !served || m.noteRequest(domain.Host) != nil || !m.covers(domain.Host) {
		return ""
	}
	return domain.Origin
}

// Missing counts the served domains with no valid certificate.
func (m *Manager) Missing() (count int64) {
	for _, domain := range m.domains.All() {
		if !m.covers(domain.Host) {
			count++
		}
	}
	return count
}

func (m *Manager) covers(host string) bool {
	return slices.ContainsFunc(m.cache.AllMatchingCertificates(host), func(c certmagic.Certificate) bool { return !c.Expired() })
}

// splitAddr takes an address that the settings have checked.
func splitAddr(addr string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(addr)
	port, _ = strconv.Atoi(digits)
	return host, port
}
