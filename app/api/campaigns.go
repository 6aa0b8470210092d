package api

import (
	"net/http"

	"signpost/domain/link"
)

func (o linkOperations) mountCampaigns() {
	const tag = "Campaigns"
	register(o.API, operation{
		id: "launch-campaign", method: http.MethodPost, path: "/campaigns", tag: tag, summary: "Launch campaign", status: http.StatusCreated,
		description: "Makes a link for each channel. The same request gives the same links.",
	}, func(call caller, input *body[link.CampaignRequest]) (*body[link.Campaign], error) {
		return answer(o.links.LaunchCampaign(call, call.Actor, input.Body))
	})
	register(o.API, operation{
		id: "list-utm-values", method: http.MethodGet, path: "/utm-values", tag: tag, summary: "List UTM values",
		description: "The values of the workspace's templates, campaigns and 500 newest links.",
	}, func(call caller, _ *nothing) (*body[link.UTMValues], error) {
		return answer(o.links.UTMValues(call, call.Actor))
	})
}
