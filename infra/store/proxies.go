package store

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/domains/doctor"
)

const maxProxiesListed = 3

// NoteUntrustedProxy writes a proxy down at most once an hour, and forgets those that have gone quiet.
func (s *Store) NoteUntrustedProxy(ctx context.Context, address netip.Addr) error {
	now := time.Now()
	recent := s.read(ctx).Table("untrusted_proxies").Where("address = ? AND seen_at > ?", address.String(), millisOf(now.Add(-time.Hour)))
	if known, err := exists(recent); known || err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.Exec("DELETE FROM untrusted_proxies WHERE seen_at < ?", millisOf(now.Add(-doctor.ProxyMemory))).Error; err != nil {
			return err
		}
		return t.Exec(`INSERT INTO untrusted_proxies (address, seen_at) VALUES (?, ?)
			ON CONFLICT (address) DO UPDATE SET seen_at = excluded.seen_at`, address.String(), millisOf(now)).Error
	})
}

// UntrustedProxies implements doctor.Proxies.
func (s *Store) UntrustedProxies(ctx context.Context, since time.Time) (addresses []netip.Addr, err error) {
	var text string
	query := s.read(ctx).Table("untrusted_proxies").Select("address").Where("seen_at > ?", millisOf(since))
	err = s.scanEach(query.Order("seen_at DESC").Limit(maxProxiesListed), func() {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}, &text)
	return addresses, err
}
