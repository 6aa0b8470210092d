package cli

type webhookCommands struct{}

type webhookParts struct{}

func (s *serving) wireWebhooks() error {
	return nil
}
