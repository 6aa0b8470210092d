package store

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/link"
)

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, workspace account.WorkspaceID, filter link.Filter) ([]link.Link, error) {
	query := liveLinks(s.read(ctx)).Where("links.workspace_id = ? AND links.archived = ?", workspace, false)
	if filter.After != 0 {
		query = query.Where("links.id < ?", filter.After)
	}
	return findLinks(query.Order("links.id DESC").Limit(filter.Limit))
}
