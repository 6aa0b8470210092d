package store

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// expiryStep bounds one delete, so that the drainer and creates never wait long behind it.
const expiryStep = 10_000

// ExpireVisits deletes the raw visits from before a time, and the user agents and referrers that only they used.
// Roll-ups stay, and so do visits that a webhook has yet to get.
func (s *Store) ExpireVisits(ctx context.Context, before time.Time) error {
	var workspaces []account.WorkspaceID
	if err := s.read(ctx).Table("workspaces").Pluck("id", &workspaces).Error; err != nil {
		return err
	}
	var end visit.ID
	err := s.read(ctx).Raw("SELECT COALESCE(MAX(last_id), 0) + 1 FROM visit_quarters WHERE start <= ?", before.Unix()).Scan(&end).Error
	if err != nil {
		return err
	}
	queued, err := s.oldestQueuedVisit(s.read(ctx))
	if err != nil {
		return err
	}
	held := queued != 0 && queued < end
	if held {
		end = queued
	}
	for _, workspace := range workspaces {
		err := s.deleteInSteps(ctx, `
			DELETE FROM visits WHERE workspace_id = ? AND id IN (
				SELECT id FROM visits WHERE workspace_id = ? AND id < ? AND at < ? LIMIT ?)`,
			workspace, workspace, end, before.UnixMilli(), expiryStep)
		if err != nil {
			return err
		}
	}
	if held {
		return nil
	}
	return s.expireLeftovers(ctx, before)
}

// expireLeftovers spares yesterday's texts whatever the retention, since a replica whose clock is behind
// may still take them as settled.
func (s *Store) expireLeftovers(ctx context.Context, before time.Time) error {
	day := min(visit.DayOf(before), visit.DayOf(time.Now())-1)
	return inOrder(
		func() error {
			return s.deleteInSteps(ctx, "DELETE FROM texts WHERE last_used < ? AND id IN (SELECT id FROM texts WHERE last_used < ? LIMIT ?)", day, day, expiryStep)
		},
		func() error {
			return s.writer.WithContext(ctx).Exec("DELETE FROM visit_quarters WHERE start < ?", startOf(before, stats.Quarter)).Error
		},
	)
}

func (s *Store) deleteInSteps(ctx context.Context, statement string, values ...any) error {
	for {
		if deleted := s.writer.WithContext(ctx).Exec(statement, values...); deleted.RowsAffected < expiryStep {
			return deleted.Error
		}
	}
}
