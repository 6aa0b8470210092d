package api

import (
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

type historyInput struct {
	ByID[link.ID]
	Paging
}

type undoInput struct {
	ByID[link.ID]
	EditID string `path:"editId"`
}

func (a *API) mountHistory() {
	register(a, operation{
		id: "list-edits", route: "GET /links/{id}/history", tag: "Links", summary: "List edits", description: "Newest first.",
	}, func(call caller, input *historyInput) (*body[page[link.Record]], error) {
		after, err := cursor[link.RecordID](input.After)
		if err != nil {
			return nil, err
		}
		records, err := a.Links.History(call, call.Actor, input.id(), after, input.Limit)
		return answer(pageOf(records, func(r link.Record) string { return r.ID.String() }), err)
	})
	register(a, operation{
		id: "undo-edit", route: "POST /links/{id}/history/{editId}/undo", tag: "Links", summary: "Undo edit",
		description: "The fields that the edit changed get their earlier values back, and all others stay. This is recorded as an edit too. " +
			"Answers 409 if a later edit has changed one of those fields, or there is nothing to undo.",
	}, func(call caller, input *undoInput) (*body[link.Link], error) {
		return answer(a.Links.Undo(call, call.Actor, input.id(), ident.Parse[link.RecordID](input.EditID)))
	})
}
