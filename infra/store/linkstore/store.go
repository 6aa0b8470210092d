// Package linkstore keeps links, with their keys, history, caps, imports and pictures.
package linkstore

import (
	"sync/atomic"

	"signpost/infra/store/db"
)

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	// fetchPreviews queues a fetch for each new link that wants one.
	fetchPreviews bool
	// lastLinkSeen is the id of the newest link at the last call of IndexLinksUnlessBusy, so about a second ago.
	lastLinkSeen atomic.Int64
	// lastUnmarked is the newest link from before sole_key existed, which a read by id would not find.
	lastUnmarked atomic.Int64
	// interactiveUntil is in milliseconds since 1970.
	interactiveUntil atomic.Int64
}

// New returns the store on an open database.
func New(database *db.DB, fetchPreviews bool) *Store {
	return &Store{DB: database, fetchPreviews: fetchPreviews}
}
