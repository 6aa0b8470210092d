package dashboard

import (
	"slices"

	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
)

type findingScreens struct{ *Dashboard }

func (s findingScreens) mount() {
	s.get(domainsPath+"/:id/findings", s.checkDomain)
	s.get(settingsPath+"/server", s.checkServer)
}

type findingsView struct {
	settingsFrame
	// Domain is nil for the server's own check.
	Domain   *domains.Domain
	Findings []doctor.Finding
}

func (s findingScreens) checkDomain(r *request) error {
	domain, err := s.Domains.Get(r, r.actor, settingID[domains.ID](r))
	if err != nil {
		return err
	}
	findings, err := s.Doctor.CheckDomain(r, r.actor, domain.ID)
	if err != nil {
		return err
	}
	return r.render("settings_findings", &findingsView{Domain: &domain, Findings: worstFirst(findings)})
}

func (s findingScreens) checkServer(r *request) error {
	findings, err := s.Doctor.CheckServer(r, r.actor)
	if err != nil {
		return err
	}
	return r.render("settings_findings", &findingsView{Findings: worstFirst(findings)})
}

func worstFirst(findings []doctor.Finding) []doctor.Finding {
	weights := map[doctor.Level]int{doctor.Problem: 2, doctor.Warning: 1}
	slices.SortStableFunc(findings, func(a, b doctor.Finding) int { return weights[b.Level] - weights[a.Level] })
	return findings
}
