package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/domains"
)

// Store answers queries that the Service has checked.
type Store interface {
	dimension.Links
	// Totals fills in a series, which has a point for each interval of the query's range.
	Totals(ctx context.Context, query *Query, series []Point) (Totals, error)
	// Breakdown returns the top lines, in any order. A value that only bots had is no line.
	Breakdown(ctx context.Context, query *Query) ([]Line, error)
}

// Zones knows each workspace's time zone.
type Zones interface {
	Zone(workspace account.WorkspaceID) *time.Location
}

// Service holds the use cases of stats.
type Service struct {
	store   Store
	domains *domains.Directory
	Zones
	readers *semaphore.Weighted
}

// NewService returns the stats use cases.
func NewService(store Store, directory *domains.Directory, zones Zones) *Service {
	return &Service{store: store, domains: directory, Zones: zones, readers: semaphore.NewWeighted(concurrentReads)}
}

// Report returns totals, a series and, if they are asked for, a breakdown and the period before.
func (s *Service) Report(ctx context.Context, actor account.Actor, query Query) (report Report, err error) {
	if err := s.check(ctx, actor, &query); err != nil {
		return Report{}, err
	}
	report = Report{From: query.From, To: query.To, Breakdown: []Line{}}
	report.Totals, err = s.totals(ctx, query)
	if err == nil && query.By != "" {
		report.Breakdown, err = s.breakdown(ctx, query)
	}
	if err == nil && query.Compare {
		var previous Totals
		previous, err = s.totals(ctx, query.previous(time.Now()))
		report.Previous, report.PreviousSeries = &previous.Counts, previous.Series
		report.CompleteFrom = cmp.Or(report.CompleteFrom, previous.CompleteFrom)
	}
	return report, err
}

// Breakdown returns a report's breakdown alone, for a caller that wants several.
func (s *Service) Breakdown(ctx context.Context, actor account.Actor, query Query) ([]Line, error) {
	query.By = cmp.Or(query.By, dimension.Link)
	if err := s.check(ctx, actor, &query); err != nil {
		return nil, err
	}
	return s.breakdown(ctx, query)
}

// CheckFilters refuses those that a report would, before they are saved.
func (s *Service) CheckFilters(ctx context.Context, actor account.Actor, filters dimension.Filters) error {
	return s.check(ctx, actor, &Query{Filters: filters})
}

func (s *Service) check(ctx context.Context, actor account.Actor, query *Query) (err error) {
	if err := actor.May(account.Read); err != nil {
		return err
	}
	query.WorkspaceID, query.Zone = actor.WorkspaceID, cmp.Or(query.Zone, s.Zone(actor.WorkspaceID))
	if err := query.clean(time.Now()); err != nil {
		return err
	}
	query.Filters, err = query.Resolve(ctx, actor.WorkspaceID, s.store, s.domains)
	return err
}

func (s *Service) totals(ctx context.Context, query Query) (totals Totals, err error) {
	series, err := query.emptySeries()
	if err != nil {
		return Totals{}, err
	}
	err = s.withReader(ctx, func(ctx context.Context) (err error) {
		totals, err = s.store.Totals(ctx, &query, series)
		return err
	})
	return totals, err
}

func (s *Service) breakdown(ctx context.Context, query Query) (lines []Line, err error) {
	err = s.withReader(ctx, func(ctx context.Context) (err error) {
		lines, err = s.store.Breakdown(ctx, &query)
		return err
	})
	for i := range lines {
		switch line := &lines[i]; query.By {
		case dimension.Domain:
			line.Value = s.domains.ByID(line.DomainID).Host
		case dimension.Link:
			line.ShortURL = s.domains.ByID(line.DomainID).ShortURL(line.Value)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(query.Sort.Of(b.Counts), query.Sort.Of(a.Counts)), cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Value, b.Value))
	})
	return append([]Line{}, lines...), err
}
