package store

import (
	"context"
	"errors"
	"time"

	"signpost/domain/visit"
)

// visitorDaysKept leaves time for a journal that is drained late.
const visitorDaysKept = 3

// Sweep deletes the rows that have served their purpose.
func (s *Store) Sweep(ctx context.Context) error {
	now := time.Now()
	db := s.writer.WithContext(ctx)
	return errors.Join(
		db.Exec("DELETE FROM tickets WHERE expires_at < ?", millisOf(now)).Error,
		db.Exec("DELETE FROM credentials WHERE purpose = 'session' AND expires_at < ?", millisOf(now)).Error,
		// The newest row stays, so that a process that was away sees the gap before it.
		db.Exec("DELETE FROM changes WHERE at < ? AND id < (SELECT MAX(id) FROM changes)", millisOf(now.Add(-changesKept))).Error,
		db.Exec("DELETE FROM visitors WHERE day < ?", visit.DayOf(now)-visitorDaysKept).Error,
	)
}
