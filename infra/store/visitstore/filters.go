package visitstore

import (
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/base/ident"
)

// DimensionColumns lists the columns that hold a visit's dimensions, without link_id.
func DimensionColumns() (columns []string) {
	for _, by := range dimension.Definitions {
		if !by.OfLink {
			columns = append(columns, by.Column)
		}
	}
	return columns
}

// ValueOf returns the SQL for the value of a dimension that is a text.
func ValueOf(by dimension.Name) string {
	switch by {
	case dimension.QR:
		return "CASE WHEN qr THEN 'qr' ELSE 'link' END"
	case dimension.Suspect:
		return "CASE WHEN suspect <> '' THEN 'true' ELSE 'false' END"
	}
	return by.Definition().Column
}

// Where is the condition for a workspace's rows that pass filters, in a table that has link_id and the DimensionColumns.
// The filters have been through dimension.Filters.Resolve.
func Where(workspace account.WorkspaceID, filters dimension.Filters) clause.Expr {
	return whereIndexed(workspace, filters, filters.Picks(dimension.Link))
}

// whereIndexed chooses between the indexes on links and on workspaces.
func whereIndexed(workspace account.WorkspaceID, filters dimension.Filters, byLinks bool) clause.Expr {
	conditions := []clause.Expr{gorm.Expr("workspace_id = ?", workspace)}
	if byLinks {
		// Adding 0 keeps the database from the index on workspaces, which would pass over every other link's visits.
		conditions[0] = gorm.Expr("workspace_id + 0 = ?", workspace)
	}
	for _, filter := range filters {
		matches := hasValue(workspace, filter)
		if filter.Excludes {
			matches = gorm.Expr("NOT (?)", matches)
		}
		conditions = append(conditions, matches)
	}
	return join(conditions, " AND ")
}

func hasValue(workspace account.WorkspaceID, filter dimension.Filter) clause.Expr {
	orBlank := func(matches clause.Expr, blank string) clause.Expr {
		if slices.Contains(filter.Values, "") {
			return gorm.Expr("(? OR "+blank+")", matches)
		}
		return matches
	}
	switch filter.Dimension {
	case dimension.Link:
		return gorm.Expr("link_id IN ?", numbers(filter.Values, ident.Parse[int64]))
	case dimension.Domain:
		return gorm.Expr("link_id IN (?)", LinksOn(workspace, filter.Values))
	case dimension.Tag:
		tagged := gorm.Expr("link_id IN (?)", LinksTagged(workspace, filter.Values))
		return orBlank(tagged, "NOT EXISTS (SELECT 1 FROM "+tagsOfLinks+" WHERE tagged = link_id)")
	case dimension.Destination:
		return orBlank(gorm.Expr("destination_id IN (?)", Destinations(workspace, filter.Values)), "destination_id = 0")
	}
	return gorm.Expr(ValueOf(filter.Dimension)+" IN ?", filter.Values)
}

// LinksOn selects the ids of the workspace's links on some domains.
func LinksOn(workspace account.WorkspaceID, domainIDs []string) clause.Expr {
	return gorm.Expr("SELECT id FROM links WHERE workspace_id = ? AND domain_id IN ?", workspace, numbers(domainIDs, ident.Parse[int64]))
}

// LinksTagged selects the ids of the workspace's links with any of some tags.
func LinksTagged(workspace account.WorkspaceID, tags []string) clause.Expr {
	return gorm.Expr("SELECT link_id FROM link_tags WHERE workspace_id = ? AND tag IN ?", workspace, tags)
}

// Destinations selects the ids under which the workspace's visits have some URLs.
func Destinations(workspace account.WorkspaceID, urls []string) clause.Expr {
	hashes := numbers(urls, func(value string) int64 { return textKey{workspace: workspace, value: value}.hash() })
	return gorm.Expr("SELECT id FROM texts WHERE hash IN ?", hashes)
}

// tagsOfLinks has no column in common with visits, so that a join needs no table names.
const tagsOfLinks = "(SELECT link_id AS tagged, tag FROM link_tags) AS tags"

func numbers(values []string, read func(string) int64) []int64 {
	numbers := make([]int64, len(values))
	for i, value := range values {
		numbers[i] = read(value)
	}
	return numbers
}

// isAmong is the condition that a column's value is in the same column of some rows, which have no index.
// IS TRUE has PostgreSQL put those in a hash table. It would otherwise join them, and since its statistics lack the
// latest visits, it would expect a handful and choose a nested loop. DISTINCT keeps it from expecting too many to hash.
func isAmong(column string, rows clause.Expr) clause.Expr {
	return gorm.Expr("("+column+" IN (SELECT DISTINCT "+column+" FROM ?)) IS TRUE", rows)
}

func join(parts []clause.Expr, separator string) clause.Expr {
	arguments := make([]any, len(parts))
	for i := range parts {
		arguments[i] = parts[i]
	}
	return gorm.Expr(strings.Join(slices.Repeat([]string{"?"}, len(parts)), separator), arguments...)
}
