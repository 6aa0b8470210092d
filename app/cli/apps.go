package cli

import (
	"net"
	"net/http"
	"time"

	"signpost/app/firebase"
	"signpost/app/redirect"
	"signpost/domain/click"
	"signpost/domain/doctor"
	"signpost/domain/domains"
	"signpost/domain/stats"
	"signpost/infra/dns"
	"signpost/infra/mail"
	"signpost/infra/outbound"
)

type appCommands struct {
	Domain domainCommands `cmd:"" help:"Add and verify short domains."`
	Test   testCommand    `cmd:"" help:"Say what a link does on each device, and why, without counting a visit."`
	Doctor doctorCommand  `cmd:"" help:"Check the database, the mail server and each domain's association files."`
}

type appParts struct {
	domains  *domains.Service
	tester   *click.Tester
	doctor   *doctor.Service
	redirect *redirect.Handler
}

func (s *serving) wireApps() (err error) {
	s.domains, s.tester, s.doctor = s.newDomains(), s.newTester(), s.newDoctor(s.guard.Transport())
	s.api.MountDomains(s.domains, s.doctor)
	s.api.MountApps(s.domains)
	s.api.MountOpens(click.NewApps(s.clicks, s.directory, s.store))
	s.api.MountTester(s.tester)
	(&firebase.API{
		Server: s.server, Tokens: s.api, Links: s.links, Tester: s.tester, Platforms: stats.NewPlatforms(s.stats, s.store),
	}).Mount()
	s.tasks.every(time.Hour, "forgetting expired install tokens", s.store.SweepRedemptions)

	if s.redirect, err = redirect.New(s.server, s.clicks, s.directory); err != nil {
		return err
	}
	s.redirect.MountFixedPaths()
	return nil
}

func (s *serving) wireRedirect() error {
	s.api.Seal()
	s.redirect.MountLinks()
	return nil
}

func (p *product) newDomains() *domains.Service {
	return domains.NewService(p.store, p.directory, dns.Resolver{Resolver: net.DefaultResolver})
}

func (p *product) newTester() *click.Tester {
	return &click.Tester{Links: p.linkCache, Caps: p.store, Agents: p.agents, Domains: p.directory}
}

func (p *product) newDoctor(transport http.RoundTripper) *doctor.Service {
	parts := doctor.Parts{Domains: p.newDomains(), Directory: p.directory, Files: outbound.NewFileFetcher(transport), Database: p.store.Ping}
	if smtp, ok := p.mailer.(*mail.SMTP); ok {
		parts.Mail = smtp.Check
	}
	return doctor.NewService(parts)
}
