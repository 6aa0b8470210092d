// Package clickhouse copies visits and conversions to ClickHouse, and answers reports from there.
package clickhouse

import (
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"signpost/domain/analytics/dimension"
	"signpost/infra/store/visitstore"
)

// Store implements stats.Store. It is safe for concurrent use, also beside other replicas.
type Store struct {
	dimension.Links
	// BatchSize is the most new rows in one insert.
	BatchSize int

	client client
	main   *visitstore.Store
	// shipping only saves work: a row that is sent twice counts once.
	shipping      *semaphore.Weighted
	hasDimensions atomic.Bool
}

// New makes no request, so that a server starts while ClickHouse is away. The URL's path is a plain name of a database.
func New(address url.URL, main *visitstore.Store) *Store {
	database := strings.Trim(address.Path, "/")
	address.Path = "/"
	return &Store{Links: main, BatchSize: 25_000, client: client{address, database}, main: main, shipping: semaphore.NewWeighted(1)}
}
