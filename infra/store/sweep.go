package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/visit"
)

const (
	// visitorDaysKept leaves time for a journal that is drained late.
	visitorDaysKept = 3
	// sweepStep bounds one delete, so that the drainer, creates and capped links never wait long behind it.
	sweepStep = 10_000
)

// Sweep deletes the rows that have served their purpose.
func (s *Store) Sweep(ctx context.Context) error {
	now := time.Now()
	return errors.Join(
		s.deleteInSteps(ctx, "tickets", "id", gorm.Expr("expires_at < ?", millisOf(now))),
		s.deleteInSteps(ctx, "submissions", "id", gorm.Expr("expires_at < ?", millisOf(now))),
		s.deleteInSteps(ctx, "credentials", "id", gorm.Expr("purpose = 'session' AND expires_at < ?", millisOf(now))),
		s.sweepChanges(ctx, now.Add(-changesKept)),
		s.deleteInSteps(ctx, "visitors", "day, mark", gorm.Expr("day < ?", visit.DayOf(now)-visitorDaysKept)),
	)
}

// sweepChanges leaves the newest row, so that a process that was away sees the gap before it.
func (s *Store) sweepChanges(ctx context.Context, before time.Time) error {
	var firstKept int64
	err := s.read(ctx).Raw("SELECT COALESCE((SELECT id FROM changes WHERE at >= ? ORDER BY id LIMIT 1), (SELECT MAX(id) FROM changes), 0)",
		millisOf(before)).Scan(&firstKept).Error
	if err != nil {
		return err
	}
	return s.deleteInSteps(ctx, "changes", "id", gorm.Expr("id < ?", firstKept))
}

// deleteInSteps deletes the rows that meet a condition, which an index must serve. key tells those rows apart.
func (s *Store) deleteInSteps(ctx context.Context, table, key string, condition clause.Expr) error {
	// The outer condition spares a row that was put to use while the statement waited for it.
	statement := fmt.Sprintf("DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE ? LIMIT %[3]d) AND ?", table, key, sweepStep)
	for {
		if deleted := s.writer.WithContext(ctx).Exec(statement, condition, condition); deleted.RowsAffected < sweepStep {
			return deleted.Error
		}
	}
}
