package domainstore

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/domains/doctor"
	"signpost/infra/store/db"
)

const maxProxiesListed = 3

// NoteUntrustedProxy writes a proxy down at most once an hour, and forgets those that have gone quiet.
func (s *Store) NoteUntrustedProxy(ctx context.Context, address netip.Addr) error {
	now := time.Now()
	recent := s.Read(ctx).Table("untrusted_proxies").Where("address = ? AND seen_at > ?", address.String(), db.MillisOf(now.Add(-time.Hour)))
	if known, err := db.Exists(recent); known || err != nil {
		return err
	}
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.Exec("DELETE FROM untrusted_proxies WHERE seen_at < ?", db.MillisOf(now.Add(-doctor.ProxyMemory))).Error; err != nil {
			return err
		}
		return t.Exec(`INSERT INTO untrusted_proxies (address, seen_at) VALUES (?, ?)
			ON CONFLICT (address) DO UPDATE SET seen_at = excluded.seen_at`, address.String(), db.MillisOf(now)).Error
	})
}

// UntrustedProxies implements doctor.Proxies.
func (s *Store) UntrustedProxies(ctx context.Context, since time.Time) (addresses []netip.Addr, err error) {
	var text string
	query := s.Read(ctx).Table("untrusted_proxies").Select("address").Where("seen_at > ?", db.MillisOf(since))
	err = s.ScanEach(query.Order("seen_at DESC").Limit(maxProxiesListed), func() {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}, &text)
	return addresses, err
}
