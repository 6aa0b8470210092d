package visitstore

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/base/money"
)

// conversions follows FROM, for the query's conversions. Each counts at its own time, under its click's dimensions.
func (r *report) conversions(g grouping) clause.Expr {
	return gorm.Expr("conversions "+g.join+" WHERE ? AND at >= ? AND at < ?", Where(r.WorkspaceID, r.Filters), r.from, r.to)
}

// ofType is the SQL for a value where a conversion has a type, and otherwise 0.
func ofType(name, value string) string {
	return "CASE WHEN type = '" + name + "' THEN " + value + " ELSE 0 END"
}

// readConversions returns a line for each value and currency.
func (s *Store) readConversions(r *report, g grouping) (lines []line, err error) {
	var next line
	var currency money.Currency
	var revenue int64
	err = s.ScanEach(r.q.Raw(`
		SELECT value_id, value, currency, SUM(`+ofType("lead", "1")+`), SUM(`+ofType("sale", "1")+`),
			CAST(SUM(`+ofType("sale", "amount")+` - `+ofType("refund", "amount")+`) AS BIGINT)
		FROM (SELECT `+g.valueID+` AS value_id, `+g.value+` AS value, type, currency, amount FROM ?) AS converted
		GROUP BY value_id, value, currency`, r.conversions(g)), func() {
		if next.Revenue = nil; currency != "" {
			next.Revenue = money.Sums{currency: revenue}
		}
		lines = append(lines, next)
	}, &next.valueID, &next.value, &currency, &next.Leads, &next.Sales, &revenue)
	return lines, err
}

// withConversions adds to each line the conversions of its value.
func withConversions(lines, converted []line) []line {
	byValue := map[lineKey]*line{}
	for i := range lines {
		byValue[lines[i].lineKey] = &lines[i]
	}
	for _, one := range converted {
		if shown := byValue[one.lineKey]; shown != nil {
			shown.Add(one.Counts)
		}
	}
	return lines
}
