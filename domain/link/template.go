package link

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
)

// Limits on UTM templates.
const (
	MaxTemplates         = 500
	MaxTemplateNameChars = 100
)

type templateKind struct{}

// TemplateID identifies a UTM template.
type TemplateID = ident.ID[templateKind]

// Template is a saved set of UTM values. A link copies them, so editing a template changes no link.
type Template struct {
	ID TemplateID `json:"id"`
	TemplateSpec
}

// TemplateSpec is what can be edited of a template.
type TemplateSpec struct {
	Name string `json:"name" example:"Newsletter"`
	UTM  UTM    `json:"utm"`
}

// Templates returns all of the workspace's UTM templates, by name.
func (s *Service) Templates(ctx context.Context, actor account.Actor) ([]Template, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	templates, err := s.store.UTMTemplates(ctx, actor.WorkspaceID)
	slices.SortFunc(templates, func(a, b Template) int { return CompareNames(a.Name, b.Name) })
	return templates, err
}

// CompareNames is the order of Templates.
func CompareNames(a, b string) int {
	return cmp.Or(cmp.Compare(foldForSearch(a), foldForSearch(b)), cmp.Compare(a, b))
}

// Template returns one of the workspace's UTM templates.
func (s *Service) Template(ctx context.Context, actor account.Actor, id TemplateID) (Template, error) {
	templates, err := s.Templates(ctx, actor)
	if index := slices.IndexFunc(templates, func(t Template) bool { return t.ID == id }); index >= 0 {
		return templates[index], nil
	}
	return Template{}, cmp.Or[error](err, fault.Missing("template"))
}

// SaveTemplate adds a template that has no ID, and replaces one that has.
func (s *Service) SaveTemplate(ctx context.Context, actor account.Actor, template Template) (Template, error) {
	err := cmp.Or(actor.May(account.Write), plaintext.RequiredLine("name", &template.Name, MaxTemplateNameChars), template.UTM.Clean())
	if err != nil {
		return Template{}, err
	}
	if template.UTM == (UTM{}) {
		return Template{}, fault.Field("utm", "needs at least one value")
	}
	err = s.store.SaveUTMTemplate(ctx, actor.WorkspaceID, &template, func(saved []Template) error {
		if namesake, ok := templateNamed(saved, template.Name); ok && namesake.ID != template.ID {
			return fault.FieldConflict("name", "is taken by another template")
		}
		if template.ID == 0 && len(saved) >= MaxTemplates {
			return fault.New(fault.Invalid, "the workspace has %d UTM templates, which is the most it can", MaxTemplates)
		}
		return nil
	})
	return template, err
}

// DeleteTemplate removes a template. Links that were made from it keep their values.
func (s *Service) DeleteTemplate(ctx context.Context, actor account.Actor, id TemplateID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	return s.store.DeleteUTMTemplate(ctx, actor.WorkspaceID, id)
}

func templateNamed(templates []Template, name string) (Template, bool) {
	for _, template := range templates {
		if strings.EqualFold(template.Name, strings.TrimSpace(name)) {
			return template, true
		}
	}
	return Template{}, false
}

// templatesFor reads the workspace's templates only if a request names one.
func (s *Service) templatesFor(ctx context.Context, actor account.Actor, requests ...Request) ([]Template, error) {
	if !slices.ContainsFunc(requests, func(r Request) bool { return r.UTMTemplate != "" }) {
		return nil, nil
	}
	return s.store.UTMTemplates(ctx, actor.WorkspaceID)
}

// filledFrom takes the UTM values that the request lacks from the template that it names.
// A name that is not among the templates stays, and Prepare refuses it.
func (r Request) filledFrom(templates []Template) Request {
	if template, ok := templateNamed(templates, r.UTMTemplate); ok {
		saved := template.UTM.fields()
		for i, field := range r.UTM.fields() {
			*field.value = cmp.Or(strings.TrimSpace(*field.value), *saved[i].value)
		}
		r.UTMTemplate = ""
	}
	return r
}
