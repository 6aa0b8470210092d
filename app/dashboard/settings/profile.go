package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
)

const profilePath = settingsPath + "/profile"

type profileScreens struct{ screens }

func (s profileScreens) mount() {
	s.Get(profilePath, s.show)
	s.Post(profilePath, s.save)
}

func (s profileScreens) show(r *web.Request) error {
	return r.Render("settings_profile", &web.FormView{Form: r.FormNamed("profile", url.Values{"timeZone": {r.Actor.TimeZone}})})
}

func (s profileScreens) save(r *web.Request) error {
	_, err := s.Accounts.SetTimeZone(r, r.Actor, r.Form.Get("timeZone"))
	return r.FinishForm(err, s.show, profilePath, "Your time zone is saved.")
}
