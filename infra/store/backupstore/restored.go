package backupstore

import (
	"context"
	"time"

	"signpost/infra/store/db"
)

// markRestored leaves a row among the counters, which every schema has, for SkipUsedIDs to find.
func markRestored(t *db.Tx) error {
	return t.Exec("INSERT INTO counters (name, value) VALUES ('restored', 1) ON CONFLICT DO NOTHING").Error
}

// SkipUsedIDs moves the ids of visits and events past any that were given out after a restored backup was taken.
// Those are not known, but no server makes a million ids a second, so the clock's microseconds are ahead of them.
func SkipUsedIDs(ctx context.Context, s *db.DB) error {
	if restored, err := db.Exists(s.Read(ctx).Table("counters").Where("name = 'restored'")); err != nil || !restored {
		return err
	}
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.Exec("DELETE FROM counters WHERE name = 'restored'").Error; err != nil {
			return err
		}
		floor := time.Now().UnixMicro()
		return t.Exec("UPDATE counters SET value = ? WHERE name IN ('visits', 'link_events') AND value < ?", floor, floor).Error
	})
}

// Grant is a token or a shared report that works.
type Grant struct {
	Workspace, Description string
}

// LiveGrants lists the API tokens and the shared reports of every workspace, without their secrets.
func LiveGrants(ctx context.Context, s *db.DB) (tokens, shares []Grant, err error) {
	err = s.Read(ctx).Raw(`
		SELECT w.name AS workspace, c.name || ' (' || c.id || ') of ' || u.email || ', with ' || c.scopes AS description
		FROM credentials c JOIN users u ON u.id = c.user_id JOIN workspaces w ON w.id = c.workspace_id
		WHERE c.purpose <> 'session' AND (c.expires_at = 0 OR c.expires_at > ?) AND NOT w.deleted AND NOT u.disabled
		ORDER BY w.id, c.created_at`, db.NowMillis()).Scan(&tokens).Error
	if err != nil {
		return nil, nil, err
	}
	err = s.Read(ctx).Raw(`
		SELECT w.name AS workspace, 'share ' || s.id || ' of ' || CASE
			WHEN s.link_id <> 0 THEN 'link ' || s.link_id
			WHEN s.tag <> '' THEN 'the tag ' || s.tag
			WHEN s.campaign <> '' THEN 'the campaign ' || s.campaign
			WHEN s.filters <> '' THEN 'the report on ' || s.filters
			ELSE 'the whole workspace' END AS description
		FROM shares s JOIN workspaces w ON w.id = s.workspace_id WHERE NOT w.deleted ORDER BY w.id, s.id`).Scan(&shares).Error
	return tokens, shares, err
}
