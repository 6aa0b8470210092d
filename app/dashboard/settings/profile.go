package settings

import (
	"net/url"

	"signpost/app/dashboard/web"
)

const profilePath = settingsPath + "/profile"

func (s screens) showProfile(r *web.Request) error {
	return r.Render("settings_profile", &web.FormView{Form: r.FormNamed("profile", url.Values{"timeZone": {r.Actor.TimeZone}})})
}

func (s screens) saveProfile(r *web.Request) error {
	_, err := s.Accounts.SetTimeZone(r, r.Actor, r.Form.Get("timeZone"))
	return r.FinishForm(err, s.showProfile, profilePath, "Your time zone is saved.")
}
