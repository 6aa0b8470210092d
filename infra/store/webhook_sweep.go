package store

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"signpost/domain/webhook"
)

const (
	// webhookHistoryKept is for link events and attempts. It outlasts the queue, so that a replay has them too.
	webhookHistoryKept = 30 * 24 * time.Hour
	// parcelsPerSweep is small, since each drain that has a webhook waits for the step.
	parcelsPerSweep = 1000
)

// SweepWebhooks implements webhook.Queue. An endpoint that it leaves with nothing finds that out in its next turn.
func (s *Store) SweepWebhooks(ctx context.Context, now time.Time) (map[webhook.EndpointID]int64, error) {
	dropped, err := s.dropParcels(ctx, now.Add(-webhook.QueuedFor))
	old := gorm.Expr("at < ?", millisOf(now.Add(-webhookHistoryKept)))
	return dropped, errors.Join(err, s.deleteInSteps(ctx, "link_events", "id", old), s.deleteInSteps(ctx, "attempts", "endpoint_id, id", old))
}

func (s *Store) dropParcels(ctx context.Context, before time.Time) (map[webhook.EndpointID]int64, error) {
	dropped := map[webhook.EndpointID]int64{}
	for {
		var parcels []struct {
			EndpointID webhook.EndpointID
			Size       int64
		}
		err := s.writeQueue(ctx, func(t *tx) error {
			return t.Raw("DELETE FROM parcels WHERE id IN (SELECT id FROM parcels WHERE created_at < ? LIMIT ?) RETURNING endpoint_id, size",
				millisOf(before), parcelsPerSweep).Scan(&parcels).Error
		})
		if err != nil {
			return dropped, err
		}
		for _, parcel := range parcels {
			dropped[parcel.EndpointID] += parcel.Size
		}
		if len(parcels) < parcelsPerSweep {
			return dropped, nil
		}
	}
}
