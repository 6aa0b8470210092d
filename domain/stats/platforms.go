package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/agent"
	"signpost/domain/link"
	"signpost/domain/visit"
)

// PlatformEvents counts one kind of visit on one platform.
type PlatformEvents struct {
	Platform agent.Platform
	Kind     visit.Kind
	Count    int64
}

// AppStore counts a link's opens and installs.
type AppStore interface {
	AppEvents(ctx context.Context, of Subject, from time.Time) ([]PlatformEvents, error)
}

// Platforms divides all that happened to a link by platform, which a Report does for clicks alone.
type Platforms struct {
	stats *Service
	store AppStore
}

// NewPlatforms returns the use case.
func NewPlatforms(stats *Service, store AppStore) *Platforms {
	return &Platforms{stats: stats, store: store}
}

// Events returns a link's clicks, opens and installs since a time, one count for each platform and kind that has any.
func (p *Platforms) Events(ctx context.Context, actor account.Actor, id link.ID, from time.Time) ([]PlatformEvents, error) {
	shares, err := p.stats.Breakdown(ctx, actor, Query{LinkID: id, From: from, By: ByPlatform})
	if err != nil {
		return nil, err
	}
	var counts []PlatformEvents
	err = p.stats.inTurn(ctx, func(ctx context.Context) (err error) {
		counts, err = p.store.AppEvents(ctx, Subject{WorkspaceID: actor.WorkspaceID, LinkID: id}, from)
		return err
	})
	for _, share := range shares {
		counts = append(counts, PlatformEvents{Platform: agent.Platform(share.Value), Kind: visit.Web, Count: share.Clicks})
	}
	slices.SortFunc(counts, func(a, b PlatformEvents) int {
		return cmp.Or(cmp.Compare(a.Platform, b.Platform), cmp.Compare(a.Kind, b.Kind))
	})
	return counts, err
}
