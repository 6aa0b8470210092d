package visitstore

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
)

// topLines selects the first of a breakdown's lines. A value may have conversions and no visits in the range.
func (s *Store) topLines(r *report) (clause.Expr, error) {
	parts, rollUps, err := r.byDimension(r.By)
	if err != nil {
		return clause.Expr{}, err
	}
	g := byDimension(r.By)
	candidates, err := s.candidates(r, g.key(), rollUps)
	visited := gorm.Expr("SELECT * FROM recent UNION ALL ?", linesOf(rollUps))
	if candidates != nil {
		wanted := gorm.Expr(g.key() + " IN (SELECT * FROM candidates)")
		indexed := wanted
		if s.IsPostgres() && g.key() == "value_id" {
			indexed = gorm.Expr("value_id = ANY(ARRAY(SELECT * FROM candidates))") // for IN it would scan every line
		}
		visited = gorm.Expr("WITH candidates AS MATERIALIZED (?) SELECT * FROM recent WHERE ? UNION ALL ? AND ?",
			join(candidates, " UNION "), wanted, linesOf(rollUps), indexed)
	}
	return gorm.Expr(`
		WITH recent AS MATERIALIZED (?)
		SELECT value_id, value, `+sumOfEachFigure+` FROM (
			SELECT *, 0 AS conversions, 0 AS leads, 0 AS sales FROM (?) AS visited
			UNION ALL
			SELECT `+g.valueID+`, `+g.value+`, `+eachFigure("0 AS %[1]s")+`, 1, `+ofType("lead", "1")+`, `+ofType("sale", "1")+` FROM ?
		) AS parts
		GROUP BY value_id, value HAVING SUM(clicks + opens + installs + conversions) > 0
		ORDER BY SUM(parts.`+string(r.Sort)+`) DESC, SUM(parts.clicks) DESC, value_id, value LIMIT ?`,
		join(append(parts, linesOf(nil)), " UNION ALL "), visited, r.conversions(g), r.Limit), err
}

// candidates selects the values that can be among the top lines, which spares adding up the long tail. It returns nil
// where it can rule out none. If the hundredth line of the longest roll-up has 600 clicks, each of the top hundred has
// at least 600. Over 60 days that is 10 a day in one of the roll-ups, or in the rest of the visits, taken as one day.
func (s *Store) candidates(r *report, key string, rollUps []rollUp) (selects []clause.Expr, err error) {
	if len(rollUps) == 0 || r.Sort == stats.Leads || r.Sort == stats.Sales {
		return nil, nil
	}
	figure, least, total := string(r.Sort), int64(0), int64(1)
	for _, one := range rollUps {
		total += int64(one.Days)
	}
	err = r.q.Raw("SELECT "+figure+" FROM rollup_lines WHERE rollup_id = ? AND clicks >= ? ORDER BY 1 DESC LIMIT 1 OFFSET ?",
		rollUps[0].ID, s.RollUpFrom.TopLine, r.Limit-1).Scan(&least).Error
	if least == 0 {
		return nil, err
	}
	share := func(days visit.Day) int64 { return (least*int64(days) + total - 1) / total }
	selects = append(selects, gorm.Expr("SELECT "+key+" FROM recent GROUP BY "+key+" HAVING SUM("+figure+") >= ?", share(1)))
	for _, days := range rollUpLengths {
		ids := idsOf(slices.DeleteFunc(slices.Clone(rollUps), func(one rollUp) bool { return one.Days != days }))
		selects = append(selects, gorm.Expr("SELECT "+key+" FROM rollup_lines WHERE rollup_id IN ? AND "+figure+" >= ?", ids, share(days)))
	}
	return selects, nil
}
