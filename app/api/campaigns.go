package api

import (
	"net/http"

	"signpost/domain/link"
)

func (a *API) mountCampaigns(links *link.Service) {
	const tag = "Campaigns"
	register(a, operation{
		id: "launch-campaign", route: "POST /campaigns", tag: tag, summary: "Launch campaign", status: http.StatusCreated,
		description: "Makes a link for each channel. The same request gives the same links.",
	}, withBody(links.LaunchCampaign))
	register(a, operation{
		id: "list-utm-values", route: "GET /utm-values", tag: tag, summary: "List UTM values",
		description: "The values of the workspace's templates, campaigns and 500 newest links.",
	}, withNoInput(links.UTMValues))
}
