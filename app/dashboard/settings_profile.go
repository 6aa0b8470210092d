package dashboard

const profilePath = settingsPath + "/profile"

type profileScreens struct{ *Dashboard }

func (s profileScreens) mount() {
	s.get(profilePath, s.show)
	s.post(profilePath, s.save)
}

type profileView struct {
	settingsFrame
	Form *form
}

func (s profileScreens) show(r *request) error {
	return r.render("settings_profile", &profileView{
		settingsFrame: r.settingsFrame(), Form: r.formOf("profile", bindings{bindText("timeZone", &r.actor.TimeZone)}),
	})
}

func (s profileScreens) save(r *request) error {
	_, err := s.Accounts.SetTimeZone(r, r.actor, r.form.Get("timeZone"))
	return r.conclude(err, s.show, profilePath, "Your time zone is saved.")
}
