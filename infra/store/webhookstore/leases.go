package webhookstore

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

const endpointIsDue = "due_at IS NOT NULL AND state = 'active' AND next_request_at <= ? AND due_at <= ? AND leased_until <= ?"

// DueEndpoints implements webhook.Queue.
func (s *Store) DueEndpoints(ctx context.Context, skip webhook.Saturated, limit int) (due []webhook.Candidate, err error) {
	condition := fmt.Sprintf("(CASE WHEN failures > 0 THEN %d WHEN succeeded_at = 0 THEN %d ELSE %d END)", webhook.Failing, webhook.Untried, webhook.Working)
	now := db.NowMillis()
	query := s.Read(ctx).Table("endpoints").Select("id, workspace_id, batch_size, "+condition).Where(endpointIsDue, now, now, now)
	for _, full := range skip.Conditions {
		query = query.Where(condition+" <> ?", full)
	}
	for _, full := range skip.Pools {
		query = query.Where("NOT (workspace_id = ? AND "+condition+" = ?)", full.WorkspaceID, full.Condition)
	}
	var next webhook.Candidate
	err = s.ScanEach(query.Order("next_request_at").Limit(limit), func() { due = append(due, next) }, &next.ID, &next.WorkspaceID, &next.BatchSize, &next.Condition)
	return due, err
}

// writeQueue is write under lockQueue.
func (s *Store) writeQueue(ctx context.Context, work func(*db.Tx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		return db.InOrder(func() error { return lockQueue(t) }, func() error { return work(t) })
	})
}

// LeaseEndpoints implements webhook.Queue.
func (s *Store) LeaseEndpoints(ctx context.Context, holder string, ids []webhook.EndpointID, until time.Time) ([]webhook.Endpoint, error) {
	var rows []endpointRow
	err := s.writeQueue(ctx, func(t *db.Tx) error {
		now := db.NowMillis()
		return t.Raw("UPDATE endpoints SET leased_by = ?, leased_until = ? WHERE ? AND ? RETURNING *",
			holder, db.MillisOf(until), db.Among(s.DB, "id", ids), gorm.Expr(endpointIsDue, now, now, now)).Scan(&rows).Error
	})
	if err != nil {
		return nil, err
	}
	return endpointsOf(rows), nil
}

// RenewLeases implements webhook.Queue.
func (s *Store) RenewLeases(ctx context.Context, holder string, ids []webhook.EndpointID, until time.Time) error {
	return s.writeQueue(ctx, func(t *db.Tx) error {
		return t.Exec("UPDATE endpoints SET leased_until = ? WHERE leased_by = ? AND ?", db.MillisOf(until), holder, db.Among(s.DB, "id", ids)).Error
	})
}

// DropLeases implements webhook.Queue.
func (s *Store) DropLeases(ctx context.Context, holder string) error {
	return s.writeQueue(ctx, func(t *db.Tx) error {
		return t.Exec("UPDATE endpoints SET leased_by = '', leased_until = 0 WHERE leased_by = ?", holder).Error
	})
}

// SaveResults implements webhook.Queue.
func (s *Store) SaveResults(ctx context.Context, holder string, results []webhook.Result) (saved []webhook.Result, err error) {
	err = s.writeQueue(ctx, func(t *db.Tx) error {
		var endpoints, done, recovered []int64
		var queued []endpointBatch
		var logs []endpointLog
		for _, result := range results {
			held, err := releaseLease(t, holder, &result)
			if err != nil {
				return err
			}
			if !held {
				continue
			}
			id := result.Endpoint.ID
			if err := widenGap(t, id, result.Missed); err != nil {
				return err
			}
			saved, endpoints, done = append(saved, result), append(endpoints, int64(id)), append(done, result.Done...)
			logs = append(logs, endpointLog{id, result.Attempts})
			for _, batch := range result.Queued {
				queued = append(queued, endpointBatch{id, batch})
			}
			if result.Recovered {
				recovered = append(recovered, int64(id))
			}
		}
		return db.InOrder(
			func() error { return t.Exec("DELETE FROM queued_batches WHERE ?", s.In("id", done)).Error },
			func() error { return bringForward(t, recovered) },
			func() error { return insertBatches(t, queued) },
			func() error { return reschedule(t, endpoints) },
			func() error { return logAttempts(t, logs) },
		)
	})
	if err != nil {
		return nil, err
	}
	return saved, nil
}

// releaseLease ends a lease, if it is still held, and stores the endpoint's health, if that is still about the same URL.
func releaseLease(t *db.Tx, holder string, result *webhook.Result) (held bool, err error) {
	e := &result.Endpoint
	same := t.Exec(`
		UPDATE endpoints SET leased_by = '', leased_until = 0, succeeded_at = ?, failing_since = ?, failures = ?, next_request_at = ?,
			state = CASE WHEN ? THEN 'disabled' ELSE state END
		WHERE id = ? AND leased_by = ? AND url = ?`,
		db.MillisOf(e.SucceededAt), db.MillisOf(e.FailingSince), e.Failures, db.MillisOf(e.NextRequestAt), result.DisabledFor != "", e.ID, holder, e.URL)
	if same.Error != nil || same.RowsAffected > 0 {
		return true, same.Error
	}
	result.DisabledFor = ""
	moved := t.Exec("UPDATE endpoints SET leased_by = '', leased_until = 0 WHERE id = ? AND leased_by = ?", e.ID, holder)
	return moved.RowsAffected > 0, moved.Error
}

// bringForward gives the batches that failed during an outage one try without their back-off.
func bringForward(t *db.Tx, endpoints []int64) error {
	if len(endpoints) == 0 {
		return nil
	}
	return t.Exec("UPDATE queued_batches SET due_at = ?, failed_alone = TRUE WHERE ? AND fixed = TRUE AND attempts > 0 AND NOT failed_alone",
		db.NowMillis(), t.Conn.In("endpoint_id", endpoints)).Error
}
