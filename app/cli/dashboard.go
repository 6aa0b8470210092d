package cli

import (
	"signpost/app/dashboard"
	"signpost/domain/share"
	"signpost/domain/stats"
)

type dashboardCommands struct {
	Demo demoCommand `cmd:"" help:"Serve a throwaway workspace of sample links and visits."`
}

func (s *serving) wireDashboard() error {
	shares := share.NewService(s.store, s.links, s.stats, s.config.BaseURL.String())
	s.api.MountShares(shares)
	d, err := dashboard.Mount(s.server, dashboard.Parts{
		Directory: s.directory, Accounts: s.accounts, Teams: s.teams, Domains: s.domains,
		Links: s.links, Tester: s.tester, Codes: s.codes, Uploads: s.uploads, Webhooks: s.webhooks,
		Visits: s.visits, Stats: s.stats, Ticker: stats.NewTicker(s.stats, s.store), Shares: shares,
	})
	if err == nil {
		s.wireSettings(d)
		d.MountAbuse(s.abuse)
	}
	return err
}
