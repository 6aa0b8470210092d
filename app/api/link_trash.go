package api

import (
	"net/http"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (o linkOperations) mountTrash() {
	register(o.API, operation{
		id: "delete-link", method: http.MethodDelete, path: "/links/{id}", tag: "Links", summary: "Delete link",
		description: "Moves the link to the trash, where it stays for 30 days.",
	}, o.delete)
	register(o.API, operation{
		id: "restore-link", method: http.MethodPost, path: "/links/{id}/restore", tag: "Links", summary: "Restore link",
		description: "Takes the link out of the trash. Answers 409 if another link has its key now, or its domain is gone.",
	}, o.restore)
}

// Deletion is the part of an input that says how links are deleted.
type Deletion struct {
	Permanent bool `query:"permanent" doc:"Delete for good, also from the trash."`
}

func (o linkOperations) delete(call caller, input *struct {
	ID string `path:"id"`
	Deletion
},
) (*nothing, error) {
	if input.Permanent {
		return nil, o.links.Purge(call, call.Actor, ident.Parse[link.ID](input.ID))
	}
	return nil, o.links.Delete(call, call.Actor, ident.Parse[link.ID](input.ID))
}

func (o linkOperations) restore(call caller, input *byID) (*body[link.Link], error) {
	return answer(o.links.Restore(call, call.Actor, ident.Parse[link.ID](input.ID)))
}
