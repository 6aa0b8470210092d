package store

import (
	"signpost/domain/link"
	"signpost/domain/visit"
	"signpost/domain/webhook"
)

// attachEndpoints sets each link's EndpointID from its WebhookURL, making the endpoint if it is missing.
func (t *tx) attachEndpoints(links []*link.Link) error {
	return nil
}

// queueLinkEvents runs in the transaction that changes the links.
func (t *tx) queueLinkEvents(event webhook.EventType, links []*link.Link) error {
	return nil
}

// queueVisitEvents runs in the transaction that stores the records, whose ids count up from first.
func (t *tx) queueVisitEvents(first visit.ID, records []visit.Record) error {
	return nil
}
