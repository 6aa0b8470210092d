// Package change names the writes that make something cached stale, in this process or in another.
package change

// Topic is a kind of cached thing.
type Topic string

// The topics. Their values are stored, so they never change.
const (
	// Keys concerns one key.Slot: a link in it was made, edited or deleted.
	Keys Topic = "keys"
	// Patterns concerns the patterns of one domain and prefix: one was added.
	Patterns Topic = "patterns"
	// ExactKeys concerns one key.Slot that starts like a pattern: it has gained a key.
	ExactKeys Topic = "exact_keys"
	// Access concerns credentials, memberships and roles.
	Access Topic = "access"
	// Domains concerns short domains and their apps.
	Domains Topic = "domains"
	// Blocklist concerns one host that was blocked or unblocked.
	Blocklist Topic = "blocklist"
	// Settings concerns the settings of workspaces.
	Settings Topic = "settings"
)

// Topics lists every topic.
var Topics = []Topic{Keys, Patterns, ExactKeys, Access, Domains, Blocklist, Settings}

// Change says that something went stale.
type Change struct {
	Topic Topic
	// Subject narrows the topic. Empty means all of it.
	Subject string
}
