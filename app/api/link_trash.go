package api

import "signpost/domain/link"

// Deletion is the part of an input that says how links are deleted.
type Deletion struct {
	Permanent bool `query:"permanent" doc:"Delete for good, also from the trash."`
}

type deleteInput struct {
	ByID[link.ID]
	Deletion
}

func (a *API) mountTrash() {
	register(a, operation{
		id: "delete-link", route: "DELETE /links/{id}", tag: "Links", summary: "Delete link",
		description: "Moves the link to the trash, where it stays for 30 days.",
	}, func(call caller, input *deleteInput) (*nothing, error) {
		if input.Permanent {
			return nil, a.Links.Purge(call, call.Actor, input.id())
		}
		return nil, a.Links.Delete(call, call.Actor, input.id())
	})
	register(a, operation{
		id: "restore-link", route: "POST /links/{id}/restore", tag: "Links", summary: "Restore link",
		description: "Takes the link out of the trash. Answers 409 if another link has its key now, or its domain is gone.",
	}, withID(a.Links.Restore))
}
