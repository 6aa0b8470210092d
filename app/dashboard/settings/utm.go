package settings

import (
	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/link"
)

const utmPath = settingsPath + "/utm"

type utmScreens struct{ screens }

func (s utmScreens) mount() {
	s.Get(utmPath, s.list)
	s.Post(utmPath, s.add)
	s.Get(utmPath+"/:id", s.show)
	s.Post(utmPath+"/:id", s.edit)
	s.Post(utmPath+"/:id/delete", s.delete)
}

func templateFields(t *link.Template) web.Bindings {
	return web.Bindings{
		web.BindText("name", &t.Name), web.BindText("utm.source", &t.UTM.Source), web.BindText("utm.medium", &t.UTM.Medium),
		web.BindText("utm.campaign", &t.UTM.Campaign), web.BindText("utm.term", &t.UTM.Term), web.BindText("utm.content", &t.UTM.Content),
	}
}

type utmView struct {
	web.Frame
	Templates []link.Template
	Form      *web.Form
	InUse     link.UTMValues
}

func (s utmScreens) list(r *web.Request) error {
	templates, err := s.Links.Templates(r, r.Actor)
	if err != nil {
		return err
	}
	return s.render(r, "settings_utm", &utmView{Templates: templates, Form: r.FormNamed("template", nil)})
}

func (s utmScreens) render(r *web.Request, screen string, v *utmView) (err error) {
	if v.InUse, err = s.Links.UTMValues(r, r.Actor); err != nil {
		return err
	}
	return r.Render(screen, v)
}

func (s utmScreens) show(r *web.Request) error {
	if err := r.Actor.May(account.Write); err != nil {
		return err
	}
	saved, err := s.Links.Template(r, r.Actor, web.PathID[link.TemplateID](r))
	if err != nil {
		return err
	}
	return s.render(r, "settings_utm_edit", &utmView{Form: r.FormOf("template", templateFields(&saved))})
}

func (s utmScreens) add(r *web.Request) error {
	return r.FinishForm(s.save(r, link.Template{}), s.list, utmPath, "The template is added. Pick it in the UTM section of a link.")
}

func (s utmScreens) edit(r *web.Request) error {
	return r.FinishForm(s.save(r, link.Template{ID: web.PathID[link.TemplateID](r)}), s.show, utmPath, "The template is saved.")
}

func (s utmScreens) save(r *web.Request, typed link.Template) error {
	if err := templateFields(&typed).Read(r.Form.Values); err != nil {
		return err
	}
	_, err := s.Links.SaveTemplate(r, r.Actor, typed)
	return err
}

func (s utmScreens) delete(r *web.Request) error {
	return r.FinishForm(s.Links.DeleteTemplate(r, r.Actor, web.PathID[link.TemplateID](r)), s.list, utmPath, "The template is deleted.")
}
