package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
	"signpost/domain/link"
)

// PlatformEvents counts one kind of visit on one platform.
type PlatformEvents struct {
	Platform agent.Platform
	Kind     visit.Kind
	Count    int64
}

// ByPlatform returns a link's clicks, opens and installs since a time, for each platform and kind that has any.
func (s *Service) ByPlatform(ctx context.Context, actor account.Actor, id link.ID, from time.Time) (counts []PlatformEvents, err error) {
	query := Query{Filters: FiltersOf(id, "", ""), From: from, By: ByPlatform}
	if err := s.check(ctx, actor, &query); err != nil {
		return nil, err
	}
	lines, err := s.breakdown(ctx, query)
	if err != nil {
		return nil, err
	}
	err = s.limited(ctx, func(ctx context.Context) (err error) {
		counts, err = s.store.AppEvents(ctx, &query)
		return err
	})
	for _, line := range lines {
		counts = append(counts, PlatformEvents{Platform: agent.Platform(line.Value), Kind: visit.Web, Count: line.Clicks})
	}
	slices.SortFunc(counts, func(a, b PlatformEvents) int {
		return cmp.Or(cmp.Compare(a.Platform, b.Platform), cmp.Compare(a.Kind, b.Kind))
	})
	return counts, err
}
