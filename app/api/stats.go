package api

import (
	"cmp"
	"net/http"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
)

type statsInput struct {
	TimeRange
	Compare  string         `query:"compare" enum:"previous" doc:"Adds the totals of as many hours, days or months before."`
	Interval stats.Interval `query:"interval" default:"day" enum:"hour,day,week,month"`
	By       dimensionName  `query:"by"`
	Sort     stats.Figure   `query:"sort" default:"clicks" enum:"clicks,visitors,installs,leads,sales" doc:"The breakdown has the lines with most of these."`
	Limit    int            `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most lines of the breakdown."`
}

// MountStats adds the operation for reports.
func (a *API) MountStats(reports *stats.Service) {
	register(a, operation{
		id: "get-stats", method: http.MethodGet, path: "/stats", tag: "Visits", summary: "Get stats",
		description: "A filter that is repeated means any of its values, and different filters must all hold. " +
			"With no range, the last 30 days.",
		refine: takesFilters,
	}, func(call caller, input *statsInput) (*body[stats.Report], error) {
		from, to, zone, rangeErr := input.parse(call)
		filters, filtersErr := call.filters()
		if err := cmp.Or(rangeErr, filtersErr); err != nil {
			return nil, err
		}
		return answer(reports.Report(call, call.Actor, stats.Query{
			Filters: filters, From: from, To: to, Zone: zone, Interval: input.Interval,
			By: dimension.Name(input.By), Sort: input.Sort, Limit: input.Limit, Compare: input.Compare != "",
		}))
	})
}
