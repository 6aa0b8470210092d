package linkstore

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

// fillByClicks lists the links that have clicks, and then the others, newest first. Those have no row to sort by,
// which spares every create one.
func (l *listing) fillByClicks(ctx context.Context) error {
	if l.After.ID != 0 && l.After.Clicks == 0 {
		return l.fillByID(ctx, l.After.ID, downwards)
	}
	if err := l.fillClicked(ctx); err != nil {
		return err
	}
	return l.fillByID(ctx, 0, downwards)
}

// fillClicked sorts the candidates if they are few. If they are many, a walk down the workspace's ranking soon meets enough.
func (l *listing) fillClicked(ctx context.Context) error {
	filtered := l.sieve != nil || l.StarredBy != 0 || l.Tag != "" || l.Campaign != "" || l.Shelf == link.Archived
	if !filtered {
		return l.walkRanking(ctx)
	}
	ids, err := l.candidates(ctx, 0, downwards, maxCandidates)
	if err != nil {
		return err
	}
	if len(ids) < maxCandidates {
		if ids, _, err = l.ranked(l.store.Read(ctx).Where(db.Among(l.store.DB, "link_id", ids)), l.After); err != nil {
			return err
		}
		return l.check(ctx, ids)
	}
	return l.walkRanking(ctx)
}

func (l *listing) walkRanking(ctx context.Context) (err error) {
	sieve := l.sieve
	var ids []link.ID
	for after, count := l.After, l.Limit; !l.full(); count = min(2*count, maxCandidates) {
		ids, after, err = l.ranked(l.store.Read(ctx).Where("workspace_id = ?", l.WorkspaceID).Limit(count), after)
		if err != nil || len(ids) == 0 {
			return err
		}
		// Sifting costs a read for each segment, which only pays once the walk has proved long.
		if count >= linksPerCheck {
			if sieve == nil {
				if sieve, err = l.store.newSieve(ctx, l.Query); err != nil {
					return err
				}
			}
			if ids, err = sieve.keep(ctx, ids); err != nil {
				return err
			}
		}
		if err := l.check(ctx, ids); err != nil {
			return err
		}
	}
	return nil
}

// ranked returns the clicked links beyond a position, most clicks first, and the position of the last.
func (l *listing) ranked(counts *gorm.DB, after link.Position) (ids []link.ID, last link.Position, err error) {
	if after.ID == 0 {
		counts = counts.Where("clicks > 0")
	} else {
		counts = counts.Where("clicks > 0 AND (clicks, link_id) < (?, ?)", after.Clicks, after.ID)
	}
	err = l.store.ScanEach(counts.Table("link_counts").Select("link_id, clicks").Order("clicks DESC, link_id DESC"),
		func() { ids = append(ids, last.ID) }, (*int64)(&last.ID), &last.Clicks)
	return ids, last, err
}

func (l *listing) neverClicked(ctx context.Context, ids []link.ID) ([]link.ID, error) {
	clicked, err := l.store.linkIDs(l.store.Read(ctx).Raw(
		"SELECT link_id FROM link_counts WHERE clicks > 0 AND ? ORDER BY link_id", db.Among(l.store.DB, "link_id", ids)))
	return slices.DeleteFunc(ids, func(id link.ID) bool {
		_, found := slices.BinarySearch(clicked, id)
		return found
	}), err
}
