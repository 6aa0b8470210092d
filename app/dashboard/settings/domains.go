package settings

import (
	"net/netip"
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
)

const domainsPath = settingsPath + "/domains"

type domainScreens struct{ screens }

func (s domainScreens) mount() {
	s.Get(domainsPath, s.list)
	s.Post(domainsPath, s.add)
	s.Get(domainsPath+"/:id", s.show)
	s.Post(domainsPath+"/:id", s.save)
	s.Post(domainsPath+"/:id/verify", s.verify)
	s.Post(domainsPath+"/:id/default", s.makeDefault)
	s.Post(domainsPath+"/:id/remove", s.remove)
}

func domainPath(id domains.ID) string {
	return domainsPath + "/" + id.String()
}

func domainFields(settings *domains.Settings) web.Bindings {
	return web.Bindings{
		web.BindText("rootUrl", &settings.RootURL), web.BindText("notFoundUrl", &settings.NotFoundURL),
		web.BindText("secondHost", &settings.SecondHost), web.BindLines("longLinkPatterns", &settings.LongLinkPatterns),
		web.BindText("brand.name", &settings.Brand.Name), web.BindText("brand.logoUrl", &settings.Brand.LogoURL),
		web.BindText("brand.color", &settings.Brand.Color),
	}
}

type domainsView struct {
	web.Frame
	Domains []domains.Domain
	Form    *web.Form
}

func (s domainScreens) list(r *web.Request) error {
	all, err := s.Domains.List(r, r.Actor)
	if err != nil {
		return err
	}
	return r.Render("settings_domains", &domainsView{Domains: all, Form: r.FormNamed("domain", nil)})
}

func (s domainScreens) add(r *web.Request) error {
	added, _, err := s.Domains.Add(r, r.Actor, r.Form.Get("host"))
	return r.FinishForm(err, s.list, domainPath(added.ID), "")
}

type domainView struct {
	web.Frame
	Domain domains.Domain
	// Own is false for the base domain in every workspace but the operator's.
	Own      bool
	BaseHost string
	// MainHost is the domain whose second host this is, or "".
	MainHost    string
	SecondHosts []web.Option
	Form        *web.Form
}

// RecordType is the kind of DNS record that can point a domain at BaseHost.
func (v *domainView) RecordType() string {
	switch address, err := netip.ParseAddr(v.BaseHost); {
	case err != nil:
		return "CNAME"
	case address.Is4():
		return "A"
	}
	return "AAAA"
}

func (s domainScreens) show(r *web.Request) error {
	all, err := s.Domains.List(r, r.Actor)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(d domains.Domain) bool { return d.ID == web.PathID[domains.ID](r) })
	if at < 0 {
		return fault.Missing("domain")
	}
	v := &domainView{
		Domain: all[at], Own: all[at].WorkspaceID == r.Actor.WorkspaceID, BaseHost: s.Directory.Base().Host,
		SecondHosts: []web.Option{{Value: "", Label: "None"}}, Form: r.FormOf("domain", domainFields(&all[at].Settings)),
	}
	for i, other := range all {
		if other.SecondHost == v.Domain.Host {
			v.MainHost = other.Host
		}
		if i != at && other.Verified && !other.Base {
			v.SecondHosts = append(v.SecondHosts, web.Option{Value: other.Host, Label: other.Host})
		}
	}
	return r.Render("settings_domain", v)
}

func (s domainScreens) save(r *web.Request) error {
	saved, err := s.Domains.Update(r, r.Actor, web.PathID[domains.ID](r), domains.Edit{
		Settings: func(settings *domains.Settings) error { return domainFields(settings).Read(r.Form.Values) },
	})
	return r.FinishForm(err, s.show, domainPath(saved.ID), "The domain's settings are saved.")
}

func (s domainScreens) verify(r *web.Request) error {
	verified, err := s.Domains.Verify(r, r.Actor, web.PathID[domains.ID](r))
	return r.FinishForm(err, s.show, domainPath(verified.ID), verified.Host+" is verified. You can make links on it now.")
}

func (s domainScreens) makeDefault(r *web.Request) error {
	chosen, err := s.Domains.Update(r, r.Actor, web.PathID[domains.ID](r), domains.Edit{Default: new(true)})
	return r.FinishForm(err, s.show, domainPath(chosen.ID), "New links now go on "+chosen.Host+".")
}

func (s domainScreens) remove(r *web.Request) error {
	return r.FinishForm(s.Domains.Remove(r, r.Actor, web.PathID[domains.ID](r)), s.show, domainsPath, "The domain is removed.")
}
