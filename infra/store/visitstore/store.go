// Package visitstore keeps visits and their roll-ups, and answers reports.
package visitstore

import (
	"sync/atomic"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// QueueEvents queues the webhook events of visits, whose ids count up from first, in the transaction that stores them.
type QueueEvents func(t *db.Tx, first visit.ID, records []visit.Record) error

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	RollUpFrom  Thresholds
	queueEvents QueueEvents
	// logEmptiedOn is the last day on which the copies of destroyed salts were removed.
	logEmptiedOn atomic.Int64
}

// New returns the store on an open database.
func New(database *db.DB, queueEvents QueueEvents) *Store {
	return &Store{DB: database, RollUpFrom: Thresholds{Visits: 1000, LinkClicks: 1000}, queueEvents: queueEvents}
}
