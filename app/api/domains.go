package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/base/ident"
	"signpost/domain/base/mergepatch"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
)

// MountDomains adds the operations on short domains, and the doctor's.
func (a *API) MountDomains(service *domains.Service, checks *doctor.Service) {
	ops := domainOperations{domains: service, doctor: checks}
	const tag = "Domains"
	register(a, operation{
		id: "add-domain", method: http.MethodPost, path: "/domains", tag: tag, summary: "Add domain", status: http.StatusCreated,
		description: "The domain is served once it is verified. Adding it again answers 200 with the same claim.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "The claim that the workspace made before.", asJSON[domains.Domain](a))
		},
	}, ops.add)
	register(a, operation{
		id: "list-domains", method: http.MethodGet, path: "/domains", tag: tag, summary: "List domains", description: "The base domain comes first.",
	}, ops.list)
	register(a, operation{id: "get-domain", method: http.MethodGet, path: "/domains/{id}", tag: tag, summary: "Get domain"}, ops.get)
	register(a, operation{
		id: "edit-domain", method: http.MethodPatch, path: "/domains/{id}", tag: tag, summary: "Edit domain", description: "A JSON merge patch.",
	}, ops.edit)
	register(a, operation{
		id: "remove-domain", method: http.MethodDelete, path: "/domains/{id}", tag: tag, summary: "Remove domain", description: "Answers 409 while the domain has links.",
	}, ops.remove)
	register(a, operation{
		id: "verify-domain", method: http.MethodPost, path: "/domains/{id}/verify", tag: tag, summary: "Verify domain",
		description: "Looks for the domain's proof in the DNS, and answers 422 while it is not there.",
	}, ops.verify)
	register(a, operation{
		id: "check-domain", method: http.MethodGet, path: "/domains/{id}/findings", tag: tag, summary: "Check domain",
		description: "Fetches the domain and its association files as Apple and Google would.",
	}, ops.check)
	register(a, operation{
		id: "check-server", method: http.MethodGet, path: "/findings", tag: tag, summary: "Check server", description: "Tries the database and the mail server. For the operator.",
	}, ops.checkServer)
}

type domainOperations struct {
	domains *domains.Service
	doctor  *doctor.Service
}

type newDomain struct {
	Host string `json:"host" example:"go.shop.example"`
}

type addedDomain struct {
	Status   int
	Location string `header:"Location"`
	Body     domains.Domain
}

type domainPatch struct {
	Default *bool `json:"default,omitempty" doc:"false goes back to the base domain."`
	domains.Settings
}

// TransformSchema implements huma.SchemaTransformer.
func (domainPatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema)
}

type domainEdit struct {
	ID      string `path:"id"`
	Body    domainPatch
	RawBody []byte
}

type findings struct {
	Items []doctor.Finding `json:"items" nullable:"false"`
}

func (o domainOperations) add(call caller, input *body[newDomain]) (*addedDomain, error) {
	domain, isNew, err := o.domains.Add(call, call.Actor, input.Body.Host)
	added := &addedDomain{Status: http.StatusOK, Location: prefix + "/domains/" + domain.ID.String(), Body: domain}
	if isNew {
		added.Status = http.StatusCreated
	}
	return added, err
}

func (o domainOperations) list(call caller, input *struct{ Paging }) (*body[page[domains.Domain]], error) {
	all, err := o.domains.List(call, call.Actor)
	if err != nil {
		return nil, err
	}
	return answer(pageByID(all, input.Paging, func(d *domains.Domain) domains.ID { return d.ID }))
}

func (o domainOperations) get(call caller, input *byID) (*body[domains.Domain], error) {
	return answer(o.domains.Get(call, call.Actor, ident.Parse[domains.ID](input.ID)))
}

func (o domainOperations) edit(call caller, input *domainEdit) (*body[domains.Domain], error) {
	return answer(o.domains.Update(call, call.Actor, ident.Parse[domains.ID](input.ID), domains.Edit{
		Default:  input.Body.Default,
		Settings: func(settings *domains.Settings) error { return mergepatch.Apply(settings, input.RawBody) },
	}))
}

func (o domainOperations) remove(call caller, input *byID) (*nothing, error) {
	return nil, o.domains.Remove(call, call.Actor, ident.Parse[domains.ID](input.ID))
}

func (o domainOperations) verify(call caller, input *byID) (*body[domains.Domain], error) {
	return answer(o.domains.Verify(call, call.Actor, ident.Parse[domains.ID](input.ID)))
}

func (o domainOperations) check(call caller, input *byID) (*body[findings], error) {
	found, err := o.doctor.CheckDomain(call, call.Actor, ident.Parse[domains.ID](input.ID))
	return answer(findings{Items: found}, err)
}

func (o domainOperations) checkServer(call caller, _ *nothing) (*body[findings], error) {
	found, err := o.doctor.CheckServer(call, call.Actor)
	return answer(findings{Items: found}, err)
}
