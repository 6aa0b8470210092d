package clickhouse

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
)

// ExpireVisits deletes the visits from before a time from the main database, once it has counted them in ClickHouse.
// The position alone would not do, since it outlasts a lost part or a truncated table.
func (s *Store) ExpireVisits(ctx context.Context, before time.Time) error {
	at, err := s.catchUp(ctx, shortCatchUp)
	if err != nil {
		return err
	}
	last, err := s.main.LastIDBefore(ctx, before)
	if err != nil {
		return err
	}
	last = min(last, at.Visits)
	lost := 0
	for after := int64(0); after < last; {
		end, err := s.batchEnd(ctx, "visits", after, last)
		if err != nil {
			return err
		}
		// A deleted workspace may be erased in ClickHouse before its visits are gone from here.
		resent, err := s.ensureShipped(ctx, gorm.Expr(
			"id > ? AND id <= ? AND at < ? AND workspace_id NOT IN (SELECT id FROM workspaces WHERE deleted)", after, end, before.UnixMilli()))
		if err != nil {
			return err
		}
		after, lost = end, lost+resent
	}
	if err := s.main.DeleteShipped(ctx, before, at.Visits); err != nil || lost == 0 {
		return err
	}
	// Nothing is left to retry, but the operator must hear of it: other rows may be gone too.
	return fmt.Errorf("ClickHouse lacked %d visits that it had been sent; they were shipped again before they expired", lost)
}

// ensureShipped sends some visits again if ClickHouse lacks any, and returns how many it lacked.
func (s *Store) ensureShipped(ctx context.Context, which clause.Expr) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	lost, err := s.countMissing(ctx, which)
	if err != nil || lost == 0 {
		return 0, err
	}
	if err := s.copyVisits(ctx, which); err != nil {
		return 0, err
	}
	missing, err := s.countMissing(ctx, which)
	if err == nil && missing > 0 {
		err = fmt.Errorf("ClickHouse lacks %d visits that it has just been sent again, so none has expired", missing)
	}
	return lost, err
}

// countMissing looks for each visit by its key. A count over the range of ids would take in those that expired earlier.
func (s *Store) countMissing(ctx context.Context, which clause.Expr) (missing int, err error) {
	due := external{name: "due", structure: "workspace_id Int64, at Int64, id Int64"}
	keys := s.main.Read(ctx).Raw("SELECT workspace_id, at - at % ?, id FROM visits WHERE ?", stats.Quarter.Milliseconds(), which)
	if due.rows, err = readTSV(s.main, keys, due.structure); err != nil || len(due.rows) == 0 {
		return 0, err
	}
	counted, err := selectRows[struct{ Missing int }](ctx, s.client,
		"SELECT (SELECT count() FROM due) - uniqExact(id) AS Missing FROM visits WHERE (workspace_id, at, id) IN due", due)
	if err != nil {
		return 0, err
	}
	if len(counted) != 1 {
		return 0, fmt.Errorf("ClickHouse answered a count with %d rows", len(counted))
	}
	return counted[0].Missing, nil
}
