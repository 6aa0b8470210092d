package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// holds give, for a workspace whose webhooks are behind, the first visit that one has yet to get.
// That visit stays, and so do the workspace's later ones.
type holds map[account.WorkspaceID]visit.ID

// ExpireVisits deletes the raw visits from before a time, and the user agents and referrers that only they used.
// Roll-ups stay, and so do the visits that are held for a webhook.
func (s *Store) ExpireVisits(ctx context.Context, before time.Time) error {
	var end visit.ID
	err := s.read(ctx).Raw("SELECT COALESCE(MAX(last_id), 0) + 1 FROM visit_quarters WHERE start <= ?", before.Unix()).Scan(&end).Error
	if err != nil {
		return err
	}
	held, err := s.holdsBelow(ctx, end)
	if err != nil {
		return err
	}
	return inOrder(
		func() error { return s.deleteVisits(ctx, before, end, held) },
		func() error { return s.expireTexts(ctx, before, held) },
		func() error { return s.expireQuarters(ctx, before, end, held) },
	)
}

func (s *Store) holdsBelow(ctx context.Context, end visit.ID) (holds, error) {
	held := holds{}
	var workspace account.WorkspaceID
	var first visit.ID
	return held, s.scanEach(s.read(ctx).Raw(`
		SELECT e.workspace_id, MIN(p.oldest_visit) FROM parcels p JOIN endpoints e ON e.id = p.endpoint_id
		WHERE p.oldest_visit > 0 AND p.oldest_visit < ? GROUP BY e.workspace_id`, end),
		func() { held[workspace] = first }, &workspace, &first)
}

// deleteVisits deletes whole blocks, so a visit may stay for up to blockSpan longer.
func (s *Store) deleteVisits(ctx context.Context, before time.Time, end visit.ID, held holds) error {
	const oldest = "(SELECT MIN(last_id) FROM %s WHERE workspace_id = workspaces.id) < ?"
	var workspaces []account.WorkspaceID
	err := s.read(ctx).Table("workspaces").Where(fmt.Sprintf(oldest, "visit_blocks"), end).Or(fmt.Sprintf(oldest, "link_blocks"), end).Pluck("id", &workspaces).Error
	if err != nil {
		return err
	}
	for _, workspace := range workspaces {
		expired := gorm.Expr("workspace_id = ? AND last_id < ? AND newest_at < ?", workspace, cmp.Or(held[workspace], end), before.UnixMilli())
		if err := s.deleteInSteps(ctx, "visit_blocks", "last_id", expired); err != nil {
			return err
		}
		first, err := s.firstVisit(ctx, workspace)
		if err != nil {
			return err
		}
		if err := s.deleteInSteps(ctx, "link_blocks", "last_id", gorm.Expr("workspace_id = ? AND last_id < ?", workspace, cmp.Or(first.id, end))); err != nil {
			return err
		}
	}
	return nil
}

// firstVisit is zero for a workspace that has none.
func (s *Store) firstVisit(ctx context.Context, workspace account.WorkspaceID) (first storedVisit, err error) {
	err = s.walkVisits(ctx, workspace, visit.Filter{}, func(v *storedVisit) bool {
		first = *v
		return false
	})
	return first, err
}

// expireTexts spares yesterday's texts whatever the retention, since a replica whose clock is behind
// may still take them as settled. For the same reason it spares those of the day before a held visit.
func (s *Store) expireTexts(ctx context.Context, before time.Time, held holds) error {
	day := min(visit.DayOf(before), visit.DayOf(time.Now())-1)
	for workspace := range held {
		first, err := s.firstVisit(ctx, workspace)
		if err != nil {
			return err
		}
		unused := gorm.Expr("last_used < ? AND workspace_id = ?", min(day, visit.DayOf(time.UnixMilli(int64(first.at)))-1), workspace)
		if err := s.deleteInSteps(ctx, "texts", "id", unused); err != nil {
			return err
		}
	}
	return s.deleteInSteps(ctx, "texts", "id", gorm.Expr("last_used < ? AND NOT (?)", day, s.dialect.in("workspace_id", numbersOf(held))))
}

// expireQuarters leaves those that lead to a visit that is still stored.
func (s *Store) expireQuarters(ctx context.Context, before time.Time, end visit.ID, held holds) error {
	for _, first := range held {
		end = min(end, first)
	}
	return s.deleteInSteps(ctx, "visit_quarters", "start", gorm.Expr("start < ? AND last_id < ?", startOf(before, stats.Quarter), end))
}
