package webhook

import (
	"crypto/rand"
	"encoding/base64"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// EndpointID identifies an endpoint.
type EndpointID = link.EndpointID

// State says whether an endpoint is being sent to.
type State string

// The states, as the API spells them.
const (
	Active State = "active"
	// Paused endpoints collect their events for later.
	Paused State = "paused"
	// Disabled endpoints answered 410 or failed for days. They keep their backlog and collect nothing new.
	Disabled State = "disabled"
)

// Endpoint is a URL that gets events. A workspace has one for each URL, however many links name it.
type Endpoint struct {
	ID  EndpointID `json:"id"`
	URL string     `json:"url" doc:"Without the write scope, only its scheme and host."`
	Subscription
	BatchSize int               `json:"batchSize"`
	Headers   map[string]string `json:"headers,omitempty" doc:"Shown only with the write scope."`
	Secret    string            `json:"secret,omitempty" doc:"Signs each request. Shown only with the write scope."`
	// FormerSecret signs beside Secret until FormerSecretUntil.
	FormerSecret      string    `json:"-"`
	FormerSecretUntil time.Time `json:"formerSecretUntil,omitzero" doc:"When the secret before this one stops signing."`
	State             State     `json:"state" enum:"active,paused,disabled"`
	Health
	Backlog int64 `json:"backlog" doc:"Events that have yet to be delivered."`
	// BacklogExpiresAt is zero for an empty backlog.
	BacklogExpiresAt time.Time `json:"backlogExpiresAt,omitzero" doc:"When the oldest of them is dropped, unless it is delivered first."`
	Gap              Gap       `json:"gap,omitzero" doc:"The period whose events it has missed, until that is replayed or dismissed."`
	CreatedAt        time.Time `json:"createdAt"`
	CreatedBy        string    `json:"createdBy,omitempty" doc:"The address of the member who chose its URL."`
	Orphaned         bool      `json:"orphaned,omitempty" doc:"That member has left, or is now a viewer. An owner should adopt, pause or delete it."`

	WorkspaceID account.WorkspaceID `json:"-"`
	CreatorID   account.UserID      `json:"-"`
}

// Subscription says what an endpoint gets.
type Subscription struct {
	Events  []EventType `json:"events" nullable:"false" doc:"What it gets besides the visits of links that name it as their webhookUrl."`
	LinkIDs []link.ID   `json:"linkIds" nullable:"false" doc:"The links that events is about. Empty: the whole workspace."`
	Bots    bool        `json:"bots" doc:"Whether it gets visits by bots."`
}

// Wants reports whether the subscription covers an event of a link.
func (s *Subscription) Wants(event EventType, about link.ID) bool {
	_, chosen := slices.BinarySearch(s.LinkIDs, about)
	return (chosen || len(s.LinkIDs) == 0) && slices.Contains(s.Events, event)
}

// WantsVisit is Wants for a visit. named says that its link has the endpoint as its webhookUrl.
func (s *Subscription) WantsVisit(facts *visit.Facts, named bool) bool {
	return (s.Bots || !facts.Bot) && (named || s.Wants(typeOfVisit(facts.Kind), facts.LinkID))
}

// NewSecret returns a signing secret in the form that Standard Webhooks libraries take.
func NewSecret() string {
	var key [32]byte
	rand.Read(key[:])
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

func (e *Endpoint) batched() bool {
	return e.BatchSize > 1
}

func (e *Endpoint) message(id string, body []byte) Message {
	secrets := []string{e.Secret}
	if time.Now().Before(e.FormerSecretUntil) {
		secrets = append(secrets, e.FormerSecret)
	}
	return Message{URL: e.URL, Headers: e.Headers, Secrets: secrets, ID: id, Body: body}
}

// extendGap brings the gap of a disabled endpoint up to now, since that collects no events.
func (e *Endpoint) extendGap() {
	if e.State == Disabled {
		e.Gap = e.Gap.Including(time.Now())
	}
}

// shownTo leaves out what the actor may not see.
func (e Endpoint) shownTo(actor account.Actor) Endpoint {
	if !actor.Can(account.Write) {
		e.URL, e.Secret, e.FormerSecret, e.Headers = weburl.Redacted(e.URL), "", "", nil
	}
	e.extendGap()
	if time.Now().After(e.FormerSecretUntil) {
		e.FormerSecretUntil = time.Time{}
	}
	return e
}
