package api

import (
	"net/http"

	"signpost/domain/analytics/split"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

type splitEnd struct {
	ID   string `path:"id"`
	Body struct {
		Variant string `json:"variant" example:"A"`
	}
}

// MountSplits adds the operations on A/B tests.
func (a *API) MountSplits(splits *split.Service, links *link.Service) {
	register(a, operation{
		id: "get-split", method: http.MethodGet, path: "/links/{id}/split", tag: "Conversions", summary: "Get A/B test",
		description: "How each variant of the link's split converts. Answers 404 for a link that never had a split.",
	}, func(call caller, input *byID) (*body[split.Report], error) {
		return answer(splits.Report(call, call.Actor, ident.Parse[link.ID](input.ID)))
	})
	register(a, operation{
		id: "finish-split", method: http.MethodPost, path: "/links/{id}/split/finish", tag: "Conversions", summary: "End A/B test",
		description: "The variant's URL becomes the link's, and the split is removed. This is an edit, and can be undone.",
	}, func(call caller, input *splitEnd) (*body[link.Link], error) {
		return answer(links.EndSplit(call, call.Actor, ident.Parse[link.ID](input.ID), input.Body.Variant))
	})
}
