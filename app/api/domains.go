package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/mergepatch"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
)

type newDomain struct {
	Host string `json:"host" example:"go.shop.example"`
}

type domainPatch struct {
	Default *bool `json:"default,omitempty" doc:"false goes back to the base domain."`
	domains.Settings
}

// TransformSchema implements huma.SchemaTransformer.
func (domainPatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema)
}

type findings struct {
	Items []doctor.Finding `json:"items" nullable:"false"`
}

// mountDomains adds the operations on short domains, and the doctor's.
func (a *API) mountDomains() {
	const tag = "Domains"
	register(a, operation{
		id: "add-domain", route: "POST /domains", tag: tag, summary: "Add domain", status: http.StatusCreated,
		description: "The domain is served once it is verified. Adding it again answers 200 with the same claim.",
		responses:   responses{"200": {Description: "The claim that the workspace made before.", Content: asJSON[domains.Domain](a)}},
	}, func(call caller, input *body[newDomain]) (*located[domains.Domain], error) {
		domain, isNew, err := a.Domains.Add(call, call.Actor, input.Body.Host)
		added := &located[domains.Domain]{Status: http.StatusOK, Location: prefix + "/domains/" + domain.ID.String(), Body: domain}
		if isNew {
			added.Status = http.StatusCreated
		}
		return added, err
	})
	register(a, operation{
		id: "list-domains", route: "GET /domains", tag: tag, summary: "List domains", description: "The base domain comes first.",
	}, pagedByID(a.Domains.List, func(d domains.Domain) domains.ID { return d.ID }))
	register(a, operation{id: "get-domain", route: "GET /domains/{id}", tag: tag, summary: "Get domain"}, withID(a.Domains.Get))
	register(a, operation{
		id: "edit-domain", route: "PATCH /domains/{id}", tag: tag, summary: "Edit domain", description: "A JSON merge patch.",
	}, func(call caller, input *patchInput[domains.ID, domainPatch]) (*body[domains.Domain], error) {
		return answer(a.Domains.Update(call, call.Actor, input.id(), domains.Edit{
			Default:  input.Body.Default,
			Settings: func(settings *domains.Settings) error { return mergepatch.Apply(settings, input.RawBody) },
		}))
	})
	register(a, operation{
		id: "remove-domain", route: "DELETE /domains/{id}", tag: tag, summary: "Remove domain",
		description: "Answers 409 while the domain has links.",
	}, deleteByID(a.Domains.Remove))
	register(a, operation{
		id: "verify-domain", route: "POST /domains/{id}/verify", tag: tag, summary: "Verify domain",
		description: "Looks for the domain's proof in the DNS, and answers 422 while it is not there.",
	}, withID(a.Domains.Verify))
	register(a, operation{
		id: "check-domain", route: "GET /domains/{id}/findings", tag: tag, summary: "Check domain",
		description: "Fetches the domain and its association files as Apple and Google would.",
	}, func(call caller, input *ByID[domains.ID]) (*body[findings], error) {
		found, err := a.Doctor.CheckDomain(call, call.Actor, input.id())
		return answer(findings{Items: found}, err)
	})
	register(a, operation{
		id: "check-server", route: "GET /findings", tag: tag, summary: "Check server",
		description: "Tries the database and the mail server. For the operator.",
	}, func(call caller, _ *nothing) (*body[findings], error) {
		found, err := a.Doctor.CheckServer(call, call.Actor)
		return answer(findings{Items: found}, err)
	})
}
