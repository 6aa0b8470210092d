package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/link"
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

// Redeem implements click.Redemptions.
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
