package linkstore

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/link"
)

// Stars implements link.Store.
func (s *Store) Stars(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]link.ID, error) {
	var ids []link.ID
	err := s.Read(ctx).Table("link_stars").Where("workspace_id = ? AND user_id = ?", workspace, user).
		Order("link_id").Pluck("link_id", &ids).Error
	return ids, err
}

// SetStar implements link.Store. The join keeps a member who has just been removed from breaking a foreign key.
func (s *Store) SetStar(ctx context.Context, workspace account.WorkspaceID, user account.UserID, id link.ID, starred bool) error {
	statement := "DELETE FROM link_stars WHERE link_id = ? AND workspace_id = ? AND user_id = ?"
	if starred {
		statement = `
			INSERT INTO link_stars (workspace_id, user_id, link_id)
			SELECT m.workspace_id, m.user_id, l.id FROM links l JOIN members m ON m.workspace_id = l.workspace_id
			WHERE l.id = ? AND m.workspace_id = ? AND m.user_id = ?
			ON CONFLICT DO NOTHING`
	}
	return s.Writer(ctx).Exec(statement, id, workspace, user).Error
}
