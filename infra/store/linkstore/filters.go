package linkstore

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/link"
)

// fewLinks are quicker to read and sort than to look for among many.
const fewLinks = link.MaxStars

// filter is one table's part in a list. An index gives the ids of the links that meet its conditions, in order.
type filter struct {
	table, id string
	// tableIfFirst stands for the table when a join starts from it: SQLite's trigram index is a table of its own.
	tableIfFirst string
	conditions   []clause.Expression
}

func (f filter) where(condition string, values ...any) filter {
	f.conditions = append(slices.Clip(f.conditions), gorm.Expr(condition, values...))
	return f
}

func (f filter) rows(q *gorm.DB) *gorm.DB {
	return q.Table(cmp.Or(f.tableIfFirst, f.table)).Where(clause.And(f.conditions...))
}

// filtersOf returns all of a query's conditions but its terms, for links that are archived or for those that are not.
// The filter on the table links comes last.
func filtersOf(q *link.Query, archived bool) (filters []filter) {
	if q.StarredBy != 0 {
		filters = append(filters, filter{table: "link_stars", id: "link_stars.link_id"}.
			where("link_stars.workspace_id = ? AND link_stars.user_id = ?", q.WorkspaceID, q.StarredBy))
	}
	if q.Tag != "" {
		filters = append(filters, filter{table: "link_tags", id: "link_tags.link_id"}.
			where("link_tags.workspace_id = ? AND link_tags.tag = ?", q.WorkspaceID, q.Tag))
	}
	if q.Campaign != "" {
		filters = append(filters, filter{table: "links AS c", id: "c.id"}.
			where("c.workspace_id = ? AND c.campaign <> '' AND c.campaign = ?", q.WorkspaceID, q.Campaign))
	}
	links := filter{table: "links", id: "links.id"}.
		where("links.workspace_id = ? AND NOT links.deleted AND links.archived = ?", q.WorkspaceID, archived)
	if q.DomainID != 0 {
		links = links.where("links.domain_id = ?", q.DomainID)
	}
	return append(filters, links)
}

// join selects the links that pass all filters, and returns the column to sort them by id. PostgreSQL orders the
// tables by its statistics. SQLite has none, and follows the order of a CROSS JOIN: so that starts from a filter
// that keeps few links, or else from the first.
func (s *Store) join(ctx context.Context, filters []filter) (query *gorm.DB, id string, err error) {
	first := 0
	for i := 1; i < len(filters) && first == 0 && !s.IsPostgres(); i++ {
		var beyond []int
		if err := filters[i].rows(s.Read(ctx)).Select("1").Offset(fewLinks).Limit(1).Scan(&beyond).Error; err != nil {
			return nil, "", err
		}
		if len(beyond) == 0 {
			first = i
		}
	}
	query, id = filters[first].rows(s.Read(ctx)), filters[first].id
	for i, f := range filters {
		if i != first {
			query = query.Joins("CROSS JOIN " + f.table).Where(f.id + " = " + id).Where(clause.And(f.conditions...))
		}
	}
	return query, id, nil
}
