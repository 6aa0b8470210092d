package api

import (
	"net/http"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (o linkOperations) mountTemplates() {
	const tag, all, one = "UTM templates", "/utm-templates", "/utm-templates/{id}"
	register(o.API, operation{
		id: "create-utm-template", method: http.MethodPost, path: all, tag: tag, summary: "Create UTM template", status: http.StatusCreated,
		description: "A new link takes its values by naming it in utmTemplate.",
	}, o.createTemplate)
	register(o.API, operation{
		id: "list-utm-templates", method: http.MethodGet, path: all, tag: tag, summary: "List UTM templates", description: "By name.",
	}, o.listTemplates)
	register(o.API, operation{
		id: "get-utm-template", method: http.MethodGet, path: one, tag: tag, summary: "Get UTM template",
	}, o.getTemplate)
	register(o.API, operation{
		id: "replace-utm-template", method: http.MethodPut, path: one, tag: tag, summary: "Replace UTM template", description: "Links that were made from it do not change.",
	}, o.replaceTemplate)
	register(o.API, operation{
		id: "delete-utm-template", method: http.MethodDelete, path: one, tag: tag, summary: "Delete UTM template",
	}, o.deleteTemplate)
}

func (o linkOperations) createTemplate(call caller, input *body[link.TemplateSpec]) (*body[link.Template], error) {
	return answer(o.links.SaveTemplate(call, call.Actor, link.Template{TemplateSpec: input.Body}))
}

func (o linkOperations) listTemplates(call caller, input *struct{ Paging }) (*body[page[link.Template]], error) {
	templates, err := o.links.Templates(call, call.Actor)
	nameOf := func(t *link.Template) *label { return &label{Name: t.Name} }
	return answer(pageWithin(templates, input.Limit, nameOf, func(l *label) bool { return link.CompareNames(l.Name, input.After) <= 0 }), err)
}

func (o linkOperations) getTemplate(call caller, input *byID) (*body[link.Template], error) {
	return answer(o.links.Template(call, call.Actor, ident.Parse[link.TemplateID](input.ID)))
}

type templateInput struct {
	ID   string `path:"id"`
	Body struct {
		ID string `json:"id,omitempty" readOnly:"true"`
		link.TemplateSpec
	}
}

func (o linkOperations) replaceTemplate(call caller, input *templateInput) (*body[link.Template], error) {
	template := link.Template{ID: ident.Parse[link.TemplateID](input.ID), TemplateSpec: input.Body.TemplateSpec}
	return answer(o.links.SaveTemplate(call, call.Actor, template))
}

func (o linkOperations) deleteTemplate(call caller, input *byID) (*nothing, error) {
	return nil, o.links.DeleteTemplate(call, call.Actor, ident.Parse[link.TemplateID](input.ID))
}
