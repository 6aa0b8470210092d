// Package webhook tells a workspace's own servers what happens to its links, by Standard Webhooks.
package webhook

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/domain/webhook/packed"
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

// EventID is a visit's id, or minus the id of a link event or a conversion, which share a counter.
// That way neither a visit nor a conversion needs a second row to be an event. Queues and attempts store it so,
// and only the functions below know of the sign.
type EventID int64

// VisitEventID returns the id of a visit's event.
func VisitEventID(id visit.ID) EventID { return EventID(id) }

// LinkEventID returns the id of the event in a row of link_events.
func LinkEventID(row int64) EventID { return EventID(-row) }

// ConversionEventID returns the id of a conversion's event.
func ConversionEventID(id conversion.ID) EventID { return LinkEventID(int64(id)) }

// RowID returns the id of the visit, the link event or the conversion.
func (id EventID) RowID() int64 { return int64(max(id, -id)) }

// IsVisit reports whether the id is a visit's.
func (id EventID) IsVisit() bool {
	return id > 0
}

func (id EventID) String() string {
	if id.IsVisit() {
		return "visit_" + strconv.FormatInt(id.RowID(), 10)
	}
	return "link_" + strconv.FormatInt(id.RowID(), 10)
}

// batchID follows from the events alone, so a batch has the same id whenever it is sent.
func batchID(ids []EventID) string {
	sum := sha256.Sum256(packed.Pack(ids))
	return "batch_" + hex.EncodeToString(sum[:16])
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
