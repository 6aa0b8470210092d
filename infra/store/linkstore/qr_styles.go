package linkstore

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/link/qr"
)

// CodeStyle implements qr.Store.
func (s *Store) CodeStyle(ctx context.Context, workspace account.WorkspaceID) (style qr.SavedStyle, err error) {
	err = s.Read(ctx).Raw(`
		SELECT size, margin, color, background, COALESCE((SELECT id FROM uploads WHERE id = logo_id), 0) AS logo
		FROM qr_styles WHERE workspace_id = ?`, workspace).Scan(&style).Error
	return style, err
}

// SaveCodeStyle implements qr.Store.
func (s *Store) SaveCodeStyle(ctx context.Context, workspace account.WorkspaceID, style qr.SavedStyle) error {
	return s.Writer(ctx).Exec(`
		INSERT INTO qr_styles (workspace_id, size, margin, color, background, logo_id) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (workspace_id) DO UPDATE SET size = excluded.size, margin = excluded.margin, color = excluded.color,
			background = excluded.background, logo_id = excluded.logo_id`,
		workspace, style.Size, style.Margin, style.Color, style.Background, style.Logo).Error
}
