package webhookstore

import (
	"context"

	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

// trimEvery lets a log overshoot a little, so that most writes delete nothing.
const trimEvery = 50

type attemptRow struct {
	ID         webhook.AttemptID
	At         db.Millis
	OK         bool
	Try        int
	Status     int
	DurationMS int64
	NextTryAt  db.Millis
	WebhookID  string
	Error      string
	Response   string
	EventIDs   eventIDs `gorm:"type:text"`
}

func (attemptRow) TableName() string { return "attempts" }

func (r *attemptRow) attempt() webhook.Attempt {
	return webhook.Attempt{
		ID: r.ID, At: r.At.Time(), OK: r.OK, Try: r.Try, Status: r.Status, DurationMS: r.DurationMS, NextTryAt: r.NextTryAt.Time(),
		WebhookID: r.WebhookID, Error: r.Error, Response: r.Response, Events: r.EventIDs, EventCount: max(len(r.EventIDs), 1),
	}
}

// Attempts implements webhook.Store.
func (s *Store) Attempts(ctx context.Context, id webhook.EndpointID, filter webhook.AttemptFilter) ([]webhook.Attempt, error) {
	query := s.Read(ctx).Where("endpoint_id = ?", id)
	if filter.OK != nil {
		query = query.Where("ok = ?", *filter.OK)
	}
	var rows []attemptRow
	err := db.NewestFirst(query, "id", filter.After, filter.Limit).Find(&rows).Error
	attempts := make([]webhook.Attempt, len(rows))
	for i := range rows {
		attempts[i] = rows[i].attempt()
	}
	return attempts, err
}

// Attempt implements webhook.Store.
func (s *Store) Attempt(ctx context.Context, id webhook.EndpointID, attempt webhook.AttemptID) (webhook.Attempt, error) {
	var row attemptRow
	err := db.Found(s.Read(ctx).Where("endpoint_id = ? AND id = ?", id, attempt).Take(&row), "attempt")
	return row.attempt(), err
}

// LogAttempt implements webhook.Store.
func (s *Store) LogAttempt(ctx context.Context, id webhook.EndpointID, attempt *webhook.Attempt) error {
	log := endpointLog{id, []webhook.Attempt{*attempt}}
	err := s.writeQueue(ctx, func(t *db.Tx) error { return logAttempts(t, []endpointLog{log}) })
	attempt.ID = log.attempts[0].ID
	return err
}

type endpointLog struct {
	endpoint webhook.EndpointID
	attempts []webhook.Attempt
}

// logAttempts gives the attempts their ids, and stores them.
func logAttempts(t *db.Tx, logs []endpointLog) error {
	var endpoints, overgrown []webhook.EndpointID
	var attempts []*webhook.Attempt
	for _, log := range logs {
		count := webhook.AttemptID(len(log.attempts))
		if count == 0 {
			continue
		}
		var logged int64
		if err := db.Found(t.Raw("UPDATE endpoints SET logged = logged + ? WHERE id = ? RETURNING logged", count, log.endpoint).Scan(&logged), "endpoint"); err != nil {
			return err
		}
		last := webhook.AttemptID(logged)
		for i := range log.attempts {
			log.attempts[i].ID = last - count + 1 + webhook.AttemptID(i)
			endpoints, attempts = append(endpoints, log.endpoint), append(attempts, &log.attempts[i])
		}
		if last > webhook.LogSize && last%trimEvery < count {
			overgrown = append(overgrown, log.endpoint)
		}
	}
	return db.InOrder(func() error { return insertAttempts(t, endpoints, attempts) }, func() error { return trimLogs(t, overgrown) })
}

func insertAttempts(t *db.Tx, endpoints []webhook.EndpointID, attempts []*webhook.Attempt) error {
	return t.InsertRows(db.Into("attempts", len(attempts)).
		Number("endpoint_id", func(i int) int64 { return int64(endpoints[i]) }).
		Number("id", func(i int) int64 { return int64(attempts[i].ID) }).
		Number("at", func(i int) int64 { return int64(db.MillisOf(attempts[i].At)) }).
		Flag("ok", func(i int) bool { return attempts[i].OK }).
		Number("try", func(i int) int64 { return int64(attempts[i].Try) }).
		Number("status", func(i int) int64 { return int64(attempts[i].Status) }).
		Number("duration_ms", func(i int) int64 { return attempts[i].DurationMS }).
		Number("next_try_at", func(i int) int64 { return int64(db.MillisOf(attempts[i].NextTryAt)) }).
		Text("webhook_id", func(i int) string { return attempts[i].WebhookID }).
		Text("error", func(i int) string { return attempts[i].Error }).
		Text("response", func(i int) string { return attempts[i].Response }).
		Text("event_ids", func(i int) string { return webhook.FormatEventIDs(attempts[i].Events) }))
}

// trimLogs counts successes and failures apart, so that a busy endpoint's rare failure stays in sight.
func trimLogs(t *db.Tx, endpoints []webhook.EndpointID) error {
	for _, id := range endpoints {
		for _, ok := range []bool{true, false} {
			err := t.Exec(`
				DELETE FROM attempts WHERE endpoint_id = ? AND ok = ?
				AND id <= (SELECT id FROM attempts WHERE endpoint_id = ? AND ok = ? ORDER BY id DESC LIMIT 1 OFFSET ?)`,
				id, ok, id, ok, webhook.LogSize).Error
			if err != nil {
				return err
			}
		}
	}
	return nil
}
