package store

import (
	"context"

	"signpost/domain/stats"
	"signpost/domain/visit"
)

// latestWindow is how many of the server's visits are looked through where no index leads to the subject's.
const latestWindow = 20_000

// LatestVisits implements stats.TickerStore.
func (s *Store) LatestVisits(ctx context.Context, of stats.Subject, limit int) ([]visit.Visit, error) {
	query := s.read(ctx).Table("visits").Where("workspace_id = ?", of.WorkspaceID)
	if of.LinkID != 0 {
		query = query.Where("link_id = ?", of.LinkID)
	} else {
		query = query.Where("id > (SELECT value FROM counters WHERE name = 'visits') - ?", latestWindow)
	}
	if of.Tag != "" {
		query = query.Where("EXISTS (SELECT 1 FROM link_tags t WHERE t.workspace_id = visits.workspace_id AND t.tag = ? AND t.link_id = visits.link_id)", of.Tag)
	}
	if of.Campaign != "" {
		query = query.Where("EXISTS (SELECT 1 FROM links l WHERE l.id = visits.link_id AND l.campaign = ?)", of.Campaign)
	}
	if of.DomainID != 0 {
		query = query.Where("EXISTS (SELECT 1 FROM links l WHERE l.id = visits.link_id AND l.domain_id = ?)", of.DomainID)
	}
	return s.findVisits(ctx, query.Order("id DESC").Limit(limit))
}
