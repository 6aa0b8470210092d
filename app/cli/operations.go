package cli

type operationCommands struct{}

type operationParts struct{}

func (s *serving) wireOperations() error {
	return nil
}
