package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/agent"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// LinkByID implements click.Installs.
func (s *Store) LinkByID(ctx context.Context, id link.ID) (link.Link, error) {
	var row linkRow
	query := liveLinks(s.read(ctx)).Joins("JOIN workspaces ON workspaces.id = links.workspace_id AND NOT workspaces.deleted")
	if err := found(query.Where("links.id = ?", id).Take(&row), "link"); err != nil {
		return link.Link{}, err
	}
	return row.link()
}

// Redeem implements click.Installs.
func (s *Store) Redeem(ctx context.Context, workspace account.WorkspaceID, nonce int64, expiresAt time.Time) (bool, error) {
	inserted := s.writer.WithContext(ctx).Exec(
		"INSERT INTO install_redemptions (nonce, workspace_id, expires_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
		nonce, workspace, millisOf(expiresAt))
	return inserted.RowsAffected > 0, inserted.Error
}

// SweepRedemptions forgets the tokens that have expired. It waits a day, since replicas' clocks may differ.
func (s *Store) SweepRedemptions(ctx context.Context) error {
	return s.deleteInSteps(ctx, "install_redemptions", "nonce", gorm.Expr("expires_at < ?", millisOf(time.Now().Add(-24*time.Hour))))
}

// AppEvents implements stats.AppStore. Roll-ups do not divide opens and installs by platform, so it reads the visits.
func (s *Store) AppEvents(ctx context.Context, of stats.Subject, from time.Time) ([]stats.PlatformEvents, error) {
	var rows []struct {
		Flags    int64
		Platform agent.Platform
		Count    int64
	}
	err := s.read(ctx).Raw(`
		SELECT v.flags, t.value AS platform, COUNT(*) AS count
		FROM visits v JOIN texts t ON t.id = v.platform
		WHERE v.link_id = ? AND v.workspace_id = ? AND v.flags >= ? AND v.at >= ?
			AND v.id >= (SELECT MIN(first_id) FROM visit_quarters WHERE start >= ?)
		GROUP BY v.flags, t.value`,
		of.LinkID, of.WorkspaceID, flagKindUnit, from.UnixMilli(), startOf(from, stats.Quarter)).Scan(&rows).Error
	events := make([]stats.PlatformEvents, len(rows))
	for i, row := range rows {
		var facts visit.Facts
		applyFlags(row.Flags, &facts)
		events[i] = stats.PlatformEvents{Platform: row.Platform, Kind: facts.Kind, Count: row.Count}
	}
	return events, err
}
