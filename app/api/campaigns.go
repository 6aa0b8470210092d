package api

import "net/http"

func (a *API) mountCampaigns() {
	const tag = "Campaigns"
	register(a, operation{
		id: "launch-campaign", route: "POST /campaigns", tag: tag, summary: "Launch campaign", status: http.StatusCreated,
		description: "Makes a link for each channel. The same request gives the same links.",
	}, withBody(a.Links.LaunchCampaign))
	register(a, operation{
		id: "list-utm-values", route: "GET /utm-values", tag: tag, summary: "List UTM values",
		description: "The values of the workspace's templates, campaigns and 500 newest links.",
	}, withNoInput(a.Links.UTMValues))
}
