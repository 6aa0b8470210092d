package linkstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/link/health"
	"signpost/infra/store/db"
	"signpost/infra/store/webhookstore"
)

// SaveHealth implements health.Store.
func (s *Store) SaveHealth(ctx context.Context, checked *link.Link, next func(health.Record) health.Record) error {
	return s.writeLinks(ctx, func(t linkTx) error {
		var row struct {
			Failures            int
			BrokenAt, CheckedAt db.Millis
		}
		unchanged := t.Raw(`
			SELECT h.failures, h.broken_at, h.checked_at FROM links l LEFT JOIN link_health h ON h.link_id = l.id
			WHERE l.id = ? AND l.updated_at = ? AND NOT l.deleted`, checked.ID, db.MillisOf(checked.UpdatedAt)).Scan(&row)
		if unchanged.RowsAffected == 0 {
			return unchanged.Error
		}
		before := health.Record{Health: link.Health{CheckedAt: row.CheckedAt.Time()}, Failures: row.Failures, BrokenAt: row.BrokenAt.Time()}
		after := next(before)
		event := after.EventSince(before)
		if err := upsertHealth(t.Tx, checked, after); err != nil || event == "" {
			return err
		}
		checked.Health = after.Health
		return webhookstore.QueueLinkEvents(t.Tx, event, []*link.Link{checked})
	})
}

func upsertHealth(t *db.Tx, l *link.Link, r health.Record) error {
	return t.Exec(`
		INSERT INTO link_health (link_id, workspace_id, due_at, state, url, reason, failures, checked_at, broken_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (link_id) DO UPDATE SET due_at = excluded.due_at, state = excluded.state, url = excluded.url,
			reason = excluded.reason, failures = excluded.failures, checked_at = excluded.checked_at, broken_at = excluded.broken_at`,
		l.ID, l.WorkspaceID, db.MillisOf(r.DueAt), r.State, r.URL, r.Reason, r.Failures,
		db.MillisOf(r.CheckedAt), db.MillisOf(r.BrokenAt)).Error
}

// resetHealth forgets what was found of destinations that links no longer have.
func (t linkTx) resetHealth(links []*link.Link) error {
	if len(links) == 0 {
		return nil
	}
	return t.Exec("UPDATE link_health SET state = ?, url = '', reason = '', failures = 0, checked_at = 0, due_at = ? WHERE ?",
		link.HealthUnknown, db.MillisOf(time.Now().Add(health.RetryInterval)), db.Among(t.Conn, "link_id", idsOfLinks(links))).Error
}

// LeaseChecks implements health.Store.
func (s *Store) LeaseChecks(ctx context.Context, lease time.Duration) (bool, error) {
	leased := s.Writer(ctx).Exec("UPDATE counters SET value = ? WHERE name = 'health_lease' AND value <= ?",
		db.MillisOf(time.Now().Add(lease)), db.NowMillis())
	return leased.RowsAffected > 0, leased.Error
}

// ScheduleNewLinks implements health.Store. It takes a bounded number, so that other writers do not wait long.
func (s *Store) ScheduleNewLinks(ctx context.Context, dueAt time.Time) error {
	return s.writeLinks(ctx, func(t linkTx) error {
		from, err := t.Advance("health_last_link", 0)
		if err != nil {
			return err
		}
		upTo, err := t.Advance("health_last_link", int(min(int64(t.LastID())-from, db.SweepStep)))
		if err != nil {
			return err
		}
		return t.Exec(`
			INSERT INTO link_health (link_id, workspace_id, due_at)
			SELECT l.id, l.workspace_id, CAST(? AS BIGINT) FROM links l JOIN workspaces w ON w.id = l.workspace_id
			WHERE l.id > ? AND l.id <= ? AND (NOT l.deleted OR l.trashed_at > 0) AND NOT w.deleted
			ON CONFLICT DO NOTHING`, db.MillisOf(dueAt), from, upTo).Error
	})
}

// ClaimDueLinks implements health.Store.
func (s *Store) ClaimDueLinks(ctx context.Context, limit int, dueAgainAt time.Time) ([]link.Link, error) {
	var ids []link.ID
	err := s.Read(ctx).Table("link_health").Where("due_at <= ?", db.NowMillis()).Order("due_at").Limit(limit).Pluck("link_id", &ids).Error
	if err != nil {
		return nil, err
	}
	count, err := s.countWithin(s.Read(ctx), ids, link.MaxBulkBytes)
	if err != nil {
		return nil, err
	}
	if err := s.PostponeChecks(ctx, ids[:count], dueAgainAt); err != nil {
		return nil, err
	}
	due, err := byID(s.DB, linkRows(s.Read(ctx)), ids[:count])
	return slices.Collect(maps.Values(due)), err
}

// PostponeChecks implements health.Store.
func (s *Store) PostponeChecks(ctx context.Context, ids []link.ID, dueAt time.Time) error {
	if len(ids) == 0 {
		return nil
	}
	return s.Writer(ctx).Exec("UPDATE link_health SET due_at = ? WHERE ?", db.MillisOf(dueAt), db.Among(s.DB, "link_id", ids)).Error
}

// awaitsDigest is the condition that a row of link_health is of a live, broken link that no mail has named since it broke.
const awaitsDigest = `state = 'broken' AND mailed_at < broken_at
	AND EXISTS (SELECT 1 FROM links WHERE links.id = link_health.link_id AND NOT links.deleted)`

// DigestsDue implements health.Store.
func (s *Store) DigestsDue(ctx context.Context, brokenBefore, mailedBefore time.Time) (due []account.WorkspaceID, err error) {
	err = s.Read(ctx).Raw(`
		SELECT DISTINCT workspace_id FROM link_health WHERE `+awaitsDigest+` AND broken_at <= ? AND NOT EXISTS (
			SELECT 1 FROM link_health mailed
			WHERE mailed.workspace_id = link_health.workspace_id AND mailed.mailed_at > 0 AND mailed.mailed_at > ?)`,
		db.MillisOf(brokenBefore), db.MillisOf(mailedBefore)).Scan(&due).Error
	return due, err
}

// ClaimDigest implements health.Store.
func (s *Store) ClaimDigest(ctx context.Context, workspace account.WorkspaceID, at time.Time) (ids []link.ID, err error) {
	err = s.Writer(ctx).Raw("UPDATE link_health SET mailed_at = ? WHERE workspace_id = ? AND broken_at <= ? AND "+awaitsDigest+
		" RETURNING link_id", db.MillisOf(at), workspace, db.MillisOf(at)).Scan(&ids).Error
	return ids, err
}

// ReleaseDigest implements health.Store.
func (s *Store) ReleaseDigest(ctx context.Context, workspace account.WorkspaceID, at time.Time) error {
	return s.Writer(ctx).Exec("UPDATE link_health SET mailed_at = 0 WHERE workspace_id = ? AND mailed_at > 0 AND mailed_at = ?",
		workspace, db.MillisOf(at)).Error
}
