package cli

type transferCommands struct{}

type transferParts struct{}

func (s *serving) wireTransfer() error {
	return nil
}
