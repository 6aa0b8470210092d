package store

import (
	"context"
	"time"
)

// markRestored leaves a row among the counters, which every schema has, for skipUsedIDs to find.
func (t *tx) markRestored() error {
	return t.Exec("INSERT INTO counters (name, value) VALUES ('restored', 1) ON CONFLICT DO NOTHING").Error
}

// skipUsedIDs moves the ids of visits and events past any that were given out after a restored backup was taken.
// Those are not known, but no server makes a million ids a second, so the clock's microseconds are ahead of them.
func (s *Store) skipUsedIDs(ctx context.Context) error {
	if restored, err := exists(s.read(ctx).Table("counters").Where("name = 'restored'")); err != nil || !restored {
		return err
	}
	return s.write(ctx, func(t *tx) error {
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
func (s *Store) LiveGrants(ctx context.Context) (tokens, shares []Grant, err error) {
	err = s.read(ctx).Raw(`
		SELECT w.name AS workspace, c.name || ' (' || c.id || ') of ' || u.email || ', with ' || c.scopes AS description
		FROM credentials c JOIN users u ON u.id = c.user_id JOIN workspaces w ON w.id = c.workspace_id
		WHERE c.purpose <> 'session' AND (c.expires_at = 0 OR c.expires_at > ?) AND NOT w.deleted AND NOT u.disabled
		ORDER BY w.id, c.created_at`, nowMillis()).Scan(&tokens).Error
	if err != nil {
		return nil, nil, err
	}
	err = s.read(ctx).Raw(`
		SELECT w.name AS workspace, 'share ' || s.id || ' of ' || CASE
			WHEN s.link_id <> 0 THEN 'link ' || s.link_id
			WHEN s.tag <> '' THEN 'the tag ' || s.tag
			WHEN s.campaign <> '' THEN 'the campaign ' || s.campaign
			ELSE 'the whole workspace' END AS description
		FROM shares s JOIN workspaces w ON w.id = s.workspace_id WHERE NOT w.deleted ORDER BY w.id, s.id`).Scan(&shares).Error
	return tokens, shares, err
}
