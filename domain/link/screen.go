package link

import "signpost/domain/fault"

// WebhookScreen refuses a webhookUrl that the outbound guard would never let through,
// so that the mistake shows when it is typed rather than in a log.
type WebhookScreen func(url string) error

// Check implements Screen.
func (guard WebhookScreen) Check(field URLField) error {
	if field.Name != "webhookUrl" {
		return nil
	}
	return fault.At(field.Name, guard(*field.Value))
}
