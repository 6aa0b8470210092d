package api

import (
	"net/http"

	"signpost/domain/ident"
	"signpost/domain/link"
	"signpost/domain/stats"
)

type statsInput struct {
	LinkID   string `query:"linkId"`
	Tag      string `query:"tag"`
	Domain   string `query:"domain"`
	Campaign string `query:"campaign" doc:"A link's utm.campaign."`
	TimeRange
	Interval stats.Interval  `query:"interval" default:"day" enum:"hour,day,week,month"`
	By       stats.Dimension `query:"by" enum:"link,platform,os,browser,inApp,referrer,country,language,destination,variant,qr,tag,domain,campaign"`
	Limit    int             `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most lines of the breakdown."`
}

// MountStats adds the operation that reads roll-ups.
func (a *API) MountStats(reports *stats.Service) {
	register(a, operation{
		method: http.MethodGet, path: "/stats", tag: "Visits", summary: "Get stats",
		description: "For the workspace, or the links that linkId, tag, domain and campaign pick. With no range, the last 30 days.",
	}, func(call caller, input *statsInput) (*body[stats.Report], error) {
		from, to, zone, err := input.parse()
		if err != nil {
			return nil, err
		}
		return answer(reports.Report(call, call.Actor, stats.Query{
			LinkID: ident.Parse[link.ID](input.LinkID), Tag: input.Tag, Domain: input.Domain, Campaign: input.Campaign,
			From: from, To: to, Zone: zone, Interval: input.Interval, By: input.By, Limit: input.Limit,
		}))
	})
}
