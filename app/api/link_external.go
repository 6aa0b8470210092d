package api

import (
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/fault"
	"signpost/domain/link"
)

func (o linkOperations) mountExternal() {
	const path = "/external-links/{externalId}"
	register(o.API, operation{
		id: "upsert-link", method: http.MethodPut, path: path, tag: "Links", summary: "Upsert link",
		description: "Makes the link with this external id what the body says, and clears what the body leaves out. " +
			"key, keyScheme, keyPrefix and domain count only for a new link, so its short URL never changes.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusCreated, "The new link, or one that has come back from the trash.", asJSON[link.Link](o.API))
		},
	}, o.upsert)
	register(o.API, operation{
		id: "get-external-link", method: http.MethodGet, path: path, tag: "Links", summary: "Get link by external id",
	}, o.getExternal)
}

// ExternalPath is the part of an input that names a link by its external id.
type ExternalPath struct {
	ExternalID string `path:"externalId" doc:"Percent-encoded, with %2F for a slash."`
}

func (p ExternalPath) decoded() (string, error) {
	externalID, err := url.PathUnescape(p.ExternalID)
	if err != nil {
		return "", fault.Field("externalId", "is not percent-encoded; write %% as %%25")
	}
	return externalID, nil
}

type upserted struct {
	Status int
	Body   link.Link
}

func (o linkOperations) upsert(call caller, input *struct {
	ExternalPath
	Body link.Request
},
) (*upserted, error) {
	externalID, err := input.decoded()
	if err != nil {
		return nil, err
	}
	if input.Body.ExternalID != "" && input.Body.ExternalID != externalID {
		return nil, fault.Field("externalId", "is not the one in the path")
	}
	input.Body.ExternalID = externalID
	made, isNew, err := o.links.Upsert(call, call.Actor, input.Body)
	if isNew {
		return &upserted{Status: http.StatusCreated, Body: made}, err
	}
	return &upserted{Status: http.StatusOK, Body: made}, err
}

func (o linkOperations) getExternal(call caller, input *ExternalPath) (*body[link.Link], error) {
	externalID, err := input.decoded()
	if err != nil {
		return nil, err
	}
	return answer(o.links.GetExternal(call, call.Actor, externalID))
}
