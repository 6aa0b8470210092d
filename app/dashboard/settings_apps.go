package dashboard

import (
	"cmp"

	"signpost/domain/account"
	"signpost/domain/domains"
)

const appsPath = settingsPath + "/apps"

type appScreens struct{ *Dashboard }

func (s appScreens) mount() {
	s.get(appsPath, s.list)
	s.get(appsPath+"/new", s.showNew)
	s.post(appsPath+"/new", s.add)
	s.get(appsPath+"/:id", s.show)
	s.post(appsPath+"/:id", s.save)
	s.post(appsPath+"/:id/remove", s.remove)
}

func appPath(id domains.AppID) string {
	return appsPath + "/" + id.String()
}

func appFields(app *domains.AppSpec) bindings {
	return bindings{
		bindText("name", &app.Name), bindText("iconUrl", &app.IconURL),
		bindText("ios.teamId", &app.IOS.TeamID), bindText("ios.bundleId", &app.IOS.BundleID),
		bindText("ios.appStoreId", &app.IOS.AppStoreID), bindText("ios.providerToken", &app.IOS.ProviderToken),
		bindText("android.package", &app.Android.Package), bindLines("android.sha256Fingerprints", &app.Android.Fingerprints),
		bindChoices("domains", &app.Domains), bindList("keyPrefixes", &app.KeyPrefixes),
	}
}

// hosts returns the domains that an app of the workspace can be tied to.
func (s appScreens) hosts(r *request) (hosts []option, err error) {
	all, err := s.Domains.List(r, r.actor)
	second := map[string]bool{}
	for _, domain := range all {
		second[domain.SecondHost] = true
	}
	for _, domain := range all {
		if domain.Verified && domain.WorkspaceID == r.actor.WorkspaceID && !second[domain.Host] {
			hosts = append(hosts, option{domain.Host, domain.Host})
		}
	}
	return hosts, err
}

type appsView struct {
	settingsFrame
	Apps      []domains.App
	HasDomain bool
}

func (s appScreens) list(r *request) error {
	apps, appsErr := s.Domains.ListApps(r, r.actor)
	hosts, hostsErr := s.hosts(r)
	if err := cmp.Or(appsErr, hostsErr); err != nil {
		return err
	}
	return r.render("settings_apps", &appsView{settingsFrame: r.settingsFrame(), Apps: apps, HasDomain: len(hosts) > 0})
}

type appView struct {
	settingsFrame
	// App has no ID until it is saved.
	App   domains.App
	Hosts []option
	Form  *form
}

func (s appScreens) showNew(r *request) error {
	if err := r.actor.May(account.Manage); err != nil {
		return err
	}
	return s.showApp(r, domains.App{})
}

func (s appScreens) show(r *request) error {
	app, err := s.Domains.GetApp(r, r.actor, settingID[domains.AppID](r))
	if err != nil {
		return err
	}
	return s.showApp(r, app)
}

func (s appScreens) showApp(r *request, app domains.App) error {
	hosts, err := s.hosts(r)
	if err != nil {
		return err
	}
	if app.ID == 0 && len(hosts) == 1 {
		app.Domains = []string{hosts[0].Value}
	}
	return r.render("settings_app", &appView{settingsFrame: r.settingsFrame(), App: app, Hosts: hosts, Form: r.formOf("app", appFields(&app.AppSpec))})
}

func (s appScreens) read(r *request, spec *domains.AppSpec) error {
	return cmp.Or(appFields(spec).read(r.form.Values), r.needChoice("domains"))
}

func (s appScreens) add(r *request) error {
	var spec domains.AppSpec
	if err := s.read(r, &spec); err != nil {
		return r.refuse(err, s.showNew)
	}
	added, err := s.Domains.AddApp(r, r.actor, spec)
	return r.conclude(err, s.showNew, appPath(added.ID), "The app is added.")
}

func (s appScreens) save(r *request) error {
	saved, err := s.Domains.UpdateApp(r, r.actor, settingID[domains.AppID](r), func(spec *domains.AppSpec) error { return s.read(r, spec) })
	return r.conclude(err, s.show, appPath(saved.ID), "The app is saved.")
}

func (s appScreens) remove(r *request) error {
	return r.conclude(s.Domains.RemoveApp(r, r.actor, settingID[domains.AppID](r)), s.show, appsPath, "The app is removed.")
}
