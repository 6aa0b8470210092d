package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/domains"
	"signpost/e2e/authority"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

const (
	secureHost   = "go.example.com"
	longLifetime = 90 * 24 * time.Hour
	issuedLine   = "a certificate was issued"
)

// secureServer is a server with HTTPS of its own.
type secureServer struct {
	*rig.Server
	t     *testing.T
	addr  string
	roots *x509.CertPool
}

func newSecureServer(t *testing.T, server *rig.Server, ca *authority.Authority) *secureServer {
	s := &secureServer{Server: server, t: t, addr: rig.FreeAddress(t), roots: ca.Roots}
	s.Settings = append(s.Settings, "SIGNPOST_BASE_URL=https://"+secureHost, "SIGNPOST_HTTPS_ADDR="+s.addr, "SIGNPOST_LOG_LEVEL=debug")
	s.Settings = append(s.Settings, ca.Settings...)
	return s
}

func (s *secureServer) plainAddr() string {
	return strings.TrimPrefix(s.URL, "http://")
}

func (s *secureServer) dial(ctx context.Context, host string) (net.Conn, error) {
	dialer := tls.Dialer{Config: &tls.Config{ServerName: host, RootCAs: s.roots, NextProtos: []string{"h2", "http/1.1"}}}
	return dialer.DialContext(ctx, "tcp", s.addr)
}

// certificate returns nil unless the handshake verifies.
func (s *secureServer) certificate(host string) *x509.Certificate {
	conn, err := s.dial(s.t.Context(), host)
	if err != nil {
		return nil
	}
	defer conn.Close()
	return conn.(*tls.Conn).ConnectionState().PeerCertificates[0]
}

func (s *secureServer) waitCertificate(host string) (found *x509.Certificate) {
	rig.Eventually(s.t, host+" has a certificate", func() bool {
		found = s.certificate(host)
		return found != nil
	})
	return found
}

// follow visits a link over HTTPS, and returns where it leads.
func (s *secureServer) follow(host, key string) string {
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialTLSContext:    func(ctx context.Context, _, _ string) (net.Conn, error) { return s.dial(ctx, host) },
	}
	request, err := http.NewRequest(http.MethodGet, "https://"+host+"/"+key, nil)
	require.NoError(s.t, err)
	response, err := transport.RoundTrip(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return response.Header.Get("Location")
}

func TestHTTPSCoversVerifiedDomainsAndNoOthers(t *testing.T) {
	t.Parallel()
	const email, shop, second, claimed = "ada@example.com", "go.shop.example", "open.shop.example", "claimed.example"
	ca := authority.Start(t, longLifetime)
	server := newSecureServer(t, rig.New(t, "SIGNPOST_TRUSTED_PROXIES=127.0.0.1"), ca)
	ca.HTTPPort.Add(server.plainAddr())
	ca.TLSPort.Add(server.addr)
	member := server.Start().Member(email)
	first := server.waitCertificate(secureHost)

	server.MustRun("domain", "add", claimed, "--email", email)
	paths := map[string]string{}
	for _, host := range []string{shop, second} {
		server.MustRun("domain", "verify", host, "--email", email)
		assert.Equal(t, []string{host}, server.waitCertificate(host).DNSNames)
	}
	for _, domain := range rig.Decode[rig.Page[domains.Domain]](member.Get("/api/v1/domains")).Items {
		paths[domain.Host] = "/api/v1/domains/" + domain.ID.String()
	}
	member.Patch(paths[shop], rig.JSON{"secondHost": second}).Expect(http.StatusOK)
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "domain": shop})
	assert.Equal(t, made.URL, server.follow(shop, made.Key))
	assert.Equal(t, made.URL, server.follow(second, made.Key))
	for _, host := range []string{claimed, "stranger.example", "sub." + shop} {
		_, err := server.dial(t.Context(), host)
		assert.ErrorContains(t, err, "remote error", host)
	}
	assert.Equal(t, []string{secureHost, shop, second}, ca.Validated())
	assert.Contains(t, member.Get("/-/metrics").Body, "signpost_certificates_missing 0")

	plain := server.Visitor(rig.Windows).With("Host", shop)
	for _, path := range []string{"/" + made.Key + "?a=%20&b", "/", "//other.example/%2e", "/api/v1/links"} {
		assert.Equal(t, "https://"+shop+path, plain.Get(path).Expect(http.StatusPermanentRedirect).Header.Get("Location"))
	}
	plain.Get("/-/health").Expect(http.StatusOK)
	plain.Get("/.well-known/acme-challenge/unknown").Expect(http.StatusNotFound)
	assert.Equal(t, made.URL, plain.With("X-Forwarded-Proto", "https").Get("/"+made.Key).Location(), "a proxy's HTTPS would loop")
	server.MustRun("health")

	member.Patch(paths[shop], rig.JSON{"secondHost": ""}).Expect(http.StatusOK)
	member.Delete(paths[second]).Expect(http.StatusNoContent)
	assert.Nil(t, server.certificate(second))

	server.Stop()
	server.Start()
	assert.Equal(t, first.SerialNumber, server.waitCertificate(secureHost).SerialNumber)
	server.waitCertificate(shop)
	assert.Nil(t, server.certificate(second))
	assert.Equal(t, 3, strings.Count(server.Log(), issuedLine))
	assert.NotContains(t, server.Log(), "level=WARN")
	log := strings.NewReplacer(server.addr, "", server.plainAddr(), "").Replace(server.Log())
	assert.NotContains(t, log, "127.0.0.1", "a visitor's address")
}

func TestHTTPSChallengesAreAnsweredByAnyReplica(t *testing.T) {
	t.Parallel()
	for challenge, open := range map[string]func(*authority.Authority, *secureServer){
		"http-01":     func(ca *authority.Authority, s *secureServer) { ca.HTTPPort.Add(s.plainAddr()) },
		"tls-alpn-01": func(ca *authority.Authority, s *secureServer) { ca.TLSPort.Add(s.addr) },
	} {
		t.Run(challenge, func(t *testing.T) {
			t.Parallel()
			const host = "go.shop.example"
			ca := authority.Start(t, longLifetime)
			servers := []*secureServer{newSecureServer(t, rig.New(t), ca)}
			if storetest.OnPostgres() {
				servers = append(servers, newSecureServer(t, servers[0].Replica(), ca))
			}
			for _, server := range servers {
				open(ca, server)
				server.Start()
				server.waitCertificate(secureHost)
			}
			servers[0].Member("ada@example.com")
			servers[0].MustRun("domain", "verify", host, "--email", "ada@example.com")
			serial, logs := servers[0].waitCertificate(host).SerialNumber, ""
			for _, server := range servers {
				assert.Equal(t, serial, server.waitCertificate(host).SerialNumber)
				server.Stop()
				logs += server.Log()
			}
			assert.Equal(t, 2, strings.Count(logs, issuedLine), "each host is ordered once")
			assert.NotContains(t, logs, "level=WARN")
		})
	}
}

func TestHTTPSIsOrderedOnceTheHostReachesTheServer(t *testing.T) {
	t.Parallel()
	const email, early, pointed = "ada@example.com", "later.shop.example", "go.shop.example"
	ca := authority.Start(t, longLifetime)
	server := newSecureServer(t, rig.New(t), ca)
	ca.HTTPPort.Add(server.plainAddr())
	ca.TLSPort.Add(server.addr)
	server.Start().Member(email)
	server.waitCertificate(secureHost)
	server.MustRun("domain", "verify", early, "--email", email)
	server.MustRun("domain", "verify", pointed, "--email", email)
	server.waitCertificate(pointed)
	assert.Equal(t, []string{secureHost, pointed}, ca.Validated())

	visitor := server.Visitor(rig.Windows).With("Host", early)
	rig.Eventually(t, "plain HTTP leads to HTTPS", func() bool { return visitor.Get("/robots.txt").Status == http.StatusPermanentRedirect })
	assert.NotContains(t, server.Log(), "level=WARN")
}

func TestHTTPSLeavesLinksWorkingWhileOrdersFail(t *testing.T) {
	t.Parallel()
	ca := authority.Start(t, longLifetime)
	server := newSecureServer(t, rig.New(t, "SIGNPOST_TRUSTED_PROXIES=none"), ca)
	member := server.Start().Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	rig.Eventually(t, "the failure is logged", func() bool { return strings.Contains(server.Log(), "a certificate was not issued") })
	assert.Contains(t, member.Get("/-/metrics").Body, "signpost_certificates_missing 1")
	assert.Equal(t, made.URL, server.Visitor(rig.Windows).With("Host", secureHost).Get("/"+made.Key).Location())

	server.Stop()
	ca.TLSPort.Add(server.addr)
	server.Start()
	server.waitCertificate(secureHost)
	assert.Equal(t, made.URL, server.follow(secureHost, made.Key))
	server.Visitor(rig.Windows).With("Host", secureHost).With("X-Forwarded-Proto", "https").Get("/" + made.Key).Expect(http.StatusPermanentRedirect)
}

func TestHTTPSRenewsACertificateNearItsEnd(t *testing.T) {
	t.Parallel()
	ca := authority.Start(t, 10*time.Minute) // due for renewal as soon as it is issued
	server := newSecureServer(t, rig.New(t), ca)
	ca.HTTPPort.Add(server.plainAddr())
	ca.TLSPort.Add(server.addr)
	server.Start()
	rig.Eventually(t, "it is renewed", func() bool { return strings.Contains(server.Log(), "renewal=true") })
	server.Stop()
	restarted := time.Now().Truncate(time.Second)
	server.Start()
	rig.Eventually(t, "a stored one is renewed and served", func() bool {
		return strings.Count(server.Log(), "renewal=true") == 2 && !server.waitCertificate(secureHost).NotBefore.Before(restarted)
	})
}
