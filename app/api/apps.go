package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/mergepatch"
	"signpost/domain/domains"
)

// appPatch has all of an app's fields, so that a client may send back what it read.
type appPatch struct {
	domains.App
}

// TransformSchema implements huma.SchemaTransformer.
func (appPatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema, "id")
}

func (a *API) mountApps() {
	const tag = "Apps"
	register(a, operation{
		id: "register-app", route: "POST /apps", tag: tag, summary: "Register app", status: http.StatusCreated,
		description: "Its domains then serve both association files, and its store pages become the fallbacks of deep links.",
	}, withBody(a.Domains.AddApp))
	register(a, operation{id: "list-apps", route: "GET /apps", tag: tag, summary: "List apps"},
		pagedByID(a.Domains.ListApps, func(app domains.App) domains.AppID { return app.ID }))
	register(a, operation{id: "get-app", route: "GET /apps/{id}", tag: tag, summary: "Get app"}, withID(a.Domains.GetApp))
	register(a, operation{
		id: "edit-app", route: "PATCH /apps/{id}", tag: tag, summary: "Edit app", description: "A JSON merge patch.",
	}, func(call caller, input *patchInput[domains.AppID, appPatch]) (*body[domains.App], error) {
		return answer(a.Domains.UpdateApp(call, call.Actor, input.id(), func(spec *domains.AppSpec) error {
			return mergepatch.Apply(spec, input.RawBody)
		}))
	})
	register(a, operation{id: "remove-app", route: "DELETE /apps/{id}", tag: tag, summary: "Remove app"}, deleteByID(a.Domains.RemoveApp))
}
