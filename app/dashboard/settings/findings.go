package settings

import (
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
)

type findingsView struct {
	web.Frame
	// Domain is nil for the server's own check.
	Domain   *domains.Domain
	Findings []doctor.Finding
}

func (s screens) checkDomain(r *web.Request) error {
	domain, err := s.Domains.Get(r, r.Actor, web.PathID[domains.ID](r))
	if err != nil {
		return err
	}
	findings, err := s.Doctor.CheckDomain(r, r.Actor, domain.ID)
	if err != nil {
		return err
	}
	return r.Render("settings_findings", &findingsView{Domain: &domain, Findings: worstFirst(findings)})
}

func (s screens) checkServer(r *web.Request) error {
	findings, err := s.Doctor.CheckServer(r, r.Actor)
	if err != nil {
		return err
	}
	return r.Render("settings_findings", &findingsView{Findings: worstFirst(findings)})
}

func worstFirst(findings []doctor.Finding) []doctor.Finding {
	weights := map[doctor.Level]int{doctor.Problem: 2, doctor.Warning: 1}
	slices.SortStableFunc(findings, func(a, b doctor.Finding) int { return weights[b.Level] - weights[a.Level] })
	return findings
}
