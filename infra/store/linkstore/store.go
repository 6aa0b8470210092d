// Package linkstore keeps links, with their keys, history, caps, imports and pictures.
package linkstore

import "signpost/infra/store/db"

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	// fetchPreviews queues a fetch for each new link that wants one.
	fetchPreviews bool
}

// New returns the store on an open database.
func New(database *db.DB, fetchPreviews bool) *Store {
	return &Store{DB: database, fetchPreviews: fetchPreviews}
}
