package api

import (
	"net/http"

	"signpost/domain/analytics/share"
)

func (a *API) mountShares() {
	const tag = "Visits"
	register(a, operation{
		id: "share-report", route: "POST /shares", tag: tag, summary: "Share report", status: http.StatusCreated,
		description: "Gives a read-only page of stats that needs no account. With no link, tag, campaign or filters, it covers the whole workspace.",
		responses: responses{
			"200": {Description: "The share that the subject already has, changed as far as the request says.", Content: asJSON[share.Share](a)},
		},
	}, func(call caller, input *body[share.Request]) (*saved[share.Share], error) {
		return answerSaved(a.Shares.Create(call, call.Actor, input.Body))
	})
	register(a, operation{id: "list-shares", route: "GET /shares", tag: tag, summary: "List shares", description: "Oldest first."},
		paged(a.Shares.List, func(s share.Share) string { return s.ID.String() }))
	register(a, operation{id: "revoke-share", route: "DELETE /shares/{id}", tag: tag, summary: "Revoke share"}, deleteByID(a.Shares.Revoke))
}
