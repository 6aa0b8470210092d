package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

// MountLinks adds the operations on links.
func (a *API) MountLinks(links *link.Service) {
	ops := linkOperations{API: a, links: links}
	register(a, operation{
		id: "create-link", method: http.MethodPost, path: "/links", tag: "Links", summary: "Create link", status: http.StatusCreated, anonymous: true,
		description: "The same request gives the same link, unless it sets reuse to false, a password, a cap or an expiry.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusCreated, "The new link.", asJSON[link.Link](a))
			respondsWith(op, http.StatusOK, "The link that the same request made before.", asJSON[link.Link](a))
			// With this body described, a generated client would have to tell it from a link after every create.
			respondsWith(op, http.StatusAccepted, "Only with email and no token: a mail to confirm the link is on its way.", nil)
		},
	}, ops.create)
	register(a, operation{id: "get-link", method: http.MethodGet, path: "/links/{id}", tag: "Links", summary: "Get link"}, ops.get)
	register(a, operation{
		id: "edit-link", method: http.MethodPatch, path: "/links/{id}", tag: "Links", summary: "Edit link",
		description: "A JSON merge patch: fields that are left out stay, null clears one, an object is merged, and a list is replaced whole.",
	}, ops.edit)
	ops.mountExternal()
	ops.mountCampaigns()
	ops.mountShorten()
	ops.mountList()
	ops.mountBulk()
	// This comes after the bulk calls, since its paths would take "bulk" for an id.
	ops.mountTrash()
	ops.mountHistory()
	ops.mountTemplates()
}

type linkOperations struct {
	*API
	links *link.Service
}

type newLink struct {
	link.Request
	Email string `json:"email,omitempty" doc:"For a call with no token, where sign-up is open: the address that confirms the link."`
}

type mailSent struct {
	Message string `json:"message"`
}

type created struct {
	Status   int
	Location string `header:"Location"`
	// Body is a link.Link or a mailSent.
	Body any
}

func (o linkOperations) create(call caller, input *body[newLink]) (*created, error) {
	if call.UserID == 0 {
		return o.createByMail(call, input.Body)
	}
	made, isNew, err := o.links.Create(call, call.Actor, input.Body.Request)
	if !isNew {
		return &created{Status: http.StatusOK, Body: made}, err
	}
	return &created{Status: http.StatusCreated, Location: prefix + "/links/" + made.ID.String(), Body: made}, err
}

func (o linkOperations) createByMail(call caller, request newLink) (*created, error) {
	if request.Email == "" || !o.accounts.OpenSignup() {
		return nil, errNoToken
	}
	err := o.accounts.MailConfirmation(call, request.Email, o.server.Client(call.request), func() ([]byte, error) {
		return o.links.EncodePending(call, request.Request)
	})
	return &created{Status: http.StatusAccepted, Body: mailSent{Message: "Open the URL in the mail to confirm the link."}}, err
}

func (o linkOperations) get(call caller, input *byID) (*body[link.Link], error) {
	return answer(o.links.Get(call, call.Actor, ident.Parse[link.ID](input.ID)))
}
