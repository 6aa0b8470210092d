package webhookstore

import (
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

// clickWait is time for a journal to be drained, so that link.converted has the dimensions of a click that was just made.
const clickWait = 1500 * time.Millisecond

// QueueConversion runs in the transaction that stores the conversion. Its row is the event, so it can always be replayed.
func QueueConversion(t *db.Tx, workspace account.WorkspaceID, c *conversion.Conversion, clickPending bool) error {
	audience, err := audienceOf(t, []int64{int64(workspace)}, nil)
	if err != nil {
		return err
	}
	events := eventsByEndpoint{}
	for _, to := range audience.subscribed[workspace] {
		if !to.disabled && to.Wants(webhook.LinkConverted, c.LinkID) {
			events[to.id] = []webhook.EventID{webhook.ConversionEventID(c.ID)}
		}
	}
	if clickPending {
		return queueEvents(t, events, clickWait)
	}
	return queueEvents(t, events, 0)
}

func (s *Store) pastConversions(
	ctx context.Context, endpoint *webhook.Endpoint, from, to time.Time, limit int,
) (events []webhook.EventID, err error) {
	if !slices.Contains(endpoint.Events, webhook.LinkConverted) {
		return nil, nil
	}
	var id conversion.ID
	var about link.ID
	query := s.conversions.Filtered(ctx, endpoint.WorkspaceID, conversion.Filter{From: from, To: to})
	err = s.ScanEach(query.Select("id, link_id").Order("at, id"), func() {
		if len(events) < limit && endpoint.Wants(webhook.LinkConverted, about) {
			events = append(events, webhook.ConversionEventID(id))
		}
	}, &id, &about)
	return events, err
}
