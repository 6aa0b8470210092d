// Package split judges a link's split as an A/B test.
package split

import (
	"cmp"
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/money"
	"signpost/domain/link"
)

// Result is what came of one variant's clicks.
type Result struct {
	Counts
	Revenue money.Sums
}

// Store counts conversions by person.
type Store interface {
	// SplitResults covers a link's clicks from a time on that could convert: those with a click id that are not suspect.
	SplitResults(ctx context.Context, id link.ID, since time.Time) (map[string]Result, error)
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
	since, err := s.startOf(ctx, actor, id, variants)
	if err != nil {
		return Report{}, err
	}
	if err := s.count(ctx, actor, id, since, variants); err != nil {
		return Report{}, err
	}
	report := newReport(variants)
	if report.Since = since; len(tested.Split) == 0 {
		report.Ended, report.Verdict = true, "The test has ended. Everyone now goes to "+tested.URL
	}
	return report, nil
}

// count falls back on plain visitors for a link that has never tracked conversions.
func (s *Service) count(ctx context.Context, actor account.Actor, id link.ID, since time.Time, variants []Variant) error {
	results, err := s.store.SplitResults(ctx, id, since)
	if err != nil {
		return err
	}
	if len(results) == 0 {
		query := stats.Query{Filters: dimension.OnlyLink(id), From: cmp.Or(since, time.Unix(0, 0)), By: dimension.Variant}
		lines, err := s.reports.Breakdown(ctx, actor, query)
		if err != nil {
			return err
		}
		for _, line := range lines {
			results[line.Value] = Result{Counts: Counts{Visitors: line.Visitors + line.Opens}}
		}
	}
	for i := range variants {
		variants[i].Counts, variants[i].Revenue = results[variants[i].Name].Counts, results[variants[i].Name].Revenue
	}
	return nil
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
