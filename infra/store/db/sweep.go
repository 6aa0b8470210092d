package db

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// SweepStep bounds one delete, so that the drainer, creates and capped links never wait long behind it.
const SweepStep = 10_000

// SweepChanges leaves the newest row, so that a process that was away sees the gap before it.
func (s *DB) SweepChanges(ctx context.Context) error {
	before := time.Now().Add(-changesKept)
	var firstKept int64
	err := s.Read(ctx).Raw("SELECT COALESCE((SELECT id FROM changes WHERE at >= ? ORDER BY id LIMIT 1), (SELECT MAX(id) FROM changes), 0)",
		MillisOf(before)).Scan(&firstKept).Error
	if err != nil {
		return err
	}
	return s.DeleteInSteps(ctx, "changes", "id", gorm.Expr("id < ?", firstKept))
}

// DeleteInSteps deletes the rows that meet a condition, which an index must serve. key tells those rows apart.
func (s *DB) DeleteInSteps(ctx context.Context, table, key string, condition clause.Expr) error {
	// The outer condition spares a row that was put to use while the statement waited for it.
	statement := fmt.Sprintf("DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE ? LIMIT %[3]d) AND ?", table, key, SweepStep)
	for {
		if deleted := s.writer.WithContext(ctx).Exec(statement, condition, condition); deleted.RowsAffected < SweepStep {
			return deleted.Error
		}
	}
}
