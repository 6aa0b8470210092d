package cli

type dashboardCommands struct{}

func (s *serving) wireDashboard() error {
	return nil
}
