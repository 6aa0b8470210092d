package api

import (
	"net/http"

	"signpost/domain/link"
)

type newLink struct {
	link.Request
	Email string `json:"email,omitempty" doc:"For a call with no token, where sign-up is open: the address that confirms the link."`
}

type mailSent struct {
	Message string `json:"message"`
}

// created holds a link.Link or a mailSent.
type created = located[any]

func (a *API) mountLinks() {
	register(a, operation{
		id: "create-link", route: "POST /links", tag: "Links", summary: "Create link", status: http.StatusCreated, anonymous: true,
		description: "The same request gives the same link, unless it sets reuse to false, a password, a cap or an expiry.",
		responses: responses{
			"201": {Description: "The new link.", Content: asJSON[link.Link](a)},
			"200": {Description: "The link that the same request made before.", Content: asJSON[link.Link](a)},
			// With this body described, a generated client would have to tell it from a link after every create.
			"202": {Description: "Only with email and no token: a mail to confirm the link is on its way."},
		},
	}, func(call caller, input *body[newLink]) (*created, error) {
		if call.UserID == 0 {
			return a.createByMail(call, input.Body)
		}
		made, isNew, err := a.Links.Create(call, call.Actor, input.Body.Request)
		if !isNew {
			return &created{Status: http.StatusOK, Body: made}, err
		}
		return &created{Status: http.StatusCreated, Location: prefix + "/links/" + made.ID.String(), Body: made}, err
	})
	register(a, operation{id: "get-link", route: "GET /links/{id}", tag: "Links", summary: "Get link"}, withID(a.Links.Get))
	register(a, operation{
		id: "edit-link", route: "PATCH /links/{id}", tag: "Links", summary: "Edit link",
		description: "A JSON merge patch: fields that are left out stay, null clears one, an object is merged, and a list is replaced whole.",
	}, func(call caller, input *patchInput[link.ID, linkPatch]) (*body[link.Link], error) {
		edit, err := editOf(input.RawBody)
		if err != nil {
			return nil, err
		}
		return answer(a.Links.Update(call, call.Actor, input.id(), edit))
	})
	register(a, operation{
		id: "check-link", route: "POST /links/{id}/check", tag: "Links", summary: "Check link",
		description: "Requests the link's web destinations now, unless it has a password or a cap, and answers with its new health. " +
			"Answers 409 where the server fetches no previews.",
	}, withID(a.Health.Check))
	register(a, operation{
		id: "test-link", route: "POST /tester", tag: "Links", summary: "Test link",
		description: "Says what the link does on each device, and why. It counts no visit and spends no cap.",
	}, withBody(a.Tester.Test))
}

func (a *API) createByMail(call caller, request newLink) (*created, error) {
	if request.Email == "" || !a.Accounts.Policy.OpenSignup {
		return nil, errNoToken
	}
	err := a.Accounts.MailConfirmation(call, request.Email, a.server.Client(call.request), func() ([]byte, error) {
		return a.Links.EncodePending(call, request.Request)
	})
	return &created{Status: http.StatusAccepted, Body: mailSent{Message: "Open the URL in the mail to confirm the link."}}, err
}
