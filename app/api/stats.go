package api

import (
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

func (a *API) mountStats() {
	register(a, operation{
		id: "get-stats", route: "GET /stats", tag: "Visits", summary: "Get stats", filters: true,
		description: "A filter that is repeated means any of its values, and different filters must all hold. " +
			"With no range, the last 30 days.",
	}, func(call caller, input *statsInput) (*body[stats.Report], error) {
		query, err := input.query(a, call)
		if err != nil {
			return nil, err
		}
		query.Interval, query.Compare = input.Interval, input.Compare != ""
		query.By, query.Sort, query.Limit = dimension.Name(input.By), input.Sort, input.Limit
		return answer(a.Stats.Report(call, call.Actor, query))
	})
}
