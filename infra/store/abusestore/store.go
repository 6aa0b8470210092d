// Package abusestore keeps the blocklist, reports of abuse, and what the operator has disabled.
package abusestore

import "signpost/infra/store/db"

// Store is safe for concurrent use.
type Store struct {
	*db.DB
}

// New returns the store on an open database.
func New(database *db.DB) *Store {
	return &Store{DB: database}
}
