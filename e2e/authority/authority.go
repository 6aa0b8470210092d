// Package authority is a certificate authority for tests: Pebble, on loopback, with a DNS server of its own.
package authority

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

// Authority issues certificates for any name, once its challenge is answered at HTTPPort or TLSPort.
type Authority struct {
	// Settings point a server at this authority, and make it trust no other.
	Settings []string
	// Roots verify the certificates that it issues.
	Roots *x509.CertPool
	// HTTPPort and TLSPort stand in for ports 80 and 443.
	HTTPPort, TLSPort *Balancer

	mutex    sync.Mutex
	lookedUp []string
}

// Start returns an authority whose certificates last for a lifetime.
func Start(t testing.TB, lifetime time.Duration) *Authority {
	t.Helper()
	// Pebble otherwise sleeps and refuses at random. t.Setenv would rule out parallel tests.
	for name, value := range map[string]string{"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0", "PEBBLE_AUTHZREUSE": "0"} {
		require.NoError(t, os.Setenv(name, value))
	}
	a := &Authority{Roots: x509.NewCertPool(), HTTPPort: newBalancer(t), TLSPort: newBalancer(t)}
	silent, memory := log.New(io.Discard, "", 0), db.NewMemoryStore()
	signer := ca.New(silent, memory, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(lifetime.Seconds())}})
	validator := va.New(silent, a.HTTPPort.port(), a.TLSPort.port(), false, a.serveDNS(t), memory)
	front := wfe.New(silent, memory, validator, signer, nil, false, false, 0, 0)
	server := httptest.NewUnstartedServer(front.Handler())
	server.Config.ErrorLog = silent
	server.StartTLS()
	t.Cleanup(server.Close)

	folder := t.TempDir()
	trusted := filepath.Join(folder, "authority.pem")
	require.NoError(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	a.Settings = []string{"SIGNPOST_ACME_URL=" + server.URL + wfe.DirectoryPath, "SSL_CERT_FILE=" + trusted, "SSL_CERT_DIR=" + folder}
	a.Roots.AddCert(signer.GetRootCert(0).Cert)
	return a
}

// Validated returns the hosts whose challenges it has tried, sorted.
func (a *Authority) Validated() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(a.lookedUp)))
}

// serveDNS gives every name the address 127.0.0.1, over TCP as Pebble asks.
func (a *Authority) serveDNS(t testing.TB) (addr string) {
	listener := listen(t)
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply, question := new(dns.Msg).SetReply(query), query.Question[0]
		if question.Qtype == dns.TypeA {
			a.mutex.Lock()
			a.lookedUp = append(a.lookedUp, question.Name[:len(question.Name)-1])
			a.mutex.Unlock()
			header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
			reply.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply) // Pebble reports a missing answer
	})}
	go server.ActivateAndServe() //nolint:errcheck // it ends with its listener
	return listener.Addr().String()
}

func listen(t testing.TB) *net.TCPListener {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort("127.0.0.1:0")))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
