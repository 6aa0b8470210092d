package link

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// MaxStars bounds one member's stars, so that a list can read them all.
const MaxStars = 5000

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
