package cli

type teamParts struct{}

func (s *serving) wireTeams() error {
	return nil
}
