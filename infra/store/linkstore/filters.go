package linkstore

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/link"
	"signpost/infra/store/db"
)

// selectiveRows is the most links that a filter may match and still be the first table of a join.
const selectiveRows = link.MaxStars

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
func (s *Store) filtersOf(q *link.Query, archived bool) (filters []filter) {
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
	if q.Health == link.Broken {
		filters = append(filters, filter{table: "link_health", id: "link_health.link_id"}.
			where("link_health.workspace_id = ? AND link_health.state = 'broken'", q.WorkspaceID))
	}
	if len(q.IDs) > 0 {
		filters = append(filters, filter{table: "links AS picked", id: "picked.id"}.where("?", db.Among(s.DB, "picked.id", q.IDs)))
	}
	links := filter{table: "links", id: "links.id"}.
		where("links.workspace_id = ? AND "+trashCondition(q)+" AND links.archived = ?", q.WorkspaceID, archived)
	if q.Health != "" && q.Health != link.Broken {
		links = links.where("COALESCE((SELECT state FROM link_health WHERE link_id = links.id), 'unknown') = ?", q.Health)
	}
	if q.DomainID != 0 {
		links = links.where("links.domain_id = ?", q.DomainID)
	}
	return append(filters, links)
}

// trashCondition is the condition that a link is in the trash, or is live, as the query asks.
func trashCondition(q *link.Query) string {
	if q.Deleted {
		return "links.trashed_at > 0"
	}
	return "NOT links.deleted"
}

// join selects the links that pass all filters, and returns the column to sort them by id. PostgreSQL orders the
// tables by its statistics. SQLite has none, and follows the order of a CROSS JOIN: so that starts from a filter
// that keeps few links, or else from the first.
func (s *Store) join(ctx context.Context, filters []filter) (query *gorm.DB, id string, err error) {
	first := 0
	for i := 1; i < len(filters) && first == 0 && !s.IsPostgres(); i++ {
		var beyond []int
		if err := filters[i].rows(s.Read(ctx)).Select("1").Offset(selectiveRows).Limit(1).Scan(&beyond).Error; err != nil {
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
