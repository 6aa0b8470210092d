// Package health finds the links whose destinations are dead, and tells their workspaces.
package health

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// checkTimeout bounds a check that a member waits for.
const checkTimeout = 45 * time.Second

var errOff = fault.New(fault.Conflict, "this server fetches no destinations; its operator can set SIGNPOST_FETCH_PREVIEWS to true")

// Store keeps each link's Record, and when it is next checked.
type Store interface {
	Link(ctx context.Context, workspace account.WorkspaceID, id link.ID) (link.Link, error)
	// SaveHealth replaces a link's record with what next makes of it, and queues the webhook event of a link that
	// broke or recovered. It does nothing if the link has been edited or deleted since it was read.
	SaveHealth(ctx context.Context, checked *link.Link, next func(Record) Record) error

	// LeaseChecks reports true to one caller, and false to all others until the lease has run out.
	LeaseChecks(ctx context.Context, lease time.Duration) (bool, error)
	// ScheduleNewLinks gives the links that have no record one that is due at the given time.
	ScheduleNewLinks(ctx context.Context, dueAt time.Time) error
	// ClaimDueLinks returns the links that have been due for longest, and makes them due again at the given time.
	ClaimDueLinks(ctx context.Context, limit int, dueAgainAt time.Time) ([]link.Link, error)
	PostponeChecks(ctx context.Context, ids []link.ID, dueAt time.Time) error

	// DigestsDue returns the workspaces that have a link which broke before brokenBefore and that no mail has named,
	// and that have had no mail since mailedBefore.
	DigestsDue(ctx context.Context, brokenBefore, mailedBefore time.Time) ([]account.WorkspaceID, error)
	// ClaimDigest marks those links as mailed at the given time, and returns their ids to one caller.
	ClaimDigest(ctx context.Context, workspace account.WorkspaceID, at time.Time) ([]link.ID, error)
	// ReleaseDigest undoes ClaimDigest.
	ReleaseDigest(ctx context.Context, workspace account.WorkspaceID, at time.Time) error
	FindLinks(ctx context.Context, query *link.Query) (links []link.Link, more bool, err error)
}

// Parts are what a Service works with.
type Parts struct {
	Store   Store
	Links   *link.Service
	Domains *domains.Directory
	// Prober is nil where the server fetches nothing.
	Prober Prober
	Owners Owners
	Mailer account.Mailer
}

// Service checks destinations.
type Service struct {
	Parts
	checks *limit.Limiter[account.WorkspaceID]
	// hostLocks are picked by a hash of the host, so that their number is fixed. Hosts that share one wait for each other.
	hostLocks [256]chan struct{}
}

// NewService returns the use cases of checking destinations.
func NewService(parts Parts) *Service {
	s := &Service{Parts: parts, checks: limit.New[account.WorkspaceID]("checks of links", 120, time.Minute)}
	for i := range s.hostLocks {
		s.hostLocks[i] = make(chan struct{}, 1)
	}
	return s
}

// Enabled reports whether this server checks destinations at all.
func (s *Service) Enabled() bool {
	return s.Prober != nil
}

// Check checks a link's destinations now, and returns the link with its new health.
func (s *Service) Check(ctx context.Context, actor account.Actor, id link.ID) (link.Link, error) {
	if err := actor.May(account.Write); err != nil {
		return link.Link{}, err
	}
	found, err := s.Links.Get(ctx, actor, id)
	if err != nil {
		return link.Link{}, err
	}
	if !s.Enabled() {
		return link.Link{}, errOff
	}
	if err := s.checks.Unless(actor.Unmetered).Take(actor.WorkspaceID); err != nil {
		return link.Link{}, err
	}
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err := s.save(ctx, &found, probeDestinations(limited, &found, s.probeThrottled)); err != nil {
		return link.Link{}, err
	}
	return s.Links.Get(ctx, actor, id)
}

func (s *Service) save(ctx context.Context, checked *link.Link, found finding) error {
	checked.Present(s.Domains.ByID(checked.DomainID))
	return s.Store.SaveHealth(ctx, checked, func(before Record) Record { return before.after(found) })
}
