package visitstore

import (
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
)

// indexedClicks is the clicks from which the index rollup_lines_by_clicks has a line.
const indexedClicks = 10

// topLines selects a breakdown's top lines, up to the query's limit. A value may have conversions and no visits in the range.
func (s *Store) topLines(r *report) (clause.Expr, error) {
	parts, rollUps, err := r.byDimension(r.By)
	if err != nil {
		return clause.Expr{}, err
	}
	g := byDimension(r.By)
	candidates, err := r.candidates(g, rollUps)
	visited := gorm.Expr("SELECT * FROM recent UNION ALL ?", linesOf(rollUps))
	if candidates != nil {
		wanted := isAmong(g.key, gorm.Expr("candidates"))
		// Lines have an index on value_id, and each database uses it for another spelling of the condition.
		indexed := wanted
		if g.key == "value_id" && s.IsPostgres() {
			indexed = gorm.Expr("value_id = ANY(ARRAY(SELECT * FROM candidates))")
		} else if g.key == "value_id" {
			indexed = gorm.Expr("value_id IN (SELECT * FROM candidates)")
		}
		visited = gorm.Expr("WITH candidates AS MATERIALIZED (?) SELECT * FROM recent WHERE ? UNION ALL ? AND ?",
			join(candidates, " UNION "), wanted, linesOf(rollUps), indexed)
	}
	return gorm.Expr(`
		WITH recent AS MATERIALIZED (?), converted AS (SELECT `+g.valueID+` AS value_id, `+g.value+` AS value, type FROM ?)
		SELECT value_id, value, `+sumOfEachFigure+` FROM (
			SELECT *, 0 AS conversions, 0 AS leads, 0 AS sales FROM (?) AS visited
			UNION ALL
			SELECT value_id, value, `+eachFigure("0 AS %[1]s")+`, 1, `+ofType("lead", "1")+`, `+ofType("sale", "1")+` FROM converted
		) AS parts
		GROUP BY value_id, value HAVING SUM(clicks + opens + installs + conversions) > 0
		ORDER BY SUM(parts.`+string(r.Sort)+`) DESC, SUM(parts.clicks) DESC, value_id, value LIMIT ?`,
		join(append(parts, linesOf(nil)), " UNION ALL "), r.conversions(g), visited, r.Limit), err
}

// candidates selects the values that can be among the top lines, which spares adding up the long tail.
// It returns nil where it can rule out too few.
func (r *report) candidates(g grouping, rollUps []rollUp) ([]clause.Expr, error) {
	if len(rollUps) == 0 {
		return nil, nil
	}
	ofConversions := r.Sort == stats.Leads || r.Sort == stats.Sales
	if !ofConversions {
		if leaders, err := r.leaders(g.key, rollUps, r.Sort); leaders != nil || err != nil || r.Sort == stats.Clicks {
			return leaders, err
		}
	}
	// The figure that sorts is rare, so every value that has it is a candidate. Clicks order the others.
	leaders, err := r.leaders(g.key, rollUps, stats.Clicks)
	switch {
	case leaders == nil:
		return nil, err
	case ofConversions:
		return append(leaders, gorm.Expr("SELECT "+g.key+" FROM converted")), nil
	}
	return append(leaders, gorm.Expr(
		"SELECT "+g.key+" FROM (SELECT * FROM recent UNION ALL ?) AS counted WHERE "+string(r.Sort)+" > 0", linesOf(rollUps))), nil
}

// leaders selects the values that can be among the top N by a figure. The Nth line of the longest roll-up is a lower
// bound for them. A value that reaches the bound reaches its share of it, by days, in at least one roll-up or in the
// remaining visits, which count as one day. It returns nil if the bound is too low to exclude much.
func (r *report) leaders(key string, rollUps []rollUp, by stats.Figure) ([]clause.Expr, error) {
	figure, least, days := string(by), int64(0), int64(1)
	for _, one := range rollUps {
		days += int64(one.Days)
	}
	err := r.q.Raw("SELECT "+figure+" FROM rollup_lines WHERE rollup_id = ? AND "+reaches(by, max(days, indexedClicks))+
		" ORDER BY 1 DESC LIMIT 1 OFFSET ?", rollUps[0].ID, r.Limit-1).Scan(&least).Error
	if least <= days {
		return nil, err
	}
	share := func(length visit.Day) int64 { return (least*int64(length) + days - 1) / days }
	selects := []clause.Expr{gorm.Expr("SELECT "+key+" FROM recent GROUP BY "+key+" HAVING SUM("+figure+") >= ?", share(1))}
	for _, length := range rollUpLengths {
		ids := idsOf(slices.DeleteFunc(slices.Clone(rollUps), func(one rollUp) bool { return one.Days != length }))
		selects = append(selects, gorm.Expr("SELECT "+key+" FROM rollup_lines WHERE rollup_id IN ? AND "+reaches(by, share(length)), ids))
	}
	return selects, nil
}

// reaches is the condition that a line's figure is at least some count above 0. It spells out the condition of
// the partial index that has such lines, since SQLite does not work out that one follows from the other.
func reaches(by stats.Figure, count int64) string {
	condition := fmt.Sprintf("%s >= %d", by, count)
	switch {
	case by == stats.Installs:
		return condition + " AND installs > 0"
	case count >= indexedClicks:
		// A line has no fewer clicks than visitors.
		return fmt.Sprintf("%s AND clicks >= %d AND clicks >= %d", condition, count, indexedClicks)
	}
	return condition
}
