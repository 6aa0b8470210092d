package stats

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Subject picks the links to count: those of the workspace that meet every field that is set, as they are now.
type Subject struct {
	WorkspaceID account.WorkspaceID
	LinkID      link.ID
	Tag         string
	DomainID    domains.ID
	Campaign    string
}

// IsWorkspace reports whether the subject is all of a workspace's links.
func (s Subject) IsWorkspace() bool {
	return s == Subject{WorkspaceID: s.WorkspaceID}
}

// LinkShare is a line of a breakdown by something that belongs to links. Only the fields for its dimension are set.
type LinkShare struct {
	LinkID   link.ID
	DomainID domains.ID
	Value    string
	Clicks   int64
}

// Store reads roll-ups.
type Store interface {
	OwnsLink(ctx context.Context, workspace account.WorkspaceID, id link.ID) error
	// Counts calls each for every roll-up of the stretch, in any order.
	Counts(ctx context.Context, of Subject, stretch Stretch, each func(start time.Time, counts Counts)) error
	// ClicksByValue returns the largest shares by something that belongs to visits.
	ClicksByValue(ctx context.Context, of Subject, stretches []Stretch, by Dimension, limit int) ([]Share, error)
	// ClicksByLinks returns the largest shares by link, tag, domain or campaign.
	ClicksByLinks(ctx context.Context, of Subject, stretches []Stretch, by Dimension, limit int) ([]LinkShare, error)
}

// Service holds the use cases of stats.
type Service struct {
	store   Store
	domains *domains.Directory
	turns   chan struct{}
}

// NewService returns the stats use cases.
func NewService(store Store, directory *domains.Directory) *Service {
	return &Service{store: store, domains: directory, turns: make(chan struct{}, concurrentReads)}
}

// Report returns totals, a series and, if one is asked for, a breakdown.
func (s *Service) Report(ctx context.Context, actor account.Actor, query Query) (Report, error) {
	of, err := s.subject(ctx, actor, &query)
	if err != nil {
		return Report{}, err
	}
	report := Report{From: query.From, To: query.To, Breakdown: []Share{}}
	if report.Series, err = query.emptySeries(); err != nil {
		return Report{}, err
	}
	err = s.inTurn(ctx, func(ctx context.Context) error {
		return s.store.Counts(ctx, of, Stretch{Quarter, query.From, query.To}, func(start time.Time, counts Counts) {
			next := sort.Search(len(report.Series), func(i int) bool { return report.Series[i].Start.After(start) })
			report.Series[next-1].Add(counts)
			report.Add(counts)
		})
	})
	if err == nil && query.By != "" {
		report.Breakdown, err = s.breakdown(ctx, of, query)
	}
	return report, err
}

// Breakdown returns a report's breakdown alone, for a caller that wants several.
func (s *Service) Breakdown(ctx context.Context, actor account.Actor, query Query) ([]Share, error) {
	query.By = cmp.Or(query.By, ByLink)
	of, err := s.subject(ctx, actor, &query)
	if err != nil {
		return nil, err
	}
	return s.breakdown(ctx, of, query)
}

func (s *Service) subject(ctx context.Context, actor account.Actor, query *Query) (Subject, error) {
	if err := cmp.Or(actor.May(account.Read), query.settle(time.Now())); err != nil {
		return Subject{}, err
	}
	of := Subject{WorkspaceID: actor.WorkspaceID, LinkID: query.LinkID, Tag: query.Tag, Campaign: query.Campaign}
	if query.Domain != "" {
		domain, err := s.domains.For(actor.WorkspaceID, query.Domain)
		if err != nil {
			return Subject{}, err
		}
		of.DomainID = domain.ID
	}
	if of.LinkID != 0 {
		return of, s.store.OwnsLink(ctx, actor.WorkspaceID, of.LinkID)
	}
	return of, nil
}

func (s *Service) breakdown(ctx context.Context, of Subject, query Query) (shares []Share, err error) {
	stretches := cover(query.From, query.To, time.Now())
	err = s.inTurn(ctx, func(ctx context.Context) (err error) {
		switch query.By {
		case ByQR:
			shares, err = s.byQR(ctx, of, stretches)
		case ByLink, ByTag, ByDomain, ByCampaign:
			shares, err = s.byLinks(ctx, of, stretches, query)
		default:
			shares, err = s.store.ClicksByValue(ctx, of, stretches, query.By, query.Limit)
		}
		return err
	})
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Value, b.Value)) })
	return shares, err
}

func (s *Service) byQR(ctx context.Context, of Subject, stretches []Stretch) ([]Share, error) {
	var total Counts
	for _, stretch := range stretches {
		if err := s.store.Counts(ctx, of, stretch, func(_ time.Time, counts Counts) { total.Add(counts) }); err != nil {
			return nil, err
		}
	}
	shares := []Share{{Value: "qr", Clicks: total.Scans}, {Value: "link", Clicks: total.Clicks - total.Scans}}
	return slices.DeleteFunc(shares, func(share Share) bool { return share.Clicks == 0 }), nil
}

func (s *Service) byLinks(ctx context.Context, of Subject, stretches []Stretch, query Query) ([]Share, error) {
	found, err := s.store.ClicksByLinks(ctx, of, stretches, query.By, query.Limit)
	shares := make([]Share, len(found))
	for i, line := range found {
		shares[i] = Share{Value: line.Value, Clicks: line.Clicks, LinkID: line.LinkID}
		if query.By == ByDomain {
			shares[i].Value = s.domains.ByID(line.DomainID).Host
		}
		if query.By == ByLink {
			shares[i].ShortURL = s.domains.ByID(line.DomainID).ShortURL(line.Value)
		}
	}
	return shares, err
}
