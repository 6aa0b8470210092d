package abusestore

import (
	"context"
	"errors"
	"slices"

	"signpost/domain/base/change"
	"signpost/infra/store/db"
)

// hostsPerStatement lets other writers in while a long list is stored.
const hostsPerStatement = 10_000

// EachBlockedHost implements abuse.HostSource.
func (s *Store) EachBlockedHost(ctx context.Context, only string, use func(string)) error {
	query := s.Read(ctx).Table("blocked_hosts").Select("host")
	if only != "" {
		query = query.Where("host = ?", only)
	}
	var host string
	return s.ScanEach(query, func() { use(host) }, &host)
}

// BlockHosts implements abuse.HostStore.
func (s *Store) BlockHosts(ctx context.Context, hosts []string) error {
	return s.writeHosts(ctx, hosts, func(t *db.Tx, some []string) error {
		return t.InsertRows(db.Into("blocked_hosts", len(some)).Text("host", func(i int) string { return some[i] }).Ending("ON CONFLICT DO NOTHING"))
	})
}

// UnblockHosts implements abuse.HostStore.
func (s *Store) UnblockHosts(ctx context.Context, hosts []string) error {
	return s.writeHosts(ctx, hosts, func(t *db.Tx, some []string) error {
		return t.Exec("DELETE FROM blocked_hosts WHERE ?", s.InTexts("host", some)).Error
	})
}

// writeHosts announces once, since each announcement empties every cache of links. It does so after a failure too.
func (s *Store) writeHosts(ctx context.Context, hosts []string, write func(t *db.Tx, some []string) error) (err error) {
	for some := range slices.Chunk(hosts, hostsPerStatement) {
		if err = s.Write(ctx, func(t *db.Tx) error { return write(t, some) }); err != nil {
			break
		}
	}
	subject := ""
	if len(hosts) == 1 {
		subject = hosts[0]
	}
	return errors.Join(err, s.Write(context.WithoutCancel(ctx), func(t *db.Tx) error {
		t.Announce(change.Blocklist, subject)
		return nil
	}))
}

// CountBlockedHosts implements abuse.HostStore.
func (s *Store) CountBlockedHosts(ctx context.Context) (count int, err error) {
	err = s.Read(ctx).Raw("SELECT COUNT(*) FROM blocked_hosts").Scan(&count).Error
	return count, err
}

// CountBlockedAmong implements abuse.HostStore.
func (s *Store) CountBlockedAmong(ctx context.Context, hosts []string) (total int, err error) {
	for some := range slices.Chunk(hosts, hostsPerStatement) {
		var count int
		if err := s.Read(ctx).Raw("SELECT COUNT(*) FROM blocked_hosts WHERE ?", s.InTexts("host", some)).Scan(&count).Error; err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}

// BlockedHosts implements abuse.HostStore.
func (s *Store) BlockedHosts(ctx context.Context, containing, after string, limit int) (hosts []string, err error) {
	query := s.Read(ctx).Table("blocked_hosts").Where("host > ?", after)
	if containing != "" {
		// Both databases have replace, and unlike LIKE it gives no character a meaning.
		query = query.Where("replace(host, ?, '') <> host", containing)
	}
	err = query.Order("host").Limit(limit).Pluck("host", &hosts).Error
	return hosts, err
}
