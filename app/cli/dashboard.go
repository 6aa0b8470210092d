package cli

import "signpost/app/dashboard"

type dashboardCommands struct{}

func (s *serving) wireDashboard() error {
	d, err := dashboard.Mount(s.server, dashboard.Parts{Directory: s.directory, Accounts: s.accounts, Links: s.links})
	if err == nil {
		s.wireSettings(d)
	}
	return err
}
