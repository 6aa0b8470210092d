// Package webhook tells a workspace's own servers what happens to its links, by Standard Webhooks.
package webhook

import (
	"time"

	"signpost/domain/analytics/visit"
)

// EventType says what happened.
type EventType string

// The types of event that an endpoint can subscribe to.
const (
	LinkVisited   EventType = "link.visited"
	LinkOpened    EventType = "link.opened"
	LinkInstalled EventType = "link.installed"
	LinkConverted EventType = "link.converted"
	LinkCreated   EventType = "link.created"
	LinkUpdated   EventType = "link.updated"
	LinkDeleted   EventType = "link.deleted"
	LinkBroken    EventType = "link.broken"
	LinkRecovered EventType = "link.recovered"
)

// The types of body that need no subscription.
const (
	Batch EventType = "batch"
	Test  EventType = "webhook.test"
)

// EventTypes lists what an endpoint can subscribe to.
var EventTypes = []EventType{
	LinkVisited, LinkOpened, LinkInstalled, LinkConverted, LinkCreated, LinkUpdated, LinkDeleted, LinkBroken, LinkRecovered,
}

func typeOfVisit(kind visit.Kind) EventType {
	switch kind {
	case visit.Open:
		return LinkOpened
	case visit.Install:
		return LinkInstalled
	default:
		return LinkVisited
	}
}

// Event is the body of a request, or an item of a batch.
type Event[Data any] struct {
	ID        string    `json:"id" doc:"The same on every retry and replay."`
	Type      EventType `json:"type"`
	Timestamp time.Time `json:"timestamp" doc:"When it happened."`
	Data      Data      `json:"data"`
}

// payload is an Event with any kind of data.
type payload interface {
	occurredAt() time.Time
}

func (e *Event[Data]) occurredAt() time.Time {
	return e.Timestamp
}

func batchOf(id string, events []payload) payload {
	return &Event[[]payload]{ID: id, Type: Batch, Timestamp: events[0].occurredAt(), Data: events}
}

// TestData is the data of a test event.
type TestData struct {
	EndpointID EndpointID `json:"endpointId"`
}
