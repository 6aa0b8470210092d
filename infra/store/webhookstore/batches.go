package webhookstore

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

type eventsByEndpoint map[webhook.EndpointID][]webhook.EventID

type endpointBatch struct {
	endpoint webhook.EndpointID
	webhook.QueuedBatch
}

// lockQueue serialises the transactions that change queues or endpoints.
func lockQueue(t *db.Tx) error {
	_, err := t.Advance("queued_batches", 0)
	return err
}

// queueEvents makes the events due after a delay, though they go along with any that are due before.
func queueEvents(t *db.Tx, events eventsByEndpoint, delay time.Duration) error {
	if len(events) == 0 {
		return nil
	}
	if err := lockQueue(t); err != nil {
		return err
	}
	// Read under the lock, this also leaves out an endpoint that has just been deleted.
	var id webhook.EndpointID
	var batchSize int
	var batches []endpointBatch
	now := time.Now()
	err := t.Conn.ScanEach(t.Table("endpoints").Select("id, batch_size").Where(t.Conn.In("id", db.NumbersOf(events))), func() {
		due := now.Add(delay)
		if batchSize > 1 {
			due = due.Add(webhook.Linger)
		}
		for some := range slices.Chunk(events[id], webhook.QueuedBatchSize) {
			batches = append(batches, endpointBatch{id, webhook.QueuedBatch{Events: some, CreatedAt: now, DueAt: due}})
		}
	}, &id, &batchSize)
	if err != nil {
		return err
	}
	return db.InOrder(func() error { return insertBatches(t, batches) }, func() error { return reschedule(t, db.NumbersOf(events)) })
}

// insertBatches keeps the id of a batch that has one, and with it its place in the queue.
func insertBatches(t *db.Tx, batches []endpointBatch) error {
	if len(batches) == 0 {
		return nil
	}
	last, err := t.Advance("queued_batches", len(batches))
	if err != nil {
		return err
	}
	return t.InsertRows(db.Into("queued_batches", len(batches)).
		Number("id", func(i int) int64 {
			if batches[i].ID != 0 {
				return batches[i].ID
			}
			return last - int64(len(batches)-1-i)
		}).
		Number("endpoint_id", func(i int) int64 { return int64(batches[i].endpoint) }).
		Number("created_at", func(i int) int64 { return int64(db.MillisOf(batches[i].CreatedAt)) }).
		Number("due_at", func(i int) int64 { return int64(db.MillisOf(batches[i].DueAt)) }).
		Flag("fixed", func(i int) bool { return batches[i].Fixed }).
		Flag("bisected", func(i int) bool { return batches[i].Bisected }).
		Flag("failed_alone", func(i int) bool { return batches[i].FailedAlone }).
		Number("attempts", func(i int) int64 { return int64(batches[i].Attempts) }).
		Number("oldest_visit", func(i int) int64 { return oldestVisitOf(batches[i].Events) }).
		Number("size", func(i int) int64 { return int64(len(batches[i].Events)) }).
		Text("event_ids", func(i int) string { return webhook.FormatEventIDs(batches[i].Events) }))
}

// eventIDs reads a column event_ids.
type eventIDs []webhook.EventID

func (ids *eventIDs) Scan(stored any) (err error) {
	*ids, err = webhook.ParseEventIDs(fmt.Sprintf("%s", stored))
	return err
}

func oldestVisitOf(events []webhook.EventID) (oldest int64) {
	for _, id := range events {
		if id.IsVisit && (oldest == 0 || id.Row < oldest) {
			oldest = id.Row
		}
	}
	return oldest
}

// reschedule works out when the endpoints next have work: at once with a full batch, else when a batch falls due.
func reschedule(t *db.Tx, endpoints []int64) error {
	const own = "FROM queued_batches WHERE endpoint_id = endpoints.id AND fixed = "
	return t.Exec(`
		UPDATE endpoints SET due_at = CASE
			WHEN batch_size > 1 AND batch_size <= (SELECT SUM(size) FROM (SELECT size `+own+`FALSE LIMIT ?) AS waiting) THEN 0
			ELSE (SELECT MIN(due_at) FROM (SELECT MIN(due_at) AS due_at `+own+`FALSE UNION ALL SELECT MIN(due_at) `+own+`TRUE) AS soonest)
		END WHERE ?`, webhook.MaxBatchSize, t.Conn.In("id", endpoints)).Error
}

// DueBatches implements webhook.Queue.
func (s *Store) DueBatches(ctx context.Context, id webhook.EndpointID, events int) ([]webhook.QueuedBatch, error) {
	// Batches that still linger are read too, since they may fill a batch.
	fresh, err := s.readBatches(ctx, id, false, math.MaxInt64, events)
	if err != nil {
		return nil, err
	}
	fixed, err := s.readBatches(ctx, id, true, db.NowMillis(), events)
	return append(fresh, fixed...), err
}

func (s *Store) readBatches(ctx context.Context, id webhook.EndpointID, fixed bool, dueBy db.Millis, events int) ([]webhook.QueuedBatch, error) {
	// A batch's worth of rows fills a batch even if each holds one event.
	rows, err := s.Read(ctx).Raw(`
		SELECT id, created_at, due_at, bisected, failed_alone, attempts, event_ids FROM queued_batches
		WHERE endpoint_id = ? AND fixed = ? AND due_at <= ? ORDER BY due_at, id LIMIT ?`, id, fixed, dueBy, webhook.MaxBatchSize).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var batches []webhook.QueuedBatch
	for events > 0 && rows.Next() {
		batch := webhook.QueuedBatch{Fixed: fixed}
		var createdAt, dueAt db.Millis
		err := rows.Scan(&batch.ID, &createdAt, &dueAt, &batch.Bisected, &batch.FailedAlone, &batch.Attempts, (*eventIDs)(&batch.Events))
		if err != nil {
			return nil, err
		}
		batch.CreatedAt, batch.DueAt = createdAt.Time(), dueAt.Time()
		batches, events = append(batches, batch), events-len(batch.Events)
	}
	return batches, s.Translate(rows.Err())
}

// WebhookBacklog counts the events that all endpoints have yet to get.
func (s *Store) WebhookBacklog(ctx context.Context) (events int64, err error) {
	err = s.Read(ctx).Raw("SELECT COALESCE(SUM(size), 0) FROM queued_batches").Scan(&events).Error
	return events, err
}
