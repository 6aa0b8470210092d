package store

import (
	"context"

	"signpost/domain/domains"
)

// ServedDomains implements domains.Source.
func (s *Store) ServedDomains(ctx context.Context) (served []domains.Domain, err error) {
	err = s.read(ctx).Raw(`
		SELECT id, COALESCE(workspace_id, 0) AS workspace_id, host, is_default AS "default"
		FROM domains WHERE verified`).Scan(&served).Error
	return served, err
}
