package certs

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"signpost/domain/base/clock"
)

const (
	// probePause is how often a host with no certificate is tried, and the store asked for another replica's.
	probePause = time.Minute
	// The pauses after failed orders stay within Let's Encrypt's five failures an hour for a host.
	firstOrderPause, longestOrderPause = 2 * time.Minute, 20 * time.Minute
	// orderWait is how long a handshake waits for the order that it may itself have started.
	orderWait = 10 * time.Second
)

// pendingHost is a served host with no certificate yet.
type pendingHost struct {
	// reached gets a value when a request for the host arrives, which shows that its DNS record leads here.
	reached chan struct{}
	// done is closed when the host has its certificate, or is no longer served.
	done chan struct{}
}

// noteRequest lets a pending host's order start, and returns that host or nil.
func (m *Manager) noteRequest(host string) *pendingHost {
	stored, found := m.pending.Load(host)
	if !found {
		return nil
	}
	pending := stored.(*pendingHost)
	select {
	case pending.reached <- struct{}{}:
	default:
	}
	return pending
}

// obtain returns once the host's certificate is in the cache, which renews it from then on. It orders only when the
// host has reached this server, since a domain may be verified days before it is pointed here.
func (m *Manager) obtain(ctx context.Context, host string) {
	pending := &pendingHost{reached: make(chan struct{}, 1), done: make(chan struct{})}
	m.pending.Store(host, pending)
	defer close(pending.done)
	defer m.pending.CompareAndDelete(host, pending)

	// The base host is the one that the server was started for.
	reached, pause := host == m.domains.Base().Host, firstOrderPause
	for ctx.Err() == nil {
		err := m.load(ctx, host)
		switch {
		case err == nil || ctx.Err() != nil:
			return
		case !errors.Is(err, fs.ErrNotExist):
			m.log.Warn("a certificate could not be loaded", "host", host, "error", err)
			clock.Sleep(ctx, retryPause)
		case !reached:
			reached = m.awaitRequest(ctx, host, pending)
		case m.order(ctx, host) != nil:
			clock.Sleep(ctx, pause)
			reached, pause = false, min(3*pause, longestOrderPause)
		}
	}
}

func (m *Manager) awaitRequest(ctx context.Context, host string, pending *pendingHost) bool {
	ctx, cancel := context.WithTimeout(ctx, probePause)
	defer cancel()
	if m.probe != nil {
		// If the host leads here, this request arrives like a visitor's, at whichever replica.
		go m.probe(ctx, "http://"+host+"/robots.txt")
	}
	select {
	case <-pending.reached:
		return true
	case <-ctx.Done():
		return false
	}
}

type giveUpKey struct{}

// order makes one attempt. Left alone, certmagic would go on trying for a month, up to six hours apart.
func (m *Manager) order(ctx context.Context, host string) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	return m.config.ObtainCertAsync(context.WithValue(ctx, giveUpKey{}, giveUp), host)
}

// load puts a stored certificate into the cache.
func (m *Manager) load(ctx context.Context, host string) error {
	certificate, err := m.config.CacheManagedCertificate(ctx, host)
	if err != nil || !certificate.NeedsRenewal(m.config) {
		return err
	}
	return m.cache.RenewManagedCertificates(ctx)
}

func (m *Manager) onEvent(ctx context.Context, event string, data map[string]any) error {
	switch {
	case event == "cert_obtained":
		m.log.Info("a certificate was issued", "host", data["identifier"], "renewal", data["renewal"])
	case event == "cert_failed" && ctx.Err() == nil:
		m.log.Warn("a certificate was not issued, and will be ordered again", "host", data["identifier"], "error", data["error"])
		if giveUp, isOrder := ctx.Value(giveUpKey{}).(context.CancelFunc); isOrder {
			giveUp()
		}
	}
	return nil
}
