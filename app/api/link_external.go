package api

import (
	"net/url"

	"signpost/domain/base/fault"
	"signpost/domain/link"
)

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

type upsertInput struct {
	ExternalPath
	Body link.Request
}

func (a *API) mountExternal() {
	register(a, operation{
		id: "upsert-link", route: "PUT /external-links/{externalId}", tag: "Links", summary: "Upsert link",
		description: "Makes the link with this external id what the body says, and clears what the body leaves out. " +
			"key, keyScheme, keyPrefix and domain count only for a new link, so its short URL never changes.",
		responses: responses{"201": {Description: "The new link, or one that has come back from the trash.", Content: asJSON[link.Link](a)}},
	}, func(call caller, input *upsertInput) (*saved[link.Link], error) {
		externalID, err := input.decoded()
		if err != nil {
			return nil, err
		}
		if input.Body.ExternalID != "" && input.Body.ExternalID != externalID {
			return nil, fault.Field("externalId", "is not the one in the path")
		}
		input.Body.ExternalID = externalID
		return answerSaved(a.Links.Upsert(call, call.Actor, input.Body))
	})
	register(a, operation{
		id: "get-external-link", route: "GET /external-links/{externalId}", tag: "Links", summary: "Get link by external id",
	}, func(call caller, input *ExternalPath) (*body[link.Link], error) {
		externalID, err := input.decoded()
		if err != nil {
			return nil, err
		}
		return answer(a.Links.GetExternal(call, call.Actor, externalID))
	})
}
