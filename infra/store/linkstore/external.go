package linkstore

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/link"
)

// ExternalLink implements link.Store.
func (s *Store) ExternalLink(ctx context.Context, key link.ExternalKey) (link.Link, error) {
	return takeLink(liveLinks(s.Read(ctx)).
		Where("links.workspace_id = ? AND links.external_id <> '' AND links.external_id = ?", key.WorkspaceID, key.ExternalID))
}

func (t linkTx) ExternalLinks(keys []link.ExternalKey) (map[link.ExternalKey]link.ID, error) {
	byWorkspace := map[account.WorkspaceID][]string{}
	for _, key := range keys {
		byWorkspace[key.WorkspaceID] = append(byWorkspace[key.WorkspaceID], key.ExternalID)
	}
	ids := map[link.ExternalKey]link.ID{}
	for workspace, externalIDs := range byWorkspace {
		key := link.ExternalKey{WorkspaceID: workspace}
		var id link.ID
		// Later rows replace earlier ones in the map, so the live link comes last.
		query := t.Raw(`
			SELECT external_id, id FROM links WHERE workspace_id = ? AND external_id <> '' AND ?
			ORDER BY trashed_at = 0, trashed_at`, workspace, t.Conn.InTexts("external_id", externalIDs))
		if err := t.Conn.ScanEach(query, func() { ids[key] = id }, &key.ExternalID, &id); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
