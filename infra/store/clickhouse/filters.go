package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/ident"
	"signpost/infra/store/visitstore"
)

// report collects the tables that go with a query: the values of its filters, and what only the main database knows.
type report struct {
	*stats.Query
	main   *visitstore.Store
	q      *gorm.DB
	tables []external
	// err is the first failure to read the main database.
	err error
}

func (s *Store) newReport(ctx context.Context, query *stats.Query) *report {
	return &report{Query: query, main: s.main, q: s.main.Read(ctx)}
}

// attach returns the table's name.
func (r *report) attach(structure string, rows tsv) string {
	name := fmt.Sprint("attached", len(r.tables))
	r.tables = append(r.tables, external{name, structure, rows})
	return name
}

// attachSelect attaches what a query on the main database selects.
func (r *report) attachSelect(structure string, query *gorm.DB) string {
	var rows tsv
	if r.err == nil {
		rows, r.err = readTSV(r.main, query, structure)
	}
	return r.attach(structure, rows)
}

// where is the condition for the query's rows, in visits or in conversions.
func (r *report) where() string {
	conditions := []string{fmt.Sprintf("workspace_id = %d AND at >= %d AND at < %d", r.WorkspaceID, r.From.UnixMilli(), r.To.UnixMilli())}
	for _, filter := range r.Filters {
		matches := "(" + r.hasValue(filter) + ")"
		if filter.Excludes {
			// As in the main database, a value that the first release did not keep passes neither way.
			matches = cmp.Or(filter.Dimension.Definition().Column, "link_id") + " IS NOT NULL AND NOT " + matches
		}
		conditions = append(conditions, matches)
	}
	return strings.Join(conditions, " AND ")
}

func (r *report) hasValue(filter dimension.Filter) string {
	const ids = "id Int64"
	blank := slices.Contains(filter.Values, "")
	switch filter.Dimension {
	case dimension.Link:
		var links []string
		for _, value := range filter.Values {
			links = append(links, fmt.Sprint(ident.Parse[int64](value)))
		}
		return "link_id IN (" + strings.Join(links, ", ") + ")"
	case dimension.Domain:
		return "link_id IN " + r.attachSelect(ids, r.q.Raw("?", visitstore.LinksOn(r.WorkspaceID, filter.Values)))
	case dimension.Tag:
		matches := "link_id IN " + r.attachSelect(ids, r.q.Raw("?", visitstore.LinksTagged(r.WorkspaceID, filter.Values)))
		if blank {
			matches += " OR link_id NOT IN " + r.attachSelect(ids, r.q.Raw("SELECT link_id FROM link_tags WHERE workspace_id = ?", r.WorkspaceID))
		}
		return matches
	case dimension.Destination:
		matches := "destination_id IN " + r.attachSelect(ids, r.q.Raw("?", visitstore.Destinations(r.WorkspaceID, filter.Values)))
		if blank {
			matches += " OR destination_id = 0"
		}
		return matches
	}
	// The number keeps a line from being taken for a blank one, or for a header.
	var values tsv
	for _, value := range filter.Values {
		values.add("1", tsvEscapes.Replace(value))
	}
	return visitstore.ValueOf(filter.Dimension) + " IN (SELECT wanted FROM " + r.attach("one UInt8, wanted String", values) + ")"
}

// ofPickedLinks narrows a select to the workspace's links, or to the one that the report is about.
func (r *report) ofPickedLinks(selects, idColumn string) *gorm.DB {
	if id := r.Link(); id != 0 {
		return r.q.Raw(selects+" WHERE "+idColumn+" = ?", id)
	}
	return r.q.Raw(selects+" WHERE workspace_id = ?", r.WorkspaceID)
}
