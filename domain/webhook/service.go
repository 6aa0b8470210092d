package webhook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// How long a rotated secret goes on signing.
const (
	DefaultOverlap = 24 * time.Hour
	MaxOverlap     = 7 * 24 * time.Hour
)

// Store keeps endpoints and their logs.
type Store interface {
	Endpoint(ctx context.Context, workspace account.WorkspaceID, id EndpointID) (Endpoint, error)
	Endpoints(ctx context.Context, workspace account.WorkspaceID, filter EndpointFilter) ([]Endpoint, error)
	// WriteEndpoints runs write in a transaction, during which no link and no queue changes.
	WriteEndpoints(ctx context.Context, workspace account.WorkspaceID, write func(Tx) error) error
	Attempts(ctx context.Context, id EndpointID, filter AttemptFilter) ([]Attempt, error)
	Attempt(ctx context.Context, id EndpointID, attempt AttemptID) (Attempt, error)
	// LogAttempt gives the attempt its id.
	LogAttempt(ctx context.Context, id EndpointID, attempt *Attempt) error
	// PastEvents returns the stored events of a range that the endpoint wants, at most limit of them.
	PastEvents(ctx context.Context, endpoint Endpoint, from, to time.Time, limit int) ([]EventID, error)
}

// Tx is one workspace's part of the store within WriteEndpoints.
type Tx interface {
	Endpoint(id EndpointID) (Endpoint, error)
	// EndpointIDAt returns 0 for a URL that has no endpoint.
	EndpointIDAt(url string) (EndpointID, error)
	// Add makes an endpoint with no events.
	Add(url string) (Endpoint, error)
	// Update returns a Conflict fault if another endpoint has the URL.
	Update(endpoint Endpoint) error
	Delete(id EndpointID) error
	CountSubscribed() (int64, error)
	// CountLinks counts those of the links that are, or were, the workspace's.
	CountLinks(ids []link.ID) (int64, error)
	// NamedByLink reports whether the endpoint is some link's webhookUrl.
	NamedByLink(id EndpointID) (bool, error)
	Queue(id EndpointID, events []EventID) error
	// QueueAgain queues the events to leave together at once, or brings them forward if they are waiting for a retry.
	QueueAgain(id EndpointID, events []EventID) error
}

// Service holds the use cases of endpoints.
type Service struct {
	store  Store
	poster Poster
	screen weburl.Screen
	audit  *account.AuditLog

	tests, replays *limit.Limiter[account.WorkspaceID]
}

// NewService returns the webhook use cases. screen refuses a URL that poster would never call.
func NewService(store Store, poster Poster, screen weburl.Screen, audit *account.AuditLog) *Service {
	return &Service{
		store: store, poster: poster, screen: screen, audit: audit,
		tests:   limit.New[account.WorkspaceID]("test events", 60, time.Minute),
		replays: limit.New[account.WorkspaceID]("replays", 30, time.Minute),
	}
}

// Get returns one of the workspace's endpoints, such as a link's by its EndpointID.
func (s *Service) Get(ctx context.Context, actor account.Actor, id EndpointID) (Endpoint, error) {
	found, err := s.find(ctx, actor, account.Read, id)
	return found.shownTo(actor), err
}

// EndpointFilter picks a page of endpoints, oldest first.
type EndpointFilter struct {
	// Orphaned keeps to those whose URL was chosen by someone who can no longer edit the workspace.
	Orphaned bool
	After    EndpointID
	Limit    int
}

// List returns a page of endpoints.
func (s *Service) List(ctx context.Context, actor account.Actor, filter EndpointFilter) ([]Endpoint, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	endpoints, err := s.store.Endpoints(ctx, actor.WorkspaceID, filter)
	for i := range endpoints {
		endpoints[i] = endpoints[i].shownTo(actor)
	}
	return endpoints, err
}

// Adopt records that an owner wants an orphaned endpoint to go on.
func (s *Service) Adopt(ctx context.Context, actor account.Actor, id EndpointID) (Endpoint, error) {
	if err := actor.May(account.Manage); err != nil {
		return Endpoint{}, err
	}
	return s.change(ctx, actor, account.WebhookEdited, byID(id), func(_ Tx, e *Endpoint) error {
		e.setCreator(actor)
		return nil
	})
}

func (e *Endpoint) setCreator(actor account.Actor) {
	e.CreatorID, e.CreatedBy, e.Orphaned = actor.UserID, actor.Email, false
}

// ExistsError refuses to add an endpoint for a URL that has one.
type ExistsError struct {
	ID EndpointID
}

func (e ExistsError) Error() string { return e.Unwrap().Error() }

func (ExistsError) Unwrap() error {
	return &fault.Error{Kind: fault.Conflict, Field: "url", Message: "has a webhook already, which was left as it is"}
}

// Add makes an endpoint, or returns an ExistsError.
func (s *Service) Add(ctx context.Context, actor account.Actor, settings Settings) (Endpoint, error) {
	return s.configure(ctx, actor, account.WebhookAdded, &settings, func(tx Tx) (Endpoint, error) {
		if settings.URL == "" {
			return Endpoint{}, fault.Field("url", "is required")
		}
		switch existing, err := tx.EndpointIDAt(settings.URL); {
		case err != nil:
			return Endpoint{}, err
		case existing != 0:
			return Endpoint{}, ExistsError{ID: existing}
		}
		if settings.Events == nil {
			settings.Events = []EventType{LinkVisited}
		}
		added, err := tx.Add(settings.URL)
		added.setCreator(actor)
		return added, err
	})
}

// AddOrEdit is Add, or Edit for the endpoint that the URL has.
func (s *Service) AddOrEdit(ctx context.Context, actor account.Actor, settings Settings) (Endpoint, error) {
	added, err := s.Add(ctx, actor, settings)
	if existing, ok := errors.AsType[ExistsError](err); ok {
		return s.Edit(ctx, actor, existing.ID, settings)
	}
	return added, err
}

// Edit changes the settings that are given. The backlog follows a new URL.
func (s *Service) Edit(ctx context.Context, actor account.Actor, id EndpointID, settings Settings) (Endpoint, error) {
	return s.configure(ctx, actor, account.WebhookEdited, &settings, byID(id))
}

// Pause stops sending. Events wait.
func (s *Service) Pause(ctx context.Context, actor account.Actor, id EndpointID) (Endpoint, error) {
	return s.change(ctx, actor, account.WebhookPaused, byID(id), func(_ Tx, e *Endpoint) error {
		e.State = Paused
		return nil
	})
}

// Resume starts sending at once, to an endpoint that is paused, disabled or backing off.
func (s *Service) Resume(ctx context.Context, actor account.Actor, id EndpointID) (Endpoint, error) {
	return s.change(ctx, actor, account.WebhookResumed, byID(id), func(_ Tx, e *Endpoint) error {
		e.resume()
		return nil
	})
}

// Rotate makes a new secret. The one before signs beside it for the overlap.
func (s *Service) Rotate(ctx context.Context, actor account.Actor, id EndpointID, overlap time.Duration) (Endpoint, error) {
	return s.change(ctx, actor, account.WebhookRotated, byID(id), func(_ Tx, e *Endpoint) error {
		if overlap < 0 || overlap > MaxOverlap {
			return fault.Field("overlapSeconds", "must be from 0 to %.0f", MaxOverlap.Seconds())
		}
		e.FormerSecret, e.FormerSecretUntil, e.Secret = e.Secret, clock.Now().Add(overlap), NewSecret()
		return nil
	})
}

// Delete removes an endpoint with its backlog and its log, unless a link names it.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id EndpointID) error {
	endpoint, err := s.find(ctx, actor, account.Write, id)
	if err != nil {
		return err
	}
	err = s.store.WriteEndpoints(ctx, actor.WorkspaceID, func(tx Tx) error {
		if err := refuseIfNamed(tx, id); err != nil {
			return err
		}
		return tx.Delete(id)
	})
	if err == nil {
		s.record(ctx, actor, account.WebhookRemoved, &endpoint)
	}
	return err
}

// record names the endpoint's host alone, since the rest of a URL may be a credential.
func (s *Service) record(ctx context.Context, actor account.Actor, action account.Action, e *Endpoint) {
	s.audit.Record(ctx, actor, action, "endpoint %s on %s", e.ID, weburl.Host(e.URL))
}

// refuseIfNamed keeps a link from showing a webhookUrl that gets nothing.
func refuseIfNamed(tx Tx, id EndpointID) error {
	named, err := tx.NamedByLink(id)
	if named {
		return fault.New(fault.Conflict, "a link has this URL as its webhook; edit the link first, or pause the endpoint")
	}
	return err
}

func (s *Service) find(ctx context.Context, actor account.Actor, scope account.Scope, id EndpointID) (Endpoint, error) {
	if err := cmp.Or(actor.May(scope), actor.May(account.Read)); err != nil {
		return Endpoint{}, err
	}
	return s.store.Endpoint(ctx, actor.WorkspaceID, id)
}

type finder func(Tx) (Endpoint, error)

func byID(id EndpointID) finder {
	return func(tx Tx) (Endpoint, error) { return tx.Endpoint(id) }
}

func (s *Service) change(
	ctx context.Context, actor account.Actor, action account.Action, find finder, edit func(Tx, *Endpoint) error,
) (changed Endpoint, err error) {
	if err := actor.MayDisclose(); err != nil {
		return Endpoint{}, err
	}
	err = s.store.WriteEndpoints(ctx, actor.WorkspaceID, func(tx Tx) (err error) {
		if changed, err = find(tx); err != nil {
			return err
		}
		changed.extendGap()
		if err := edit(tx, &changed); err != nil {
			return err
		}
		return tx.Update(changed)
	})
	if err == nil {
		s.record(ctx, actor, action, &changed)
	}
	return changed.shownTo(actor), err
}

func (s *Service) configure(
	ctx context.Context, actor account.Actor, action account.Action, settings *Settings, find finder,
) (Endpoint, error) {
	cleanAndFind := func(tx Tx) (Endpoint, error) {
		if err := settings.clean(s.screen); err != nil {
			return Endpoint{}, err
		}
		return find(tx)
	}
	return s.change(ctx, actor, action, cleanAndFind, func(tx Tx, e *Endpoint) error {
		before := *e
		settings.applyTo(e)
		if e.URL != before.URL {
			e.setCreator(actor)
		}
		return allowChange(tx, &before, e)
	})
}

func allowChange(tx Tx, before, after *Endpoint) error {
	if after.URL != before.URL {
		if err := refuseIfNamed(tx, after.ID); err != nil {
			return err
		}
	}
	subscribed, err := tx.CountSubscribed()
	if err != nil {
		return err
	}
	if len(before.Events) == 0 && len(after.Events) > 0 && subscribed >= MaxSubscribed {
		return fault.Field("events", "a workspace may have %d endpoints with events", MaxSubscribed)
	}
	own, err := tx.CountLinks(after.LinkIDs)
	if err == nil && own != int64(len(after.LinkIDs)) {
		return fault.Field("linkIds", "holds an id that is none of this workspace's links")
	}
	return err
}
