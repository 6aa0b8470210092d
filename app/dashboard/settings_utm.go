package dashboard

import (
	"signpost/domain/account"
	"signpost/domain/link"
)

const utmPath = settingsPath + "/utm"

type utmScreens struct{ *Dashboard }

func (s utmScreens) mount() {
	s.get(utmPath, s.list)
	s.post(utmPath, s.add)
	s.get(utmPath+"/:id", s.show)
	s.post(utmPath+"/:id", s.edit)
	s.post(utmPath+"/:id/delete", s.delete)
}

func templateFields(t *link.Template) bindings {
	return bindings{
		bindText("name", &t.Name), bindText("utm.source", &t.UTM.Source), bindText("utm.medium", &t.UTM.Medium),
		bindText("utm.campaign", &t.UTM.Campaign), bindText("utm.term", &t.UTM.Term), bindText("utm.content", &t.UTM.Content),
	}
}

type utmView struct {
	settingsFrame
	Templates []link.Template
	Form      *form
}

func (s utmScreens) list(r *request) error {
	templates, err := s.Links.Templates(r, r.actor)
	if err != nil {
		return err
	}
	return r.render("settings_utm", &utmView{settingsFrame: r.settingsFrame(), Templates: templates, Form: r.formNamed("template", nil)})
}

func (s utmScreens) show(r *request) error {
	if err := r.actor.May(account.Write); err != nil {
		return err
	}
	saved, err := s.Links.Template(r, r.actor, settingID[link.TemplateID](r))
	if err != nil {
		return err
	}
	return r.render("settings_utm_edit", &utmView{settingsFrame: r.settingsFrame(), Form: r.formOf("template", templateFields(&saved))})
}

func (s utmScreens) add(r *request) error {
	return r.conclude(s.save(r, link.Template{}), s.list, utmPath, "The template is added. Pick it in the UTM section of a link.")
}

func (s utmScreens) edit(r *request) error {
	return r.conclude(s.save(r, link.Template{ID: settingID[link.TemplateID](r)}), s.show, utmPath, "The template is saved.")
}

func (s utmScreens) save(r *request, typed link.Template) error {
	if err := templateFields(&typed).read(r.form.Values); err != nil {
		return err
	}
	_, err := s.Links.SaveTemplate(r, r.actor, typed)
	return err
}

func (s utmScreens) delete(r *request) error {
	return r.conclude(s.Links.DeleteTemplate(r, r.actor, settingID[link.TemplateID](r)), s.list, utmPath, "The template is deleted.")
}
