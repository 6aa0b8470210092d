package stats

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/visit"
)

// TickerStore reads the end of the raw visits.
type TickerStore interface {
	// LatestVisits returns a subject's last visits, newest first. It looks back only so far, to stay cheap enough to poll.
	LatestVisits(ctx context.Context, of Subject, limit int) ([]visit.Visit, error)
}

// Ticker shows the visits behind a report as they arrive.
type Ticker struct {
	reports *Service
	store   TickerStore
}

// NewTicker returns a ticker for the subjects that reports knows.
func NewTicker(reports *Service, store TickerStore) *Ticker {
	return &Ticker{reports: reports, store: store}
}

// Latest returns the last visits of the query's links, newest first and bots included, whatever its range.
func (t *Ticker) Latest(ctx context.Context, actor account.Actor, query Query) ([]visit.Visit, error) {
	of, err := t.reports.subject(ctx, actor, &query)
	if err != nil {
		return nil, err
	}
	visits, err := t.store.LatestVisits(ctx, of, query.Limit)
	visit.Present(visits, t.reports.domains)
	return visits, err
}
