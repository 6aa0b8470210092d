package visitstore

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
)

// topLines selects the first of a breakdown's lines. A value may have conversions and no visits in the range.
func (r *report) topLines() (clause.Expr, error) {
	parts, rollUps, err := r.byDimension(r.By)
	if err != nil {
		return clause.Expr{}, err
	}
	least, err := r.leastToBeTop(rollUps)
	g, rolledUp := byDimension(r.By), linesOf(rollUps)
	if least > 0 {
		rolledUp = gorm.Expr("? AND "+g.key()+" IN (SELECT "+g.key()+" FROM recent UNION SELECT "+g.key()+
			" FROM rollup_lines WHERE rollup_id IN ? AND "+string(r.Sort)+" >= ?)", rolledUp, rollUps, least)
	}
	if len(parts) == 0 {
		parts = append(parts, linesOf(nil))
	}
	return gorm.Expr(`
		WITH recent AS MATERIALIZED (?)
		SELECT value_id, value, `+eachFigure("CAST(SUM(%[1]s) AS BIGINT) AS %[1]s")+` FROM (
			SELECT *, 0 AS conversions, 0 AS leads, 0 AS sales FROM (SELECT * FROM recent UNION ALL ?) AS visited
			UNION ALL
			SELECT `+g.valueID+`, `+g.value+`, `+eachFigure("0 AS %[1]s")+`, 1, `+ofType("lead", "1")+`, `+ofType("sale", "1")+` FROM ?
		) AS parts
		GROUP BY value_id, value HAVING SUM(clicks + opens + installs + conversions) > 0
		ORDER BY SUM(parts.`+string(r.Sort)+`) DESC, SUM(parts.clicks) DESC, value_id, value LIMIT ?`,
		join(parts, " UNION ALL "), rolledUp, r.conversions(g), r.Limit), err
}

// leastToBeTop spares a report from adding up the long tail of values. If the hundredth line of one roll-up has
// 600 clicks, the top hundred have at least 600 each, so over ten roll-ups each has 60 in one of them, or is in
// the visits that they lack. It returns that 60, or 0 where it rules nothing out.
func (r *report) leastToBeTop(rollUps []int64) (least int64, err error) {
	if len(rollUps) == 0 || r.Sort == stats.Leads || r.Sort == stats.Sales {
		return 0, nil
	}
	err = r.q.Raw("SELECT "+string(r.Sort)+" FROM rollup_lines WHERE rollup_id = ? ORDER BY 1 DESC LIMIT 1 OFFSET ?",
		rollUps[0], r.Limit-1).Scan(&least).Error
	count := int64(len(rollUps))
	return (least + count - 1) / count, err
}
