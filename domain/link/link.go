// Package link holds links: what they are, and how they are made, edited and found.
package link

import (
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/domains"
	"signpost/domain/link/key"
	"signpost/domain/link/preview"
)

type (
	linkKind     struct{}
	endpointKind struct{}

	// ID identifies a link. Ids count up from 1 in the order that links were made.
	ID = ident.ID[linkKind]
	// EndpointID identifies a webhook endpoint.
	EndpointID = ident.ID[endpointKind]
)

// Link is a short link. Its JSON is what the API, webhooks and exports show, so it holds no secret.
type Link struct {
	ID       ID     `json:"id"`
	Key      string `json:"key"`
	Domain   string `json:"domain"`
	ShortURL string `json:"shortUrl"`
	Spec
	HasPassword bool  `json:"hasPassword,omitempty"`
	Disabled    bool  `json:"disabled,omitempty" doc:"The operator has switched off the link, or the account that made it."`
	Clicks      int64 `json:"clicks" doc:"Visits by people."`
	ConversionTotals
	ClicksSpent int64          `json:"clicksSpent,omitempty" doc:"How much of maxClicks is used. Only an export tells."`
	CreatedAt   time.Time      `json:"createdAt"`
	UpdatedAt   time.Time      `json:"updatedAt"`
	DeletedAt   time.Time      `json:"deletedAt,omitzero" doc:"Set for a link in the trash, which keeps it for 30 days from then."`
	Health      Health         `json:"health,omitzero" doc:"Left out until the link's destinations have been checked."`
	Starred     bool           `json:"starred,omitempty" doc:"You have starred the link. Only getting or listing links tells."`
	Warnings    []Warning      `json:"warnings,omitempty" doc:"Fields that will not do what they seem to."`
	Variants    []VariantLabel `json:"variants,omitempty" doc:"The letter in the stats of each URL that the split has or had."`

	WorkspaceID  account.WorkspaceID `json:"-"`
	DomainID     domains.ID          `json:"-"`
	PasswordHash string              `json:"-"`
	// EndpointID is the endpoint that WebhookURL made.
	EndpointID EndpointID `json:"-"`
	// Admitted is how many people count against MaxClicks. It is 0 for a link with no cap.
	Admitted int64 `json:"-"`
	// Params are set on the copy of a pattern's link that has been filled for one path.
	Params key.Values `json:"-"`
	// Long is set for a Firebase long link, which its URL describes. It is stored nowhere, and so has no id and no visits.
	Long bool `json:"-"`
	// FetchedHead holds the destination's own tags, once they have been fetched.
	FetchedHead string `json:"-"`
	// SplitHistory holds the split's URLs in the order of their letters, once an edit has changed them.
	SplitHistory []string `json:"-"`
}

// Guarded reports whether the link has a password or a click cap, so that its destination must not be revealed.
func (l *Link) Guarded() bool {
	return l.PasswordHash != "" || l.MaxClicks > 0
}

// InTrash reports whether the link is deleted, and can be restored.
func (l *Link) InTrash() bool {
	return !l.DeletedAt.IsZero()
}

// HasPreview reports whether a chat crawler has tags to read on this link.
func (l *Link) HasPreview() bool {
	return l.Preview != preview.Preview{} || l.FetchedHead != "" && !l.Guarded()
}

// Card returns the link's preview. Fetched tags describe the destination, so a guarded link leaves them out.
func (l *Link) Card() preview.Card {
	if l.Guarded() {
		return preview.Compose(l.Preview, "")
	}
	return preview.Compose(l.Preview, l.FetchedHead)
}

// Present fills in the fields that follow from others.
func (l *Link) Present(on *domains.Domain) {
	l.Domain, l.ShortURL, l.HasPassword = on.Host, on.ShortURL(l.Key), l.PasswordHash != ""
	if l.Pattern() != nil {
		l.ShortURL = on.Origin + "/" + l.Key // with its braces, for a program to fill in
	}
	l.Variants = l.variantLabels()
}

// Slot groups the keys of a domain that have the same key.Fold, and so could be mistaken for each other.
type Slot struct {
	DomainID domains.ID
	Fold     string
}

// SlotOf returns the slot in which a key, or a path that someone typed, belongs.
func SlotOf(domain domains.ID, text string) Slot {
	return Slot{DomainID: domain, Fold: key.Fold(text)}
}

// String is the subject of a change.Keys.
func (s Slot) String() string {
	return s.DomainID.String() + "/" + s.Fold
}

// ParseSlot reads what String wrote.
func ParseSlot(subject string) (Slot, bool) {
	domain, fold, ok := strings.Cut(subject, "/")
	return Slot{DomainID: ident.Parse[domains.ID](domain), Fold: fold}, ok
}
