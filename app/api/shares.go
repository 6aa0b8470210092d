package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/analytics/share"
	"signpost/domain/base/ident"
)

// MountShares adds the operations on shared reports.
func (a *API) MountShares(shares *share.Service) {
	ops := shareOperations{shares: shares}
	register(a, operation{
		id: "share-report", method: http.MethodPost, path: "/shares", tag: "Visits", summary: "Share report", status: http.StatusCreated,
		description: "Gives a read-only page of stats that needs no account. With no link, tag, campaign or filters, it covers the whole workspace.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The share that the subject already has, changed as far as the request says.", asJSON[share.Share](a))
		},
	}, ops.create)
	register(a, operation{
		id: "list-shares", method: http.MethodGet, path: "/shares", tag: "Visits", summary: "List shares", description: "Oldest first.",
	}, ops.list)
	register(a, operation{
		id: "revoke-share", method: http.MethodDelete, path: "/shares/{id}", tag: "Visits", summary: "Revoke share",
	}, ops.revoke)
}

type shareOperations struct {
	shares *share.Service
}

type shared struct {
	Status int
	Body   share.Share
}

func (o shareOperations) create(call caller, input *body[share.Request]) (*shared, error) {
	made, isNew, err := o.shares.Create(call, call.Actor, input.Body)
	if !isNew {
		return &shared{Status: http.StatusOK, Body: made}, err
	}
	return &shared{Status: http.StatusCreated, Body: made}, err
}

func (o shareOperations) list(call caller, input *struct{ Paging }) (*body[page[share.Share]], error) {
	after, err := cursor[share.ID](input.After)
	if err != nil {
		return nil, err
	}
	shares, err := o.shares.List(call, call.Actor, after, input.Limit)
	return answer(pageOf(shares, func(s *share.Share) share.ID { return s.ID }), err)
}

func (o shareOperations) revoke(call caller, input *byID) (*nothing, error) {
	return nil, o.shares.Revoke(call, call.Actor, ident.Parse[share.ID](input.ID))
}
