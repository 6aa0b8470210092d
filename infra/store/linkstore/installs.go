package linkstore

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// LinkByID implements click.Installs.
func (s *Store) LinkByID(ctx context.Context, id link.ID) (link.Link, error) {
	query := liveLinks(s.Read(ctx)).Joins("JOIN workspaces ON workspaces.id = links.workspace_id AND NOT workspaces.deleted")
	return takeLink(query.Where("links.id = ?", id))
}

// Redeem implements click.Redemptions.
func (s *Store) Redeem(ctx context.Context, workspace account.WorkspaceID, nonce int64, expiresAt time.Time) (bool, error) {
	inserted := s.Writer(ctx).Exec(
		"INSERT INTO install_redemptions (nonce, workspace_id, expires_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
		nonce, workspace, db.MillisOf(expiresAt))
	return inserted.RowsAffected > 0, inserted.Error
}

// SweepRedemptions forgets the tokens that have expired. It waits a day, since replicas' clocks may differ.
func (s *Store) SweepRedemptions(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "install_redemptions", "nonce", gorm.Expr("expires_at < ?", db.MillisOf(time.Now().Add(-24*time.Hour))))
}
