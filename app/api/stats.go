package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/analytics/stats"
)

type statsInput struct {
	LinkIDs   []string `query:"linkId,explode"`
	Tags      []string `query:"tag,explode"`
	Domains   []string `query:"domain,explode"`
	Campaigns []string `query:"campaign,explode" doc:"A link's utm.campaign."`
	TimeRange
	Compare  string         `query:"compare" enum:"previous" doc:"Adds the totals of as many hours, days or months before."`
	Interval stats.Interval `query:"interval" default:"day" enum:"hour,day,week,month"`
	By       dimension      `query:"by"`
	Limit    int            `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most lines of the breakdown."`
}

// dimension is a stats.Dimension whose enum follows from the definitions.
type dimension string

// Schema implements huma.SchemaProvider.
func (dimension) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, name := range stats.Dimensions() {
		schema.Enum = append(schema.Enum, string(name))
	}
	return schema
}

// MountStats adds the operation for reports.
func (a *API) MountStats(reports *stats.Service) {
	register(a, operation{
		id: "get-stats", method: http.MethodGet, path: "/stats", tag: "Visits", summary: "Get stats",
		description: "For the workspace, or the links that linkId, tag, domain and campaign pick. " +
			"A filter that is repeated means any of its values. With no range, the last 30 days.",
	}, func(call caller, input *statsInput) (*body[stats.Report], error) {
		from, to, zone, err := input.parse()
		if err != nil {
			return nil, err
		}
		return answer(reports.Report(call, call.Actor, stats.Query{
			Filters: stats.Filters{LinkIDs: linkIDs(input.LinkIDs), Tags: input.Tags, Domains: input.Domains, Campaigns: input.Campaigns},
			From:    from, To: to, Zone: zone, Interval: input.Interval, By: stats.Dimension(input.By), Limit: input.Limit,
			Compare: input.Compare != "",
		}))
	})
}
