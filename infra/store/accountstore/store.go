// Package accountstore keeps accounts, workspaces, members and credentials.
package accountstore

import "signpost/infra/store/db"

// Store is safe for concurrent use.
type Store struct {
	*db.DB
}

// New returns the store on an open database.
func New(database *db.DB) *Store {
	return &Store{DB: database}
}
