package visitstore

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// holds give, for a workspace whose webhooks are behind, the first visit that one has yet to get.
// That visit stays, and so do the workspace's later ones.
type holds map[account.WorkspaceID]visit.ID

// ExpireVisits deletes the visits from before a time, and the user agents and referrers that only they used.
// What reports need of them goes into expired_visits. Visits that are held for a webhook stay.
func (s *Store) ExpireVisits(ctx context.Context, before time.Time) error {
	return s.removeVisits(ctx, before, math.MaxInt64-1, expire)
}

// removal takes some visits out of their table. last is the highest of their ids.
type removal func(t *db.Tx, which clause.Expr, last visit.ID) error

func (s *Store) removeVisits(ctx context.Context, before time.Time, upTo visit.ID, remove removal) error {
	ids, err := idsBetween(s.Read(ctx), time.Time{}, before)
	if err != nil {
		return err
	}
	end := min(ids.last, upTo) + 1
	held, err := s.holdsBelow(ctx, end)
	if err != nil {
		return err
	}
	return db.InOrder(
		func() error { return s.expireBelow(ctx, before, end, held, remove) },
		func() error { return s.expireTexts(ctx, before, held) },
		func() error { return s.expireQuarters(ctx, before, end, held) },
	)
}

func (s *Store) holdsBelow(ctx context.Context, end visit.ID) (holds, error) {
	held := holds{}
	var workspace account.WorkspaceID
	var first visit.ID
	return held, s.ScanEach(s.Read(ctx).Raw(`
		SELECT e.workspace_id, MIN(p.oldest_visit) FROM queued_batches p JOIN endpoints e ON e.id = p.endpoint_id
		WHERE p.oldest_visit > 0 AND p.oldest_visit < ? GROUP BY e.workspace_id`, end),
		func() { held[workspace] = first }, &workspace, &first)
}

func (s *Store) expireBelow(ctx context.Context, before time.Time, end visit.ID, held holds, remove removal) error {
	var workspaces []account.WorkspaceID
	err := s.Read(ctx).Table("workspaces").Where("(SELECT MIN(id) FROM visits WHERE workspace_id = workspaces.id) < ?", end).
		Pluck("id", &workspaces).Error
	for _, workspace := range workspaces {
		for after := visit.ID(0); err == nil; {
			from := after
			// Each statement has one upper bound, since of two SQLite may choose the far one, and read all that is between.
			dueUpTo := func(last visit.ID) clause.Expr {
				return gorm.Expr("workspace_id = ? AND id > ? AND id <= ? AND at < ?", workspace, from, last, before.UnixMilli())
			}
			err = s.Read(ctx).Raw("SELECT COALESCE(MAX(id), 0) FROM (SELECT id FROM visits WHERE ? ORDER BY id LIMIT ?) AS step",
				dueUpTo(cmp.Or(held[workspace], end)-1), db.SweepStep).Scan(&after).Error
			if err != nil || after == 0 {
				break
			}
			err = s.Write(ctx, func(t *db.Tx) error { return remove(t, dueUpTo(after), after) })
		}
	}
	return err
}

// expire holds a counter, so that no other replica copies the same visits meanwhile.
func expire(t *db.Tx, which clause.Expr, _ visit.ID) error {
	if _, err := t.Advance("expiry", 0); err != nil {
		return err
	}
	kept := "workspace_id, link_id, day, visitor, new_on_link, new_in_workspace, kind, bot, " + strings.Join(DimensionColumns(), ", ")
	err := t.Exec("INSERT INTO expired_visits (visit_id, at, "+kept+") SELECT id, "+truncated("at", stats.Quarter)+", "+kept+" FROM visits WHERE ?", which).Error
	if err != nil {
		return err
	}
	return t.Exec("DELETE FROM visits WHERE ?", which).Error
}

// expireTexts spares yesterday's texts whatever the retention, since a replica whose clock is behind
// may still take them as marked. For the same reason it spares those of the day before a held visit.
func (s *Store) expireTexts(ctx context.Context, before time.Time, held holds) error {
	day := min(visit.DayOf(before), visit.DayOf(time.Now())-1)
	for workspace := range held {
		var oldest int64
		if err := s.Read(ctx).Raw("SELECT at FROM visits WHERE workspace_id = ? ORDER BY id LIMIT 1", workspace).Scan(&oldest).Error; err != nil {
			return err
		}
		unused := gorm.Expr("last_used < ? AND workspace_id = ?", min(day, visit.DayOf(time.UnixMilli(oldest))-1), workspace)
		if err := s.DeleteInSteps(ctx, "texts", "id", unused); err != nil {
			return err
		}
	}
	return s.DeleteInSteps(ctx, "texts", "id", gorm.Expr("last_used < ? AND NOT (?)", day, s.In("workspace_id", db.NumbersOf(held))))
}

// expireQuarters leaves those that lead to a visit that is still stored.
func (s *Store) expireQuarters(ctx context.Context, before time.Time, end visit.ID, held holds) error {
	for _, first := range held {
		end = min(end, first)
	}
	return s.DeleteInSteps(ctx, "visit_quarters", "start", gorm.Expr("start < ? AND last_id < ?", quarterOf(before), end))
}
