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
	least, err := s.leastOfTop(r, rollUps)
	visited := gorm.Expr("SELECT * FROM recent UNION ALL ?", linesOf(rollUps))
	if least > 0 {
		wanted := s.InSelect(g.key(), gorm.Expr("SELECT * FROM candidates"))
		visited = gorm.Expr("WITH candidates AS MATERIALIZED (?) SELECT * FROM recent WHERE ? UNION ALL ? AND ?",
			r.candidates(g, rollUps, least), wanted, linesOf(rollUps), wanted)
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

// leastOfTop returns a figure that each of the top lines reaches, or 0. If the hundredth line of the longest roll-up
// has 600 clicks, the top hundred of the whole range have at least as many.
func (s *Store) leastOfTop(r *report, rollUps []rollUp) (least int64, err error) {
	if len(rollUps) == 0 || r.Sort == stats.Leads || r.Sort == stats.Sales {
		return 0, nil
	}
	err = r.q.Raw("SELECT "+string(r.Sort)+" FROM rollup_lines WHERE rollup_id = ? AND clicks >= ? ORDER BY 1 DESC LIMIT 1 OFFSET ?",
		rollUps[0].ID, s.RollUpFrom.TopLine, r.Limit-1).Scan(&least).Error
	return least, err
}

// candidates selects the values that can reach least, which spares adding up the long tail. A value with 600 clicks in
// 60 days has 10 a day in at least one of the roll-ups, or in the rest of the visits, which count as one more day.
func (r *report) candidates(g grouping, rollUps []rollUp, least int64) clause.Expr {
	total := int64(1)
	for _, one := range rollUps {
		total += int64(one.Days)
	}
	share := func(days visit.Day) int64 { return (least*int64(days) + total - 1) / total }
	key, figure := g.key(), string(r.Sort)
	selects := []clause.Expr{gorm.Expr("SELECT "+key+" FROM recent GROUP BY "+key+" HAVING SUM("+figure+") >= ?", share(1))}
	for _, days := range rollUpLengths {
		ofLength := slices.DeleteFunc(slices.Clone(rollUps), func(one rollUp) bool { return one.Days != days })
		selects = append(selects, gorm.Expr("SELECT "+key+" FROM rollup_lines WHERE rollup_id IN ? AND "+figure+" >= ?", idsOf(ofLength), share(days)))
	}
	return join(selects, " UNION ")
}
