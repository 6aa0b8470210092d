package api

import (
	"fmt"
	"net/http"

	"signpost/domain/analytics/view"
	"signpost/domain/base/ident"
)

// MountViews adds the operations on saved views.
func (a *API) MountViews(views *view.Service) {
	register(a, operation{
		id: "save-view", method: http.MethodPost, path: "/views", tag: "Visits", summary: "Save view",
		description: "Keeps a report's filters and period under a name, in place of any view of that name.",
	}, func(call caller, input *body[view.Spec]) (*body[view.View], error) {
		return answer(views.Save(call, call.Actor, input.Body))
	})
	register(a, operation{
		id: "list-views", method: http.MethodGet, path: "/views", tag: "Visits", summary: "List views", description: "Oldest first.",
	}, func(call caller, input *struct{ Paging }) (*body[page[view.View]], error) {
		all, err := views.List(call, call.Actor)
		return answer(pageByPlace(all, input.Paging, func(v *view.View) place { return place(fmt.Sprintf("%019d", v.ID)) }), err)
	})
	register(a, operation{
		id: "delete-view", method: http.MethodDelete, path: "/views/{id}", tag: "Visits", summary: "Delete view",
	}, func(call caller, input *byID) (*nothing, error) {
		return nil, views.Delete(call, call.Actor, ident.Parse[view.ID](input.ID))
	})
	setMailed := func(mailed bool) func(caller, *byID) (*nothing, error) {
		return func(call caller, input *byID) (*nothing, error) {
			return nil, views.SetMailed(call, call.Actor, ident.Parse[view.ID](input.ID), mailed)
		}
	}
	register(a, operation{
		id: "subscribe-to-view", method: http.MethodPut, path: "/views/{id}/mail", tag: "Visits", summary: "Get view by mail",
		description: "The token's member gets the view's last seven days within a minute, and then each Monday.",
	}, setMailed(true))
	register(a, operation{
		id: "unsubscribe-from-view", method: http.MethodDelete, path: "/views/{id}/mail", tag: "Visits", summary: "Stop view's mail",
	}, setMailed(false))
}
