package store

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// latestWindow is how many of the server's visits are looked through where no index leads to the subject's.
const latestWindow = 20_000

// LatestVisits implements stats.TickerStore.
func (s *Store) LatestVisits(ctx context.Context, of stats.Subject, limit int) ([]visit.Visit, error) {
	blocks, err := s.latestBlocks(ctx, of, limit)
	if err != nil {
		return nil, err
	}
	var found []storedVisit
	belongs := map[link.ID]bool{}
	_, err = s.eachVisit(blocks, func(v *storedVisit) bool {
		found, belongs[v.link] = append(found, *v), false
		return true
	})
	if err != nil {
		return nil, err
	}
	var id link.ID
	members := s.read(ctx).Table("links").Select("id").Where(s.dialect.in("id", numbersOf(belongs)))
	if of.LinkID != 0 {
		members = members.Where("id = ?", of.LinkID)
	}
	if of.Tag != "" {
		members = members.Where("EXISTS (SELECT 1 FROM link_tags t WHERE t.workspace_id = links.workspace_id AND t.tag = ? AND t.link_id = links.id)", of.Tag)
	}
	if of.Campaign != "" {
		members = members.Where("campaign = ?", of.Campaign)
	}
	if of.DomainID != 0 {
		members = members.Where("domain_id = ?", of.DomainID)
	}
	if err := s.scanEach(members, func() { belongs[id] = true }, &id); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(v storedVisit) bool { return !belongs[v.link] })
	slices.SortFunc(found, func(a, b storedVisit) int { return cmp.Compare(b.id, a.id) })
	return s.spellOut(ctx, found[:min(len(found), limit)])
}

// latestBlocks selects blocks that are sure to hold a subject's last visits, since each has at least one.
func (s *Store) latestBlocks(ctx context.Context, of stats.Subject, limit int) (*gorm.DB, error) {
	blocks := s.blocksOf(ctx, of.WorkspaceID)
	switch {
	case of.LinkID != 0:
		ids, err := s.listedBlocks(s.linkBlocksOf(ctx, of.WorkspaceID, of.LinkID).Order("last_id DESC"), limit)
		return blocks.Where(s.dialect.in("last_id", ids[max(0, len(ids)-limit):])), err
	case of.IsWorkspace():
		return blocks.Order("last_id DESC").Limit(limit), nil
	}
	return blocks.Where("last_id > (SELECT value FROM counters WHERE name = 'visits') - ?", latestWindow), nil
}
