package cli

import "signpost/app/dashboard"

type dashboardCommands struct{}

func (s *serving) wireDashboard() error {
	_, err := dashboard.Mount(s.server, dashboard.Parts{Directory: s.directory, Accounts: s.accounts, Links: s.links})
	return err
}
