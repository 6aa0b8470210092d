package linkstore

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

const (
	// maxCandidates bounds one read of ids. It is well above link.MaxStars, so that a member's stars come at once.
	maxCandidates = 2 * link.MaxStars
	// linksPerCheck bounds how many links are read in vain once a page is full.
	linksPerCheck = 1000
)

// Directions through the links' ids.
const (
	upwards   link.ID = 1
	downwards link.ID = -1
)

// listing answers one query. Whichever index suits the query proposes ids in order, a growing batch
// at a time, and the links themselves are then checked, until the page is full.
type listing struct {
	*link.Query
	store *Store
	// sieve is nil where one of the tables' own indexes holds just the links that are wanted.
	sieve *sieve
	found []link.ID
}

// FindLinks implements link.ListStore.
func (s *Store) FindLinks(ctx context.Context, query *link.Query) (links []link.Link, more bool, err error) {
	withOneMore := *query
	withOneMore.Limit++
	l := &listing{Query: &withOneMore, store: s}
	if query.StarredBy == 0 && needsSieve(query) {
		if l.sieve, err = s.newSieve(ctx, query); err != nil {
			return nil, false, err
		}
	}
	if err := l.fill(ctx); err != nil {
		return nil, false, err
	}
	count, err := s.fitting(s.Read(ctx), l.found[:min(len(l.found), query.Limit)], link.MaxPageBytes)
	if err != nil {
		return nil, false, err
	}
	byID, err := ByID(s.DB, s.Read(ctx), l.found[:count])
	for _, id := range l.found[:count] {
		if live, ok := byID[id]; ok {
			links = append(links, live)
		}
	}
	return links, count < len(l.found), err
}

func needsSieve(q *link.Query) bool {
	labelled := q.Tag != "" || q.Campaign != ""
	return len(q.Terms) > 0 || q.DomainID != 0 || q.Tag != "" && q.Campaign != "" ||
		labelled && q.Shelf == link.Archived || !labelled && q.Shelf == link.Both
}

func (l *listing) fill(ctx context.Context) error {
	switch l.Order {
	case link.Oldest:
		return l.fillByID(ctx, l.After.ID, upwards)
	case link.MostClicks:
		return l.fillByClicks(ctx)
	default:
		return l.fillByID(ctx, l.After.ID, downwards)
	}
}

func (l *listing) full() bool {
	return len(l.found) == l.Limit
}

func (l *listing) fillByID(ctx context.Context, after, step link.ID) error {
	for count := l.Limit; !l.full(); count = min(2*count, maxCandidates) {
		ids, err := l.candidates(ctx, after, step, count)
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
		if l.Order == link.MostClicks {
			if ids, err = l.neverClicked(ctx, ids); err != nil {
				return err
			}
		}
		if err := l.check(ctx, ids); err != nil {
			return err
		}
	}
	return nil
}

// candidates returns up to count ids beyond after, among which are all that match up to the last of them.
func (l *listing) candidates(ctx context.Context, after, step link.ID, count int) ([]link.ID, error) {
	if l.sieve != nil {
		return l.sieve.next(ctx, after, step, count)
	}
	query, column := l.store.Read(ctx).Where("workspace_id = ?", l.WorkspaceID), "id"
	switch {
	case l.StarredBy != 0:
		query, column = query.Table("link_stars").Where("user_id = ?", l.StarredBy), "link_id"
	case l.Tag != "":
		query, column = query.Table("link_tags").Where("tag = ?", l.Tag), "link_id"
	case l.Campaign != "":
		query = query.Table("links").Where("campaign <> '' AND campaign = ?", l.Campaign)
	default:
		query = query.Table("links").Where("NOT deleted AND archived = ?", l.Shelf == link.Archived)
	}
	order, beyond := column, column+" > ?"
	if step == downwards {
		order, beyond = column+" DESC", column+" < ?"
	}
	if after != 0 {
		query = query.Where(beyond, after)
	}
	return l.store.linkIDs(query.Select(column).Order(order).Limit(count))
}

// check adds those of ids that match to the page, in their order.
func (l *listing) check(ctx context.Context, ids []link.ID) error {
	for some := range slices.Chunk(ids, linksPerCheck) {
		if l.full() {
			break
		}
		matching := map[link.ID]bool{}
		err := l.store.eachListable(l.store.Read(ctx), db.Among(l.store.DB, "id", some), func(candidate *link.Link) {
			matching[candidate.ID] = l.Matches(candidate)
		})
		if err != nil {
			return err
		}
		for _, id := range some {
			if matching[id] && !l.full() {
				l.found = append(l.found, id)
			}
		}
	}
	return nil
}

// linkIDs runs a query whose one column is a link's id.
func (s *Store) linkIDs(query *gorm.DB) (ids []link.ID, err error) {
	var id int64
	err = s.ScanEach(query, func() { ids = append(ids, link.ID(id)) }, &id)
	return ids, err
}
