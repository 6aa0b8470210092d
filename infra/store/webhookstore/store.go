// Package webhookstore keeps endpoints, their queue and their log.
package webhookstore

import (
	"signpost/infra/store/conversionstore"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
)

// Store is safe for concurrent use.
type Store struct {
	*db.DB
	visits      *visitstore.Store
	conversions *conversionstore.Store
}

// New returns the store on an open database.
func New(database *db.DB, visits *visitstore.Store, conversions *conversionstore.Store) *Store {
	return &Store{DB: database, visits: visits, conversions: conversions}
}
