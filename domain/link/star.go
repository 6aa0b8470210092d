package link

import (
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// MaxStars bounds one member's stars, so that a list can read them all.
const MaxStars = 5000

// StarStore keeps each member's stars.
type StarStore interface {
	// Stars returns all the links that a member has starred, oldest first.
	Stars(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]ID, error)
	SetStar(ctx context.Context, workspace account.WorkspaceID, user account.UserID, id ID, starred bool) error
}

// Star sets or clears the actor's own star on a link. Nobody else sees it, so a viewer may too.
func (s *Service) Star(ctx context.Context, actor account.Actor, id ID, starred bool) error {
	found, err := s.Get(ctx, actor, id)
	if err != nil || found.Starred == starred {
		return err
	}
	stars, err := s.store.Stars(ctx, actor.WorkspaceID, actor.UserID)
	if err != nil {
		return err
	}
	if starred && len(stars) >= MaxStars {
		return fault.New(fault.Invalid, "you have starred %d links, which is the most that one member can", MaxStars)
	}
	return s.store.SetStar(ctx, actor.WorkspaceID, actor.UserID, id, starred)
}

// show completes stored links for the member who asked for them. A webhook's URL is often its credential.
func (s *Service) show(ctx context.Context, actor account.Actor, links []Link) error {
	stars, err := s.store.Stars(ctx, actor.WorkspaceID, actor.UserID)
	for i := range links {
		s.present(&links[i])
		_, links[i].Starred = slices.BinarySearch(stars, links[i].ID)
		links[i].Warnings = s.Warnings(&links[i].Spec)
		if !actor.Can(account.Write) {
			links[i].WebhookURL = weburl.Redacted(links[i].WebhookURL)
		}
	}
	if err != nil {
		return err
	}
	return s.addConversionTotals(ctx, links)
}
