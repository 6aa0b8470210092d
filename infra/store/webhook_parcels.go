package store

import (
	"context"
	"math"
	"slices"
	"time"

	"signpost/domain/packed"
	"signpost/domain/webhook"
)

type eventsByEndpoint map[webhook.EndpointID][]webhook.EventID

type addressedParcel struct {
	endpoint webhook.EndpointID
	webhook.Parcel
}

// lockQueue makes transactions take turns with parcels and endpoints.
func (t *tx) lockQueue() error {
	_, err := t.advance("parcels", 0)
	return err
}

func (t *tx) queueEvents(events eventsByEndpoint) error {
	if len(events) == 0 {
		return nil
	}
	if err := t.lockQueue(); err != nil {
		return err
	}
	// Read under the lock, this also leaves out an endpoint that has just been deleted.
	var id webhook.EndpointID
	var batchSize int
	var parcels []addressedParcel
	now := time.Now()
	err := t.store.scanEach(t.Table("endpoints").Select("id, batch_size").Where(t.store.dialect.in("id", numbersOf(events))), func() {
		due := now
		if batchSize > 1 {
			due = now.Add(webhook.Linger)
		}
		for some := range slices.Chunk(events[id], webhook.ParcelSize) {
			parcels = append(parcels, addressedParcel{id, webhook.Parcel{Events: some, CreatedAt: now, DueAt: due}})
		}
	}, &id, &batchSize)
	if err != nil {
		return err
	}
	return inOrder(func() error { return t.insertParcels(parcels) }, func() error { return t.reschedule(numbersOf(events)) })
}

// insertParcels keeps the id of a parcel that has one, and with it its place in the queue.
func (t *tx) insertParcels(parcels []addressedParcel) error {
	if len(parcels) == 0 {
		return nil
	}
	last, err := t.advance("parcels", len(parcels))
	if err != nil {
		return err
	}
	return t.insert(into("parcels", len(parcels)).
		number("id", func(i int) int64 {
			if parcels[i].ID != 0 {
				return parcels[i].ID
			}
			return last - int64(len(parcels)-1-i)
		}).
		number("endpoint_id", func(i int) int64 { return int64(parcels[i].endpoint) }).
		number("created_at", func(i int) int64 { return int64(millisOf(parcels[i].CreatedAt)) }).
		number("due_at", func(i int) int64 { return int64(millisOf(parcels[i].DueAt)) }).
		flag("sealed", func(i int) bool { return parcels[i].Sealed }).
		flag("half", func(i int) bool { return parcels[i].Half }).
		flag("suspect", func(i int) bool { return parcels[i].Suspect }).
		number("attempts", func(i int) int64 { return int64(parcels[i].Attempts) }).
		number("oldest_visit", func(i int) int64 { return oldestVisitOf(parcels[i].Events) }).
		number("size", func(i int) int64 { return int64(len(parcels[i].Events)) }).
		bytes("events", func(i int) []byte { return packed.Pack(parcels[i].Events) }))
}

func oldestVisitOf(events []webhook.EventID) (oldest int64) {
	for _, id := range events {
		if id.IsVisit() && (oldest == 0 || int64(id) < oldest) {
			oldest = int64(id)
		}
	}
	return oldest
}

// reschedule works out when the endpoints next have work: at once with a full batch, else when a parcel falls due.
func (t *tx) reschedule(endpoints []int64) error {
	const own = "FROM parcels WHERE endpoint_id = endpoints.id AND sealed = "
	return t.Exec(`
		UPDATE endpoints SET due_at = CASE
			WHEN batch_size > 1 AND batch_size <= (SELECT SUM(size) FROM (SELECT size `+own+`FALSE LIMIT ?) AS waiting) THEN 0
			ELSE (SELECT MIN(due_at) FROM (SELECT MIN(due_at) AS due_at `+own+`FALSE UNION ALL SELECT MIN(due_at) `+own+`TRUE) AS soonest)
		END WHERE ?`, webhook.MaxBatchSize, t.store.dialect.in("id", endpoints)).Error
}

// DueParcels implements webhook.Queue.
func (s *Store) DueParcels(ctx context.Context, id webhook.EndpointID, events int) ([]webhook.Parcel, error) {
	// Parcels that still linger are read too, since they may fill a batch.
	fresh, err := s.readParcels(ctx, id, false, math.MaxInt64, events)
	if err != nil {
		return nil, err
	}
	sealed, err := s.readParcels(ctx, id, true, nowMillis(), events)
	return append(fresh, sealed...), err
}

func (s *Store) readParcels(ctx context.Context, id webhook.EndpointID, sealed bool, dueBy millis, events int) ([]webhook.Parcel, error) {
	// A batch's worth of rows fills a batch even if each holds one event.
	rows, err := s.read(ctx).Raw(`
		SELECT id, created_at, due_at, half, suspect, attempts, events FROM parcels
		WHERE endpoint_id = ? AND sealed = ? AND due_at <= ? ORDER BY due_at, id LIMIT ?`, id, sealed, dueBy, webhook.MaxBatchSize).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var parcels []webhook.Parcel
	for events > 0 && rows.Next() {
		parcel := webhook.Parcel{Sealed: sealed}
		var createdAt, dueAt millis
		var ids []byte
		if err := rows.Scan(&parcel.ID, &createdAt, &dueAt, &parcel.Half, &parcel.Suspect, &parcel.Attempts, &ids); err != nil {
			return nil, err
		}
		parcel.CreatedAt, parcel.DueAt, parcel.Events = createdAt.time(), dueAt.time(), packed.Unpack[webhook.EventID](ids)
		parcels, events = append(parcels, parcel), events-len(parcel.Events)
	}
	return parcels, s.translate(rows.Err())
}

// WebhookBacklog counts the events that all endpoints have yet to get.
func (s *Store) WebhookBacklog(ctx context.Context) (events int64, err error) {
	err = s.read(ctx).Raw("SELECT COALESCE(SUM(size), 0) FROM parcels").Scan(&events).Error
	return events, err
}
