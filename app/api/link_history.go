package api

import (
	"net/http"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (o linkOperations) mountHistory() {
	register(o.API, operation{
		id: "list-edits", method: http.MethodGet, path: "/links/{id}/history", tag: "Links", summary: "List edits", description: "Newest first.",
	}, o.history)
	register(o.API, operation{
		id: "undo-edit", method: http.MethodPost, path: "/links/{id}/history/{editId}/undo", tag: "Links", summary: "Undo edit",
		description: "The fields that the edit changed get their earlier values back, and all others stay. This is recorded as an edit too. " +
			"Answers 409 if a later edit has changed one of those fields, or there is nothing to undo.",
	}, o.undo)
}

type historyInput struct {
	ID string `path:"id"`
	Paging
}

func (o linkOperations) history(call caller, input *historyInput) (*body[page[link.Record]], error) {
	after, err := cursor[link.RecordID](input.After)
	if err != nil {
		return nil, err
	}
	records, err := o.links.History(call, call.Actor, ident.Parse[link.ID](input.ID), after, input.Limit)
	return answer(pageOf(records, func(r *link.Record) link.RecordID { return r.ID }), err)
}

type undoInput struct {
	ID     string `path:"id"`
	EditID string `path:"editId"`
}

func (o linkOperations) undo(call caller, input *undoInput) (*body[link.Link], error) {
	return answer(o.links.Undo(call, call.Actor, ident.Parse[link.ID](input.ID), ident.Parse[link.RecordID](input.EditID)))
}
