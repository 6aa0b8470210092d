package webhookstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

const (
	// webhookHistoryKept is for link events and attempts. It outlasts the queue, so that a replay has them too.
	webhookHistoryKept = 30 * 24 * time.Hour
	// BatchesPerSweep is small, since storing visits for a webhook waits for each step.
	BatchesPerSweep = 1000
)

// ClaimExpiryWarnings implements webhook.ExpiryStore.
func (s *Store) ClaimExpiryWarnings(ctx context.Context, queuedBefore time.Time) ([]webhook.Endpoint, error) {
	var ids []int64
	err := s.writeQueue(ctx, func(t *db.Tx) error {
		old := gorm.Expr("(SELECT endpoint_id FROM queued_batches WHERE created_at < ?)", db.MillisOf(queuedBefore))
		if err := t.Exec("UPDATE endpoints SET expiry_warned = FALSE WHERE expiry_warned AND id NOT IN ?", old).Error; err != nil {
			return err
		}
		return t.Raw("UPDATE endpoints SET expiry_warned = TRUE WHERE NOT expiry_warned AND id IN ? RETURNING id", old).Scan(&ids).Error
	})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	var rows []endpointRow
	err = s.Read(ctx).Select(endpointColumns).Where(s.In("id", ids)).Find(&rows).Error
	return endpointsOf(rows), err
}

// ReleaseExpiryWarning implements webhook.ExpiryStore.
func (s *Store) ReleaseExpiryWarning(ctx context.Context, id webhook.EndpointID) error {
	return s.Writer(ctx).Exec("UPDATE endpoints SET expiry_warned = FALSE WHERE id = ?", id).Error
}

// SweepWebhooks implements webhook.ExpiryStore. An endpoint whose queue it empties stays due until its next sender finds nothing.
func (s *Store) SweepWebhooks(ctx context.Context, now time.Time) (map[webhook.EndpointID]int64, error) {
	dropped, err := s.dropBatches(ctx, now.Add(-webhook.QueuedFor))
	old := gorm.Expr("at < ?", db.MillisOf(now.Add(-webhookHistoryKept)))
	return dropped, errors.Join(err, s.DeleteInSteps(ctx, "link_events", "id", old), s.DeleteInSteps(ctx, "attempts", "endpoint_id, id", old))
}

type expiredBatch struct {
	ID          int64
	EndpointID  webhook.EndpointID
	WorkspaceID account.WorkspaceID
	Size        int64
	EventIDs    eventIDs `gorm:"type:text"`
}

func (s *Store) dropBatches(ctx context.Context, before time.Time) (map[webhook.EndpointID]int64, error) {
	dropped := map[webhook.EndpointID]int64{}
	for {
		var expired []expiredBatch
		err := s.Read(ctx).Raw(`
			SELECT id, endpoint_id, event_ids, (SELECT workspace_id FROM endpoints WHERE endpoints.id = endpoint_id) AS workspace_id
			FROM queued_batches WHERE created_at < ? LIMIT ?`, db.MillisOf(before), BatchesPerSweep).Scan(&expired).Error
		if err != nil || len(expired) == 0 {
			return dropped, err
		}
		deleted, err := s.moveToGaps(ctx, expired)
		if err != nil {
			return dropped, err
		}
		for _, batch := range deleted {
			dropped[batch.EndpointID] += batch.Size
		}
	}
}

// moveToGaps deletes batches, and widens their endpoints' gaps in the same transaction. It returns those that were still queued.
func (s *Store) moveToGaps(ctx context.Context, expired []expiredBatch) (deleted []expiredBatch, err error) {
	ids, byEndpoint := make([]int64, len(expired)), map[webhook.EndpointID][]expiredBatch{}
	for i, batch := range expired {
		ids[i], byEndpoint[batch.EndpointID] = batch.ID, append(byEndpoint[batch.EndpointID], batch)
	}
	gaps := map[webhook.EndpointID]webhook.Gap{}
	for endpoint, batches := range byEndpoint {
		if gaps[endpoint], err = s.periodOf(ctx, batches); err != nil {
			return nil, err
		}
	}
	err = s.writeQueue(ctx, func(t *db.Tx) error {
		for endpoint, gap := range gaps {
			if err := widenGap(t, endpoint, gap); err != nil {
				return err
			}
		}
		return t.Raw("DELETE FROM queued_batches WHERE ? RETURNING endpoint_id, size", s.In("id", ids)).Scan(&deleted).Error
	})
	return deleted, err
}

// periodOf returns when the events of one endpoint's batches happened, which may be long before they were queued.
func (s *Store) periodOf(ctx context.Context, batches []expiredBatch) (period webhook.Gap, err error) {
	const eventsPerRead = 10_000
	var ids []webhook.EventID
	for _, batch := range batches {
		ids = append(ids, batch.EventIDs...)
	}
	for some := range slices.Chunk(ids, eventsPerRead) {
		stored, err := s.Events(ctx, batches[0].WorkspaceID, some)
		if err != nil {
			return webhook.Gap{}, err
		}
		for i := range stored.Visits {
			period = period.Including(stored.Visits[i].At)
		}
		for i := range stored.Conversions {
			period = period.Including(stored.Conversions[i].At)
		}
		for _, event := range stored.LinkEvents {
			period = period.Including(event.At)
		}
	}
	return period, nil
}

func widenGap(t *db.Tx, id webhook.EndpointID, gap webhook.Gap) error {
	if gap.IsZero() {
		return nil
	}
	from, to := db.MillisOf(gap.From), db.MillisOf(gap.To)
	return t.Exec(`
		UPDATE endpoints SET gap_from = CASE WHEN gap_from = 0 OR gap_from > ? THEN ? ELSE gap_from END,
			gap_to = CASE WHEN gap_to < ? THEN ? ELSE gap_to END
		WHERE id = ?`, from, from, to, to, id).Error
}
