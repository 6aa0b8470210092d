package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"signpost/domain/change"
	"signpost/infra/certs"
)

type httpsParts struct {
	// certificates is nil unless SIGNPOST_HTTPS_ADDR is set.
	certificates *certs.Keeper
}

// wireHTTPS comes after the routes that plain HTTP keeps answering, and before all others.
func (s *serving) wireHTTPS() {
	if s.config.HTTPSAddr == "" {
		return
	}
	s.certificates = certs.NewKeeper(s.store, s.directory, certs.Options{
		DirectoryURL: s.config.ACMEURL, Email: s.config.ACMEEmail, HTTPAddr: s.config.Addr, HTTPSAddr: s.config.HTTPSAddr,
	}, s.log)
	s.store.Listen(change.Domains, s.certificates.Refresh)
	s.server.MountHTTPS(s.certificates)
	s.tasks.every(24*time.Hour, "sweeping certificates", s.certificates.Sweep)
	s.metrics.Gauge("certificates_missing", "Served domains with no valid certificate.", s.certificates.Missing)
}

// serveOn adds the HTTPS listener, if there is one. Orders begin only now that their challenges can be answered.
func (s *serving) serveOn(plain net.Listener) error {
	if s.certificates == nil {
		return s.server.Serve(s, plain)
	}
	secure, err := tls.Listen("tcp", s.config.HTTPSAddr, s.certificates.TLSConfig())
	if err != nil {
		return errors.Join(fmt.Errorf("SIGNPOST_HTTPS_ADDR cannot be listened on: %w", err), plain.Close())
	}
	s.log.Info("serving HTTPS", "addr", s.config.HTTPSAddr)
	ordering := tasks{runs: []func(context.Context){s.certificates.Run}}
	defer ordering.start(context.WithoutCancel(s))()
	return s.server.Serve(s, plain, secure)
}
