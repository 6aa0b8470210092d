// Package split judges a link's split as an A/B test.
package split

import (
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// Store counts conversions by person.
type Store interface {
	// ConvertedVisitors returns, for each of a link's variants, how many of its visitors have a lead or a sale.
	ConvertedVisitors(ctx context.Context, id link.ID) (map[string]int64, error)
}

// Service holds the use cases of A/B tests.
type Service struct {
	store   Store
	links   *link.Service
	reports *stats.Service
}

// NewService returns the use cases of A/B tests.
func NewService(store Store, links *link.Service, reports *stats.Service) *Service {
	return &Service{store: store, links: links, reports: reports}
}

// Report compares the variants of a link's split, or those of the split that it had.
func (s *Service) Report(ctx context.Context, actor account.Actor, id link.ID) (Report, error) {
	tested, err := s.links.Get(ctx, actor, id)
	if err != nil {
		return Report{}, err
	}
	variants := variantsOf(&tested)
	if len(variants) == 0 {
		return Report{}, fault.New(fault.NotFound, "this link has no split")
	}
	if err := s.count(ctx, actor, id, variants); err != nil {
		return Report{}, err
	}
	report := newReport(variants)
	if len(tested.Split) == 0 {
		report.Ended, report.Verdict = true, "The test has ended. Everyone now goes to "+tested.URL
	}
	return report, nil
}

// count covers the link's whole life. An app that the link opened got a variant's URL too, so it counts as a visitor.
func (s *Service) count(ctx context.Context, actor account.Actor, id link.ID, variants []Variant) error {
	lines, err := s.reports.Breakdown(ctx, actor, stats.Query{Filters: dimension.OnlyLink(id), From: time.Unix(0, 0), By: dimension.Variant})
	if err != nil {
		return err
	}
	converted, err := s.store.ConvertedVisitors(ctx, id)
	for i := range variants {
		v := &variants[i]
		if at := slices.IndexFunc(lines, func(line stats.Line) bool { return line.Value == v.Name }); at >= 0 {
			v.Counts = Counts{Visitors: lines[at].Visitors + lines[at].Opens, Converted: converted[v.Name]}
			v.Revenue = lines[at].Revenue
		}
	}
	return err
}

func variantsOf(l *link.Link) (variants []Variant) {
	if len(l.Split) == 0 {
		for _, former := range l.Variants {
			variants = append(variants, Variant{Name: former.Variant, URL: former.URL})
		}
	}
	for i, present := range l.Split {
		variants = append(variants, Variant{Name: l.VariantName(i), URL: present.URL, Off: present.Weight == 0})
	}
	return variants
}
