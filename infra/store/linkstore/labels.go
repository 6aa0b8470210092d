package linkstore

import (
	"context"
	"fmt"

	"signpost/domain/account"
)

// Tags implements link.Store.
func (s *Store) Tags(ctx context.Context, workspace account.WorkspaceID, after string, limit int) ([]string, error) {
	return s.labels(ctx, `
		SELECT tag FROM link_tags WHERE workspace_id = ? AND tag > %s AND NOT (SELECT deleted FROM links WHERE id = link_id)
		ORDER BY tag LIMIT 1`, workspace, after, limit)
}

// Campaigns implements link.Store.
func (s *Store) Campaigns(ctx context.Context, workspace account.WorkspaceID, after string, limit int) ([]string, error) {
	return s.labels(ctx, `
		SELECT campaign FROM links WHERE workspace_id = ? AND campaign <> '' AND campaign > %s AND deleted = FALSE
		ORDER BY campaign LIMIT 1`, workspace, after, limit)
}

// labels does a loose index scan, from each value to the next. DISTINCT would read an entry for every link.
func (s *Store) labels(ctx context.Context, next string, workspace account.WorkspaceID, after string, limit int) (labels []string, err error) {
	statement := fmt.Sprintf(`
		WITH RECURSIVE hops (label) AS (SELECT (%s) UNION ALL SELECT (%s) FROM hops WHERE label IS NOT NULL)
		SELECT label FROM hops WHERE label IS NOT NULL LIMIT ?`, fmt.Sprintf(next, "?"), fmt.Sprintf(next, "hops.label"))
	err = s.Read(ctx).Raw(statement, workspace, after, workspace, limit).Scan(&labels).Error
	return labels, err
}
