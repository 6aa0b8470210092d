package link

import (
	"context"

	"signpost/domain/account"
)

// Filter picks a page of a workspace's links, newest first.
type Filter struct {
	// After is the last link of the page before.
	After ID
	Limit int
}

// List returns a page of links.
func (s *Service) List(ctx context.Context, actor account.Actor, filter Filter) ([]Link, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	links, err := s.store.Links(ctx, actor.WorkspaceID, filter)
	for i := range links {
		s.present(&links[i])
	}
	return links, err
}
