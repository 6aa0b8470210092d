package visitstore

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
)

const isClick = "kind = 'web' AND NOT bot"

// figures are the counts that come from visits, each with its column in roll-ups and the visits that it counts.
var figures = []struct {
	column, counts string
	field          func(*stats.Counts) *int64
}{
	{"clicks", isClick, func(c *stats.Counts) *int64 { return &c.Clicks }},
	{"visitors", "", func(c *stats.Counts) *int64 { return &c.Visitors }},
	{"scans", isClick + " AND qr", func(c *stats.Counts) *int64 { return &c.Scans }},
	{"suspects", "suspect <> ''", func(c *stats.Counts) *int64 { return &c.Suspects }},
	{"bots", "kind = 'web' AND bot", func(c *stats.Counts) *int64 { return &c.Bots }},
	{"opens", "kind = 'open'", func(c *stats.Counts) *int64 { return &c.Opens }},
	{"installs", "kind = 'install'", func(c *stats.Counts) *int64 { return &c.Installs }},
}

const (
	allVisitors = "COUNT(DISTINCT visitor) + SUM(unhashed)"
	// laterVisitors leaves out those who are in a roll-up already.
	laterVisitors = allVisitors + " - COUNT(DISTINCT CASE WHEN rolled_up THEN visitor END)"
)

func visitsWhere(condition string) string {
	return "CASE WHEN " + condition + " THEN visits ELSE 0 END"
}

// eachFigure lists a format for every figure, in which %[1]s is its column.
func eachFigure(format string) string {
	list := make([]string, len(figures))
	for i, figure := range figures {
		list[i] = fmt.Sprintf(format, figure.column)
	}
	return strings.Join(list, ", ")
}

// sumOfEachFigure adds up counts. PostgreSQL would make their sums decimals.
var sumOfEachFigure = eachFigure("CAST(SUM(%[1]s) AS BIGINT) AS %[1]s")

// figureFields returns where to scan the figures.
func figureFields(counts *stats.Counts) (fields []any) {
	for _, figure := range figures {
		fields = append(fields, figure.field(counts))
	}
	return fields
}

// countRows selects value_id, value and the figures from the selects of report.rows. visitors is the SQL that counts those.
func countRows(rows []clause.Expr, visitors string) clause.Expr {
	columns := "value_id, value"
	for _, figure := range figures {
		count := visitors
		if figure.counts != "" {
			count = "SUM(" + visitsWhere(figure.counts) + ")"
		}
		columns += ", " + count + " AS " + figure.column
	}
	return gorm.Expr("SELECT "+columns+" FROM (?) AS visited GROUP BY value_id, value", join(rows, " UNION ALL "))
}

// summedBy adds up selects that have keys and the figures.
func summedBy(keys string, parts ...clause.Expr) clause.Expr {
	return gorm.Expr("SELECT "+keys+", "+sumOfEachFigure+" FROM (?) AS parts GROUP BY "+keys, join(parts, " UNION ALL "))
}

// idRange includes both ends. It is empty where last is below first.
type idRange struct {
	first, last visit.ID
}

// rows selects the query's visits on some days, stored or expired, whose ids are in a range.
func (r *report) rows(g grouping, days span, ids idRange) []clause.Expr {
	counts := UnhashedVisitors(r.Filters, g.by) + " AS unhashed, FALSE AS rolled_up"
	return []clause.Expr{
		r.selectRows(g, "visits", "1 AS visits, "+counts, r.inStored(days, ids)),
		r.selectRows(g, "expired_visits", "visits, "+counts, r.knownInExpired(g, days, ids)),
	}
}

// rowsAfterRollUp selects what a day's roll-up lacks: the later visits, and the earlier clicks of their visitors.
func (r *report) rowsAfterRollUp(g grouping, days span, rolledUp visit.ID) []clause.Expr {
	earlier, later := idRange{days.FirstID, rolledUp}, idRange{rolledUp + 1, days.LastID}
	returning := isAmong("visitor", gorm.Expr("(?) AS later", join(r.rows(g, days, later), " UNION ALL ")))
	const counts = "0 AS visits, 0 AS unhashed, TRUE AS rolled_up"
	return append(r.rows(g, days, later),
		r.selectRows(g, "visits", counts, gorm.Expr("? AND ?", r.inStored(days, earlier), returning)),
		r.selectRows(g, "expired_visits", counts, gorm.Expr("? AND ?", r.knownInExpired(g, days, earlier), returning)))
}

// withoutVisitors keeps the selects of report.rows in every figure but visitors.
func withoutVisitors(rows []clause.Expr) []clause.Expr {
	return []clause.Expr{gorm.Expr(`
		SELECT value_id, value, visits, unhashed, rolled_up, CAST(NULL AS BIGINT) AS visitor, kind, bot, qr, suspect
		FROM (?) AS later`, join(rows, " UNION ALL "))}
}

// UnhashedVisitors returns the column that counts the first release's visitors. That release kept no hashes,
// but it knew which clicks were new to their link, and which to the workspace.
func UnhashedVisitors(filters dimension.Filters, by dimension.Name) string {
	if countsLinkVisitors(filters, by) {
		return "new_on_link"
	}
	return "new_in_workspace"
}

func countsLinkVisitors(filters dimension.Filters, by dimension.Name) bool {
	return followsLink(by) || slices.ContainsFunc(filters, func(f dimension.Filter) bool { return followsLink(f.Dimension) })
}

// followsLink reports whether the first release took a dimension's value from the link, and not from the visit.
func followsLink(by dimension.Name) bool {
	return by.Definition().OfLink || by == dimension.Campaign
}

// selectRows takes in counts the SQL for the columns visits, unhashed and rolled_up.
func (r *report) selectRows(g grouping, table, counts string, where clause.Expr) clause.Expr {
	filters := whereIndexed(r.WorkspaceID, r.Filters, r.Picks(dimension.Link) || r.Picks(dimension.Tag))
	return gorm.Expr(fmt.Sprintf(`
		SELECT %s AS value_id, %s AS value, %s, visitor, kind, bot, qr, suspect
		FROM %s %s WHERE ? AND ?`, g.valueID, g.value, counts, table, g.join), filters, where)
}

func (r *report) inStored(days span, ids idRange) clause.Expr {
	return gorm.Expr("id BETWEEN ? AND ? AND day BETWEEN ? AND ? AND at >= ? AND at < ?",
		max(ids.first, r.ids.first), min(ids.last, r.ids.last), days.Day, days.last, r.from, r.to)
}

// KnownFor is the condition that takes, of the rows that the first release kept for each dimension apart, those for one.
func KnownFor(by dimension.Name) string {
	if column := by.Definition().Column; column != "" {
		return fmt.Sprintf("only_for IN ('', '%[1]s') AND %[1]s IS NOT NULL", column)
	}
	return "only_for = ''"
}

func (r *report) knownInExpired(g grouping, days span, ids idRange) clause.Expr {
	return gorm.Expr("? AND "+KnownFor(g.by), r.inExpired(days, ids))
}

func (r *report) inExpired(days span, ids idRange) clause.Expr {
	return gorm.Expr("at >= ? AND at < ? AND day BETWEEN ? AND ? AND visit_id BETWEEN ? AND ?",
		max(r.from, days.FirstAt), min(r.to, days.LastAt+1), days.Day, days.last, ids.first, ids.last)
}
