package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/base/mergepatch"
	"signpost/domain/domains"
)

// MountApps adds the operations on registered apps.
func (a *API) MountApps(service *domains.Service) {
	ops := appOperations{apps: service}
	const tag = "Apps"
	register(a, operation{
		id: "register-app", method: http.MethodPost, path: "/apps", tag: tag, summary: "Register app", status: http.StatusCreated,
		description: "Its domains then serve both association files, and its store pages become the fallbacks of deep links.",
	}, ops.add)
	register(a, operation{id: "list-apps", method: http.MethodGet, path: "/apps", tag: tag, summary: "List apps"}, ops.list)
	register(a, operation{id: "get-app", method: http.MethodGet, path: "/apps/{id}", tag: tag, summary: "Get app"}, ops.get)
	register(a, operation{
		id: "edit-app", method: http.MethodPatch, path: "/apps/{id}", tag: tag, summary: "Edit app", description: "A JSON merge patch.",
	}, ops.edit)
	register(a, operation{id: "remove-app", method: http.MethodDelete, path: "/apps/{id}", tag: tag, summary: "Remove app"}, ops.remove)
}

type appOperations struct {
	apps *domains.Service
}

// appPatch has all of an app's fields, so that a client may send back what it read.
type appPatch struct {
	domains.App
}

// TransformSchema implements huma.SchemaTransformer.
func (appPatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema, "id")
}

type appEdit struct {
	ID      string `path:"id"`
	Body    appPatch
	RawBody []byte
}

func (o appOperations) add(call caller, input *body[domains.AppSpec]) (*body[domains.App], error) {
	return answer(o.apps.AddApp(call, call.Actor, input.Body))
}

func (o appOperations) list(call caller, input *struct{ Paging }) (*body[page[domains.App]], error) {
	all, err := o.apps.ListApps(call, call.Actor)
	if err != nil {
		return nil, err
	}
	return answer(pageByID(all, input.Paging, func(app *domains.App) domains.AppID { return app.ID }))
}

func (o appOperations) get(call caller, input *byID) (*body[domains.App], error) {
	return answer(o.apps.GetApp(call, call.Actor, ident.Parse[domains.AppID](input.ID)))
}

func (o appOperations) edit(call caller, input *appEdit) (*body[domains.App], error) {
	return answer(o.apps.UpdateApp(call, call.Actor, ident.Parse[domains.AppID](input.ID), func(spec *domains.AppSpec) error {
		return mergepatch.Apply(spec, input.RawBody)
	}))
}

func (o appOperations) remove(call caller, input *byID) (*nothing, error) {
	return nil, o.apps.RemoveApp(call, call.Actor, ident.Parse[domains.AppID](input.ID))
}
