package api

import "signpost/domain/link"

type splitEnd struct {
	ByID[link.ID]
	Body struct {
		Variant string `json:"variant" example:"A"`
	}
}

func (a *API) mountSplits() {
	register(a, operation{
		id: "get-split", route: "GET /links/{id}/split", tag: "Conversions", summary: "Get A/B test",
		description: "How each variant of the link's split converts. Answers 404 for a link that never had a split.",
	}, withID(a.Splits.Report))
	register(a, operation{
		id: "finish-split", route: "POST /links/{id}/split/finish", tag: "Conversions", summary: "End A/B test",
		description: "The variant's URL becomes the link's, and the split is removed. This is an edit, and can be undone.",
	}, func(call caller, input *splitEnd) (*body[link.Link], error) {
		return answer(a.Links.EndSplit(call, call.Actor, input.id(), input.Body.Variant))
	})
}
