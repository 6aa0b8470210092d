package api

import (
	"fmt"

	"signpost/domain/analytics/view"
)

func (a *API) mountViews() {
	const tag = "Visits"
	register(a, operation{
		id: "save-view", route: "POST /views", tag: tag, summary: "Save view",
		description: "Keeps a report's filters and period under a name, in place of any view of that name.",
	}, withBody(a.Views.Save))
	register(a, operation{id: "list-views", route: "GET /views", tag: tag, summary: "List views", description: "Oldest first."},
		pagedByCursor(a.Views.List, func(v view.View) string { return fmt.Sprintf("%019d", v.ID) }))
	register(a, operation{id: "delete-view", route: "DELETE /views/{id}", tag: tag, summary: "Delete view"}, deleteByID(a.Views.Delete))
	setMailed := func(mailed bool) func(caller, *ByID[view.ID]) (*nothing, error) {
		return func(call caller, input *ByID[view.ID]) (*nothing, error) {
			return nil, a.Views.SetMailed(call, call.Actor, input.id(), mailed)
		}
	}
	register(a, operation{
		id: "subscribe-to-view", route: "PUT /views/{id}/mail", tag: tag, summary: "Get view by mail",
		description: "The token's member gets the view's last seven days within a minute, and then each Monday.",
	}, setMailed(true))
	register(a, operation{id: "unsubscribe-from-view", route: "DELETE /views/{id}/mail", tag: tag, summary: "Stop view's mail"},
		setMailed(false))
}
