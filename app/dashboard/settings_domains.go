package dashboard

import (
	"net/netip"
	"slices"

	"signpost/domain/base/fault"
	"signpost/domain/domains"
)

const domainsPath = settingsPath + "/domains"

type domainScreens struct{ *Dashboard }

func (s domainScreens) mount() {
	s.get(domainsPath, s.list)
	s.post(domainsPath, s.add)
	s.get(domainsPath+"/:id", s.show)
	s.post(domainsPath+"/:id", s.save)
	s.post(domainsPath+"/:id/verify", s.verify)
	s.post(domainsPath+"/:id/default", s.makeDefault)
	s.post(domainsPath+"/:id/remove", s.remove)
}

func domainPath(id domains.ID) string {
	return domainsPath + "/" + id.String()
}

func domainFields(settings *domains.Settings) bindings {
	return bindings{
		bindText("rootUrl", &settings.RootURL), bindText("notFoundUrl", &settings.NotFoundURL),
		bindText("secondHost", &settings.SecondHost), bindLines("longLinkPatterns", &settings.LongLinkPatterns),
	}
}

type domainsView struct {
	settingsFrame
	Domains []domains.Domain
	Form    *form
}

func (s domainScreens) list(r *request) error {
	all, err := s.Domains.List(r, r.actor)
	if err != nil {
		return err
	}
	return r.render("settings_domains", &domainsView{settingsFrame: r.settingsFrame(), Domains: all, Form: r.formNamed("domain", nil)})
}

func (s domainScreens) add(r *request) error {
	added, _, err := s.Domains.Add(r, r.actor, r.form.Get("host"))
	return r.conclude(err, s.list, domainPath(added.ID), "")
}

type domainView struct {
	settingsFrame
	Domain domains.Domain
	// Own is false for the base domain in every workspace but the operator's.
	Own      bool
	BaseHost string
	// MainHost is the domain whose second host this is, or "".
	MainHost    string
	SecondHosts []option
	Form        *form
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

func (s domainScreens) show(r *request) error {
	all, err := s.Domains.List(r, r.actor)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(d domains.Domain) bool { return d.ID == settingID[domains.ID](r) })
	if at < 0 {
		return fault.Missing("domain")
	}
	v := &domainView{
		settingsFrame: r.settingsFrame(), Domain: all[at], Own: all[at].WorkspaceID == r.actor.WorkspaceID, BaseHost: s.Directory.Base().Host,
		SecondHosts: []option{{"", "None"}}, Form: r.formOf("domain", domainFields(&all[at].Settings)),
	}
	for i, other := range all {
		if other.SecondHost == v.Domain.Host {
			v.MainHost = other.Host
		}
		if i != at && other.Verified && !other.Base {
			v.SecondHosts = append(v.SecondHosts, option{other.Host, other.Host})
		}
	}
	return r.render("settings_domain", v)
}

func (s domainScreens) save(r *request) error {
	saved, err := s.Domains.Update(r, r.actor, settingID[domains.ID](r), domains.Edit{
		Settings: func(settings *domains.Settings) error { return domainFields(settings).read(r.form.Values) },
	})
	return r.conclude(err, s.show, domainPath(saved.ID), "The domain's settings are saved.")
}

func (s domainScreens) verify(r *request) error {
	verified, err := s.Domains.Verify(r, r.actor, settingID[domains.ID](r))
	return r.conclude(err, s.show, domainPath(verified.ID), verified.Host+" is verified. You can make links on it now.")
}

func (s domainScreens) makeDefault(r *request) error {
	chosen, err := s.Domains.Update(r, r.actor, settingID[domains.ID](r), domains.Edit{Default: new(true)})
	return r.conclude(err, s.show, domainPath(chosen.ID), "New links now go on "+chosen.Host+".")
}

func (s domainScreens) remove(r *request) error {
	return r.conclude(s.Domains.Remove(r, r.actor, settingID[domains.ID](r)), s.show, domainsPath, "The domain is removed.")
}
