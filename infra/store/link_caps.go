package store

import (
	"context"

	"signpost/domain/link"
)

// SpendClick implements click.Caps. Clicks from before the link had a cap count against it too.
func (s *Store) SpendClick(ctx context.Context, id link.ID, maxClicks int64) (bool, error) {
	spent := s.writer.WithContext(ctx).Exec(`
		INSERT INTO link_counts AS counts (link_id, workspace_id, clicks, spent)
		SELECT id, workspace_id, 0, 1 FROM links WHERE id = ?
		ON CONFLICT (link_id) DO UPDATE
		SET spent = 1 + CASE WHEN counts.spent > counts.clicks THEN counts.spent ELSE counts.clicks END
		WHERE counts.spent < ? AND counts.clicks < ?`, id, maxClicks, maxClicks)
	return spent.RowsAffected > 0, spent.Error
}

// HasClickLeft implements click.Caps.
func (s *Store) HasClickLeft(ctx context.Context, id link.ID, maxClicks int64) (bool, error) {
	reached, err := exists(s.lookUp(ctx).Table("link_counts").Where("link_id = ? AND (spent >= ? OR clicks >= ?)", id, maxClicks, maxClicks))
	return !reached, err
}
