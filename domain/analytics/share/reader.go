package share

import (
	"cmp"
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

// withheld are the breakdowns that would tell of more than the subject's visitors:
// a protected link's destination, or what else the workspace is working on.
var withheld = []dimension.Name{dimension.Destination, dimension.Tag, dimension.Campaign, dimension.Domain, dimension.Params, dimension.SharedBy, dimension.Source, dimension.Medium, dimension.Term, dimension.Content}

// Reader reads one share's stats. It keeps its actor to itself, so that nothing else can be read with it.
type Reader struct {
	Subject Subject
	View    View
	// ShortURL is set where the subject is a link, unless that is Private.
	ShortURL string
	Private  bool

	guest   account.Actor
	reports *stats.Service
	links   LinkStore
}

// Shows reports whether a breakdown is part of a shared report.
func (r *Reader) Shows(by dimension.Name) bool {
	return !slices.Contains(withheld, by)
}

// Report returns the subject's stats, whichever links the query names.
func (r *Reader) Report(ctx context.Context, query stats.Query) (stats.Report, error) {
	if err := r.confine(&query); err != nil {
		return stats.Report{}, err
	}
	report, err := r.reports.Report(ctx, r.guest, query)
	if err != nil {
		return stats.Report{}, err
	}
	return report, r.hidePrivateLinks(ctx, query.By, report.Breakdown)
}

// Breakdown is Report for a breakdown alone.
func (r *Reader) Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error) {
	if err := r.confine(&query); err != nil {
		return nil, err
	}
	query.By = cmp.Or(query.By, dimension.Link)
	breakdown, err := r.reports.Breakdown(ctx, r.guest, query)
	if err != nil {
		return nil, err
	}
	return breakdown, r.hidePrivateLinks(ctx, query.By, breakdown)
}

func (r *Reader) confine(query *stats.Query) error {
	if !r.Shows(query.By) {
		return fault.New(fault.Forbidden, "a shared report has no breakdown by %s", query.By)
	}
	query.Filters = r.Subject.Filters()
	return nil
}
