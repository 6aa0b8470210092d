// Package visitstore keeps visits and their roll-ups, and answers reports.
package visitstore

import (
	"sync"
	"sync/atomic"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// Hook runs in the transaction that stores visits, whose ids count up from first.
type Hook func(t *db.Tx, first visit.ID, records []visit.Record) error

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	RollUpFrom               Thresholds
	trackClicks, queueEvents Hook
	// committing guards texts.
	committing sync.Mutex
	texts      knownTexts
	// logEmptiedOn is the last day on which the copies of destroyed salts were removed.
	logEmptiedOn atomic.Int64
}

// New returns the store on an open database. trackClicks keeps clicks for conversions, and queueEvents tells webhooks.
func New(database *db.DB, trackClicks, queueEvents Hook) *Store {
	thresholds := Thresholds{Visits: 1000, LinkClicks: 1000, ByQuarter: 10_000, PerLineQuarter: 2, BusyDay: 250_000}
	return &Store{DB: database, RollUpFrom: thresholds, trackClicks: trackClicks, queueEvents: queueEvents}
}
