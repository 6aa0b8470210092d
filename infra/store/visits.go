package store

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/visit"
)

// Visits implements visit.Store.
func (s *Store) Visits(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter) ([]visit.Visit, error) {
	var found []storedVisit
	err := s.walkVisits(ctx, workspace, filter, func(v *storedVisit) bool {
		found = append(found, *v)
		return len(found) < filter.Limit
	})
	if err != nil {
		return nil, err
	}
	return s.spellOut(ctx, found)
}

// LastVisit implements visit.Store.
func (s *Store) LastVisit(ctx context.Context, workspace account.WorkspaceID) (last visit.ID, err error) {
	err = s.blocksOf(ctx, workspace).Select("COALESCE(MAX(last_id), 0)").Scan(&last).Error
	return last, err
}

// visitsByID leaves out the visits that have expired.
func (s *Store) visitsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) ([]visit.Visit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	wanted := make(map[visit.ID]bool, len(ids))
	for _, id := range ids {
		wanted[visit.ID(id)] = true
	}
	found := make([]storedVisit, 0, len(ids))
	holders := s.blocksOf(ctx, workspace).Where(
		"last_id IN (SELECT (SELECT MIN(last_id) FROM visit_blocks WHERE workspace_id = ? AND last_id >= value) FROM ?)", workspace, s.dialect.numbers(ids))
	_, err := s.eachVisit(holders.Order("last_id"), func(v *storedVisit) bool {
		if wanted[v.id] {
			found = append(found, *v)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return s.spellOut(ctx, found)
}

// spellOut gives each visit its texts and its link's key.
func (s *Store) spellOut(ctx context.Context, stored []storedVisit) ([]visit.Visit, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	texts := map[textID]string{}
	for i := range stored {
		for _, id := range stored[i].texts {
			texts[id] = ""
		}
	}
	if err := s.loadTexts(ctx, texts); err != nil {
		return nil, err
	}
	visits, names := make([]visit.Visit, len(stored)), map[link.ID]linkName{}
	for i := range stored {
		visits[i], names[stored[i].link] = visit.Visit{ID: stored[i].id, Facts: stored[i].facts()}, linkName{}
		for _, kept := range visitFields {
			*kept.of(&visits[i].Facts) = texts[stored[i].texts[kept.field]]
		}
	}
	err := s.loadNames(ctx, names)
	for i := range visits {
		name := names[visits[i].LinkID]
		visits[i].DomainID, visits[i].Key = name.domain, name.key
	}
	return visits, err
}

type linkName struct {
	domain domains.ID
	key    string
}

// loadNames fills in the name of each link in names, also of a deleted one.
func (s *Store) loadNames(ctx context.Context, names map[link.ID]linkName) error {
	var id, domain int64
	var key string
	query := s.read(ctx).Table("links").Select("id, domain_id, key").Where(s.dialect.in("id", numbersOf(names)))
	return s.scanEach(query, func() { names[link.ID(id)] = linkName{domains.ID(domain), key} }, &id, &domain, &key)
}
