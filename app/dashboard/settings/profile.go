package settings

import "signpost/app/dashboard/web"

const profilePath = settingsPath + "/profile"

type profileScreens struct{ screens }

func (s profileScreens) mount() {
	s.Get(profilePath, s.show)
	s.Post(profilePath, s.save)
}

type profileView struct {
	settingsFrame
	Form *web.Form
}

func (s profileScreens) show(r *web.Request) error {
	return r.Render("settings_profile", &profileView{
		settingsFrame: newSettingsFrame(r), Form: r.FormOf("profile", web.Bindings{web.BindText("timeZone", &r.Actor.TimeZone)}),
	})
}

func (s profileScreens) save(r *web.Request) error {
	_, err := s.Accounts.SetTimeZone(r, r.Actor, r.Form.Get("timeZone"))
	return r.Conclude(err, s.show, profilePath, "Your time zone is saved.")
}
