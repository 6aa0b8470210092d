// Package webhook tells a workspace's own servers what happens to its links, by Standard Webhooks.
package webhook

// EventType says what happened.
type EventType string

// The types of event.
const (
	LinkCreated EventType = "link.created"
	LinkUpdated EventType = "link.updated"
	LinkDeleted EventType = "link.deleted"
)
