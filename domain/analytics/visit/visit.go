// Package visit carries each visit from the click, through the journal, into the store, and reads it back.
package visit

import (
	"time"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/link"
)

type visitKind struct{}

// ID identifies a visit. Ids follow the order of commits, so a reader that polls by id misses nothing.
type ID = ident.ID[visitKind]

// Kind says how a link was reached.
type Kind string

// The kinds, as the API spells them.
const (
	// Web is a request for the short link itself.
	Web Kind = "web"
	// Open is reported by an app that the link opened.
	Open Kind = "open"
	// Install is reported by an app on its first launch.
	Install Kind = "install"
)

// Facts are what is known of a visit. They hold no address.
type Facts struct {
	At          time.Time      `json:"at"`
	LinkID      link.ID        `json:"linkId"`
	Kind        Kind           `json:"kind" enum:"web,open,install"`
	UserAgent   string         `json:"userAgent"`
	Platform    agent.Platform `json:"platform" enum:"ios,android,desktop,other"`
	Bot         bool           `json:"bot"`
	OS          string         `json:"os"`
	Browser     string         `json:"browser"`
	InApp       string         `json:"inApp" doc:"The app whose built-in browser was used."`
	Destination string         `json:"destination"`
	Variant     string         `json:"variant" doc:"The arm of the link's split: A, B and so on."`
	Referrer    string         `json:"referrer"`
	Country     string         `json:"country"`
	Region      string         `json:"region"`
	City        string         `json:"city"`
	Language    string         `json:"language"`
	QR          bool           `json:"qr" doc:"The visit came from the link's QR code."`
	UTM         link.UTM       `json:"utm,omitzero" doc:"The values that the destination received: the link's, its URL's own, or the visitor's."`
	ClickID     string         `json:"clickId,omitempty" doc:"On a link that tracks conversions, the id that the destination received."`
	SharedBy    string         `json:"sharedBy,omitempty" doc:"The app's id for the user who shared the link."`
	Params      Params         `json:"params,omitempty" doc:"The values that the link's pattern matched."`
}

// Place is where an address is. Any part may be unknown.
type Place struct {
	Country, Region, City string
}

// Visit is a stored visit, as the API and webhooks show it.
type Visit struct {
	ID       ID     `json:"id"`
	Key      string `json:"key"`
	ShortURL string `json:"shortUrl"`
	Facts
	Suspect       bool   `json:"suspect" doc:"The click looks like a mail scanner's. It may be marked a few seconds after it is first shown."`
	SuspectReason string `json:"suspectReason,omitempty" enum:"burst" doc:"burst: one client opened four of the workspace's links within five seconds."`

	DomainID domains.ID `json:"-"`
}

// Record is a visit in the journal.
type Record struct {
	Facts
	WorkspaceID account.WorkspaceID
	// EndpointID is the link's own webhook at the time of the visit.
	EndpointID link.EndpointID
	// Visitor tells visitors apart within a Day, and is another on any other day. See Salts.
	Visitor uint64
	// DaysAhead is 1 while the workspace's date is ahead of UTC's, and -1 while it is behind.
	DaysAhead Day
}

// Day returns the workspace's date at the time of the visit.
func (r *Record) Day() Day {
	return DayOf(r.At) + r.DaysAhead
}

// IsClick reports whether a person asked for the short link.
func (f *Facts) IsClick() bool {
	return f.Kind == Web && !f.Bot
}
