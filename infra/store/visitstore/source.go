package visitstore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
)

// source is a table that can be counted. Together the two hold every visit once.
type source struct {
	table string
	// count is how many visits a row stands for, and inTotals keeps out the rows that others count already.
	count, inTotals string
}

var (
	storedVisits  = source{table: "visits", count: "1", inTotals: "TRUE"}
	expiredVisits = source{table: "expired_visits", count: "visits", inTotals: "NOT repeated"}
)

const (
	isClick      = "kind = 'web' AND NOT bot"
	totalColumns = "clicks, visitors, scans, bots, opens, installs"
)

// startOf is the start of the period that holds a time, in SQL.
func startOf(column string, period time.Duration) string {
	return fmt.Sprintf("%[1]s - %[1]s %% %d", column, period.Milliseconds())
}

// totals selects keys, start and totalColumns for each quarter of an hour. newVisitor is the column that counts visitors.
func (s source) totals(keys []string, newVisitor string, where clause.Expr) clause.Expr {
	count := func(name, condition string) string {
		return fmt.Sprintf("SUM(CASE WHEN %s THEN %s ELSE 0 END) AS %s", condition, s.count, name)
	}
	return s.grouped(append(slices.Clone(keys), startOf("at", stats.Quarter)+" AS start"), []string{
		count("clicks", isClick), "SUM(" + newVisitor + ") AS visitors", count("scans", isClick+" AND qr"),
		count("bots", "kind = 'web' AND bot"), count("opens", "kind = 'open'"), count("installs", "kind = 'install'"),
	}, s.inTotals, where)
}

// clicks selects keys, value_id, value and clicks for each value of a dimension.
func (s source) clicks(keys []string, by stats.Definition, where clause.Expr) clause.Expr {
	values, known := []string{"0 AS value_id", by.Column + " AS value"}, by.Column+" IS NOT NULL"
	if isID(by) {
		values = []string{by.Column + " AS value_id", "'' AS value"}
	}
	if by.OfLink {
		known = s.inTotals
	}
	return s.grouped(slices.Concat(keys, values), []string{"SUM(" + s.count + ") AS clicks"}, isClick+" AND "+known, where)
}

func (s source) grouped(keys, sums []string, condition string, where clause.Expr) clause.Expr {
	places := make([]string, len(keys))
	for i := range places {
		places[i] = strconv.Itoa(i + 1)
	}
	return gorm.Expr(fmt.Sprintf("SELECT %s FROM %s WHERE %s AND ? GROUP BY %s",
		strings.Join(slices.Concat(keys, sums), ", "), s.table, condition, strings.Join(places, ", ")), where)
}

// isID reports whether a dimension's values are rows of another table. There are about as many as there are links.
func isID(by stats.Definition) bool {
	return strings.HasSuffix(by.Column, "_id")
}

func unionAll(selects []clause.Expr) clause.Expr {
	parts := make([]any, len(selects))
	for i := range selects {
		parts[i] = selects[i]
	}
	return gorm.Expr(strings.Repeat(" UNION ALL ?", len(parts))[len(" UNION ALL "):], parts...)
}
