package stats

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Store answers queries that the Service has checked.
type Store interface {
	OwnsLink(ctx context.Context, workspace account.WorkspaceID, id link.ID) error
	// Totals returns counts by quarter of an hour, in any order. A quarter may come several times, to be added up.
	Totals(ctx context.Context, query *Query) ([]Point, error)
	// Breakdown returns the lines with most clicks.
	Breakdown(ctx context.Context, query *Query) ([]Line, error)
	// LatestVisits ignores the range, and looks back only so far, to stay cheap enough to poll. The newest comes first.
	LatestVisits(ctx context.Context, query *Query) ([]visit.Visit, error)
	// AppEvents counts opens and installs by platform.
	AppEvents(ctx context.Context, query *Query) ([]PlatformEvents, error)
}

// Service holds the use cases of stats.
type Service struct {
	store   Store
	domains *domains.Directory
	readers chan struct{}
}

// NewService returns the stats use cases.
func NewService(store Store, directory *domains.Directory) *Service {
	return &Service{store: store, domains: directory, readers: make(chan struct{}, concurrentReads)}
}

// Report returns totals, a series and, if they are asked for, a breakdown and the period before.
func (s *Service) Report(ctx context.Context, actor account.Actor, query Query) (Report, error) {
	if err := s.check(ctx, actor, &query); err != nil {
		return Report{}, err
	}
	report, err := s.totals(ctx, query)
	if err == nil && query.By != "" {
		report.Breakdown, err = s.breakdown(ctx, query)
	}
	if err == nil && query.Compare {
		var previous Report
		previous, err = s.totals(ctx, query.previous(time.Now()))
		report.Previous, report.PreviousSeries = &previous.Counts, previous.Series
	}
	return report, err
}

// Breakdown returns a report's breakdown alone, for a caller that wants several.
func (s *Service) Breakdown(ctx context.Context, actor account.Actor, query Query) ([]Line, error) {
	query.By = cmp.Or(query.By, ByLink)
	if err := s.check(ctx, actor, &query); err != nil {
		return nil, err
	}
	return s.breakdown(ctx, query)
}

// Latest returns the last visits of the query's links, newest first and bots included, whatever its range.
func (s *Service) Latest(ctx context.Context, actor account.Actor, query Query) ([]visit.Visit, error) {
	if err := s.check(ctx, actor, &query); err != nil {
		return nil, err
	}
	visits, err := s.store.LatestVisits(ctx, &query)
	visit.Present(visits, s.domains)
	return visits, err
}

func (s *Service) check(ctx context.Context, actor account.Actor, query *Query) error {
	if err := actor.May(account.Read); err != nil {
		return err
	}
	if err := query.clean(time.Now()); err != nil {
		return err
	}
	query.WorkspaceID, query.DomainIDs = actor.WorkspaceID, nil
	for _, host := range query.Domains {
		domain, err := s.domains.For(actor.WorkspaceID, host)
		if err != nil {
			return err
		}
		query.DomainIDs = append(query.DomainIDs, domain.ID)
	}
	for _, id := range query.LinkIDs {
		if err := s.store.OwnsLink(ctx, actor.WorkspaceID, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) totals(ctx context.Context, query Query) (report Report, err error) {
	report = Report{From: query.From, To: query.To, Breakdown: []Line{}}
	if report.Series, err = query.emptySeries(); err != nil {
		return Report{}, err
	}
	err = s.limited(ctx, func(ctx context.Context) error {
		quarters, err := s.store.Totals(ctx, &query)
		for _, quarter := range quarters {
			next := sort.Search(len(report.Series), func(i int) bool { return report.Series[i].Start.After(quarter.Start) })
			report.Series[next-1].Add(quarter.Counts)
			report.Add(quarter.Counts)
		}
		return err
	})
	return report, err
}

func (s *Service) breakdown(ctx context.Context, query Query) (lines []Line, err error) {
	if query.By == ByQR {
		lines, err = s.byQR(ctx, query)
	} else {
		err = s.limited(ctx, func(ctx context.Context) (err error) {
			lines, err = s.store.Breakdown(ctx, &query)
			return err
		})
	}
	for i := range lines {
		switch line := &lines[i]; query.By {
		case ByDomain:
			line.Value = s.domains.ByID(line.DomainID).Host
		case ByLink:
			line.ShortURL = s.domains.ByID(line.DomainID).ShortURL(line.Value)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Value, b.Value)) })
	return append([]Line{}, lines...), err
}

func (s *Service) byQR(ctx context.Context, query Query) ([]Line, error) {
	query.Interval = Month
	total, err := s.totals(ctx, query)
	lines := []Line{{Value: "qr", Clicks: total.Scans}, {Value: "link", Clicks: total.Clicks - total.Scans}}
	return slices.DeleteFunc(lines, func(line Line) bool { return line.Clicks == 0 }), err
}
