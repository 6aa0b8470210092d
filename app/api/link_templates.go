package api

import (
	"net/http"

	"signpost/domain/link"
)

type templateInput struct {
	ByID[link.TemplateID]
	Body struct {
		ID string `json:"id,omitempty" readOnly:"true"`
		link.TemplateSpec
	}
}

func (a *API) mountTemplates() {
	const tag = "UTM templates"
	register(a, operation{
		id: "create-utm-template", route: "POST /utm-templates", tag: tag, summary: "Create UTM template", status: http.StatusCreated,
		description: "A new link takes its values by naming it in utmTemplate.",
	}, func(call caller, input *body[link.TemplateSpec]) (*body[link.Template], error) {
		return answer(a.Links.SaveTemplate(call, call.Actor, link.Template{TemplateSpec: input.Body}))
	})
	register(a, operation{
		id: "list-utm-templates", route: "GET /utm-templates", tag: tag, summary: "List UTM templates", description: "By name.",
	}, func(call caller, input *Paging) (*body[page[link.Template]], error) {
		templates, err := a.Links.Templates(call, call.Actor)
		seen := func(t link.Template) bool { return link.CompareNames(t.Name, input.After) <= 0 }
		return answer(pageWithin(templates, input.Limit, func(t link.Template) string { return t.Name }, seen), err)
	})
	register(a, operation{id: "get-utm-template", route: "GET /utm-templates/{id}", tag: tag, summary: "Get UTM template"},
		withID(a.Links.Template))
	register(a, operation{
		id: "replace-utm-template", route: "PUT /utm-templates/{id}", tag: tag, summary: "Replace UTM template",
		description: "Links that were made from it do not change.",
	}, func(call caller, input *templateInput) (*body[link.Template], error) {
		return answer(a.Links.SaveTemplate(call, call.Actor, link.Template{ID: input.id(), TemplateSpec: input.Body.TemplateSpec}))
	})
	register(a, operation{id: "delete-utm-template", route: "DELETE /utm-templates/{id}", tag: tag, summary: "Delete UTM template"},
		deleteByID(a.Links.DeleteTemplate))
}
