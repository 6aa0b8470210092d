// Package conversionstore keeps conversions, and the clicks that can still be credited.
package conversionstore

import (
	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/dimension"
	"signpost/infra/store/db"
)

// QueueEvent queues link.converted in the transaction that stores the conversion.
type QueueEvent func(t *db.Tx, workspace account.WorkspaceID, c *conversion.Conversion, clickPending bool) error

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	dimension.Links
	queueEvent QueueEvent
}

// New returns the store on an open database.
func New(database *db.DB, links dimension.Links, queueEvent QueueEvent) *Store {
	return &Store{DB: database, Links: links, queueEvent: queueEvent}
}
