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

// URLScreen puts every URL of a link through one check.
type URLScreen func(url string) error

// Check implements Screen.
func (check URLScreen) Check(field URLField) error {
	return fault.At(field.Name, check(*field.Value))
}
