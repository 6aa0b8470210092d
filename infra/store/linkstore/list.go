package linkstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

// scanWindow is how many links PostgreSQL can scan in about the time that one page takes through the trigram index.
const scanWindow = 50_000

// listing is the state of one FindLinks.
type listing struct {
	link.Query
	store *Store
	// neverClicked keeps only the links without clicks.
	neverClicked bool
	// text and progress are set for a query with terms.
	text     filter
	progress progress
}

// FindLinks implements link.Store.
func (s *Store) FindLinks(ctx context.Context, query *link.Query) (links []link.Link, more bool, err error) {
	l := listing{Query: *query, store: s}
	l.Limit++
	found, err := l.find(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("listing links: %w", err)
	}
	ids := make([]link.ID, min(len(found), query.Limit))
	for i := range ids {
		ids[i] = found[i].ID
	}
	count, err := s.countWithin(s.Read(ctx), ids, link.MaxPageBytes)
	if err != nil {
		return nil, false, err
	}
	stored, err := byID(s.DB, linkRows(s.Read(ctx)).Where(trashCondition(query)), ids[:count])
	for _, id := range ids[:count] {
		if found, ok := stored[id]; ok {
			links = append(links, found)
		}
	}
	return links, count < len(found), err
}

func (l listing) find(ctx context.Context) (found []link.Position, err error) {
	if len(l.Terms) > 0 {
		if l.progress, err = readProgress(l.store.Read(ctx)); err != nil {
			return nil, err
		}
		upTo := l.progress.Indexed
		if l.Order == link.Newest && l.After.ID != 0 {
			upTo = min(upTo, l.After.ID) // FTS5 uses only one of two upper bounds
		}
		if l.text, err = l.store.textFilter(ctx, l.Terms, upTo); err != nil {
			return nil, err
		}
	}
	if l.Order != link.MostClicks {
		return l.merged(ctx)
	}
	// Links without clicks have no row to sort by, which spares every create one. They come last, newest first.
	if l.After.ID == 0 || l.After.Clicks > 0 {
		if found, err = l.merged(ctx); err != nil || len(found) == l.Limit {
			return found, err
		}
		l.After = link.Position{}
	}
	l.Order, l.neverClicked, l.Limit = link.Newest, true, l.Limit-len(found)
	rest, err := l.merged(ctx)
	return append(found, rest...), err
}

// merged merges the queries that no single index serves: for archived links and others, indexed links and newer ones.
func (l listing) merged(ctx context.Context) (found []link.Position, err error) {
	for _, archived := range l.Archived.Values() {
		filters := l.store.filtersOf(&l.Query, archived)
		indexed, err := l.indexed(ctx, filters)
		if err != nil {
			return nil, err
		}
		newer, err := l.notYetIndexed(ctx, filters)
		if err != nil {
			return nil, err
		}
		found = slices.Concat(found, indexed, newer)
	}
	slices.SortFunc(found, func(a, b link.Position) int {
		return cmp.Or(cmp.Compare(a.Clicks, b.Clicks), cmp.Compare(a.ID, b.ID))
	})
	if l.Order != link.Oldest {
		slices.Reverse(found)
	}
	return found[:min(len(found), l.Limit)], nil
}

func (l listing) indexed(ctx context.Context, filters []filter) ([]link.Position, error) {
	if len(l.Terms) == 0 {
		return l.positions(ctx, filters)
	}
	// pg_trgm gives all of a word's links, in no order, and the planner may take a frequent word for a rare one.
	// So the next links in the list's order are scanned first.
	if l.store.IsPostgres() && l.Order != link.MostClicks && l.progress.Indexed > scanWindow {
		from := l.After.ID
		if l.Order == link.Newest {
			from = cmp.Or(from, l.progress.Indexed) - scanWindow
		}
		window := l.text.where(l.text.id+" BETWEEN ? AND ?", from, from+scanWindow)
		if found, err := l.positions(ctx, slices.Concat([]filter{window}, filters)); err != nil || len(found) == l.Limit {
			return found, err
		}
	}
	return l.positions(ctx, slices.Concat([]filter{l.text}, filters))
}

func (l listing) positions(ctx context.Context, filters []filter) (found []link.Position, err error) {
	query, err := l.page(ctx, filters, "")
	if err != nil {
		return nil, err
	}
	var at link.Position
	err = l.store.ScanEach(query, func() { found = append(found, at) }, &at.ID, &at.Clicks)
	return found, err
}

// notYetIndexed searches the links that IndexLinks has yet to reach by reading them, in growing batches.
func (l listing) notYetIndexed(ctx context.Context, filters []filter) (found []link.Position, err error) {
	if l.progress.Indexed == l.progress.Last {
		return nil, nil
	}
	filters[len(filters)-1] = filters[len(filters)-1].where("links.id > ?", l.progress.Indexed)
	for wanted := l.Limit; ; l.Limit *= 4 {
		query, err := l.page(ctx, filters, ", links.key, links.spec")
		if err != nil {
			return nil, err
		}
		var candidate link.Link
		var spec []byte
		var decodeErr error
		read := 0
		err = l.store.ScanEach(query, func() {
			read++
			candidate.Spec = link.Spec{}
			decodeErr = errors.Join(decodeErr, json.Unmarshal(spec, &candidate.Spec))
			if len(found) < wanted && l.HasTerms(&candidate) {
				found = append(found, l.After)
			}
		}, &l.After.ID, &l.After.Clicks, &candidate.Key, &spec)
		if err = errors.Join(err, decodeErr); err != nil || read < l.Limit || len(found) == wanted {
			return found, err
		}
	}
}

// page selects the id, the clicks if they give the order, and any more columns of the next links that pass the filters.
func (l listing) page(ctx context.Context, filters []filter, more string) (*gorm.DB, error) {
	if l.Order == link.MostClicks {
		clicked := filter{table: "link_counts", id: "link_counts.link_id"}.
			where("link_counts.workspace_id = ? AND link_counts.clicks > 0", l.WorkspaceID)
		if l.After.ID != 0 {
			clicked = clicked.where("(link_counts.clicks, link_counts.link_id) < (?, ?)", l.After.Clicks, l.After.ID)
		}
		query, _, err := l.store.join(ctx, slices.Concat([]filter{clicked}, filters))
		if err != nil {
			return nil, err
		}
		return query.Select("link_counts.link_id, link_counts.clicks" + more).
			Order("link_counts.clicks DESC, link_counts.link_id DESC").Limit(l.Limit), nil
	}
	query, id, err := l.store.join(ctx, filters)
	if err != nil {
		return nil, err
	}
	if l.neverClicked {
		query = query.Where("NOT EXISTS (SELECT 1 FROM link_counts WHERE link_counts.link_id = " + id + " AND clicks > 0)")
	}
	query = query.Select(id + ", 0" + more)
	if l.Order == link.Oldest {
		return query.Where(id+" > ?", l.After.ID).Order(id).Limit(l.Limit), nil
	}
	return db.NewestFirst(query, id, l.After.ID, l.Limit), nil
}
