package settings

import (
	"cmp"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
	"signpost/domain/domains"
)

const appsPath = settingsPath + "/apps"

type appScreens struct{ screens }

func (s appScreens) mount() {
	s.Get(appsPath, s.list)
	s.Get(appsPath+"/new", s.showNew)
	s.Post(appsPath+"/new", s.add)
	s.Get(appsPath+"/:id", s.show)
	s.Post(appsPath+"/:id", s.save)
	s.Post(appsPath+"/:id/remove", s.remove)
}

func appPath(id domains.AppID) string {
	return appsPath + "/" + id.String()
}

func appFields(app *domains.AppSpec) web.Bindings {
	return web.Bindings{
		web.BindText("name", &app.Name), web.BindText("iconUrl", &app.IconURL),
		web.BindText("ios.teamId", &app.IOS.TeamID), web.BindText("ios.bundleId", &app.IOS.BundleID),
		web.BindText("ios.appStoreId", &app.IOS.AppStoreID), web.BindText("ios.providerToken", &app.IOS.ProviderToken),
		web.BindText("android.package", &app.Android.Package), web.BindLines("android.sha256Fingerprints", &app.Android.Fingerprints),
		web.BindChoices("domains", &app.Domains), web.BindList("keyPrefixes", &app.KeyPrefixes),
	}
}

// hosts returns the domains that an app of the workspace can be tied to.
func (s appScreens) hosts(r *web.Request) (hosts []web.Option, err error) {
	all, err := s.Domains.List(r, r.Actor)
	second := map[string]bool{}
	for _, domain := range all {
		second[domain.SecondHost] = true
	}
	for _, domain := range all {
		if domain.Verified && domain.WorkspaceID == r.Actor.WorkspaceID && !second[domain.Host] {
			hosts = append(hosts, web.Option{Value: domain.Host, Label: domain.Host})
		}
	}
	return hosts, err
}

type appsView struct {
	web.Frame
	Apps      []domains.App
	HasDomain bool
}

func (s appScreens) list(r *web.Request) error {
	apps, appsErr := s.Domains.ListApps(r, r.Actor)
	hosts, hostsErr := s.hosts(r)
	if err := cmp.Or(appsErr, hostsErr); err != nil {
		return err
	}
	return r.Render("settings_apps", &appsView{Apps: apps, HasDomain: len(hosts) > 0})
}

type appView struct {
	web.Frame
	// App has no ID until it is saved.
	App   domains.App
	Hosts []web.Option
	Form  *web.Form
}

func (s appScreens) showNew(r *web.Request) error {
	if err := r.Actor.May(account.Manage); err != nil {
		return err
	}
	return s.showApp(r, domains.App{})
}

func (s appScreens) show(r *web.Request) error {
	app, err := s.Domains.GetApp(r, r.Actor, web.PathID[domains.AppID](r))
	if err != nil {
		return err
	}
	return s.showApp(r, app)
}

func (s appScreens) showApp(r *web.Request, app domains.App) error {
	hosts, err := s.hosts(r)
	if err != nil {
		return err
	}
	if app.ID == 0 && len(hosts) == 1 {
		app.Domains = []string{hosts[0].Value}
	}
	return r.Render("settings_app", &appView{App: app, Hosts: hosts, Form: r.FormOf("app", appFields(&app.AppSpec))})
}

func (s appScreens) read(r *web.Request, spec *domains.AppSpec) error {
	return cmp.Or(appFields(spec).Read(r.Form.Values), r.NeedChoice("domains"))
}

func (s appScreens) add(r *web.Request) error {
	var spec domains.AppSpec
	if err := s.read(r, &spec); err != nil {
		return r.ShowFormError(err, s.showNew)
	}
	added, err := s.Domains.AddApp(r, r.Actor, spec)
	return r.FinishForm(err, s.showNew, appPath(added.ID), "The app is added.")
}

func (s appScreens) save(r *web.Request) error {
	saved, err := s.Domains.UpdateApp(r, r.Actor, web.PathID[domains.AppID](r), func(spec *domains.AppSpec) error { return s.read(r, spec) })
	return r.FinishForm(err, s.show, appPath(saved.ID), "The app is saved.")
}

func (s appScreens) remove(r *web.Request) error {
	return r.FinishForm(s.Domains.RemoveApp(r, r.Actor, web.PathID[domains.AppID](r)), s.show, appsPath, "The app is removed.")
}
