package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/infra/store/visitstore"
)

// line is a row of a count. It is known by a number or by a text.
type line struct {
	ValueID int64  `json:"value_id"`
	Value   string `json:"value"`
	stats.Counts
}

// grouping holds the SQL that says which line a row counts in.
type grouping struct {
	valueID, value, join string
}

// Totals implements stats.Store.
func (s *Store) Totals(ctx context.Context, query *stats.Query, series []stats.Point) (stats.Totals, error) {
	at, err := s.catchUp(ctx, shortCatchUp)
	if err != nil {
		return stats.Totals{}, unavailable(err)
	}
	starts := make([]int64, len(series))
	for i := range series {
		starts[i] = series[i].Start.UnixMilli()
	}
	lines, err := s.countPeriods(ctx, query, starts)
	if err != nil {
		return stats.Totals{}, err
	}
	totals := stats.Totals{Series: series}
	for _, counted := range lines {
		i, _ := slices.BinarySearch(starts, counted.ValueID)
		series[i].Add(counted.Counts)
		totals.Add(counted.Counts)
	}
	// Where a day is divided, one visitor can be in several points.
	divided, err := s.main.DividesADay(ctx, query, starts)
	if err == nil && divided {
		lines, err = s.countPeriods(ctx, query, starts[:1])
		for _, whole := range lines {
			totals.Visitors = whole.Visitors
		}
	}
	if err != nil {
		return stats.Totals{}, err
	}
	totals.CompleteFrom, err = visitstore.CompleteFrom(s.main.Read(ctx), query, at.MissingBefore)
	return totals, err
}

// countPeriods returns lines whose numbers are the periods' starts.
func (s *Store) countPeriods(ctx context.Context, query *stats.Query, starts []int64) ([]line, error) {
	var rows tsv
	for _, start := range starts {
		rows.add(fmt.Sprint(start))
	}
	r := s.newReport(ctx, query)
	start := "roundDown(at, (SELECT groupArray(start) FROM " + r.attach("start Int64", rows) + "))"
	return s.count(ctx, r, "", grouping{valueID: start, value: "''"}, "")
}

// Breakdown implements stats.Store.
func (s *Store) Breakdown(ctx context.Context, query *stats.Query) ([]stats.Line, error) {
	if _, err := s.catchUp(ctx, shortCatchUp); err != nil {
		return nil, unavailable(err)
	}
	r := s.newReport(ctx, query)
	lines, err := s.count(ctx, r, query.By, r.byDimension(), fmt.Sprintf(
		"HAVING clicks + opens + installs + conversions > 0 ORDER BY %s DESC, clicks DESC, value_id, value LIMIT %d", query.Sort, query.Limit))
	if err != nil {
		return nil, err
	}
	named, ids := make([]stats.Line, len(lines)), make([]int64, len(lines))
	for i, counted := range lines {
		named[i].Value, ids[i] = counted.Value, counted.ValueID
		named[i].Add(counted.Counts)
	}
	return named, s.main.NameLines(r.q, query.By, named, ids)
}

func (r *report) byDimension() grouping {
	g := grouping{valueID: "toInt64(0)", value: "''"}
	switch r.By {
	case dimension.Link, dimension.Destination:
		g.valueID = r.By.Definition().Column
	case dimension.Domain:
		links := r.attachSelect("linked Int64, domain_id Int64", r.ofPickedLinks("SELECT id, domain_id FROM links", "id"))
		g.valueID, g.join = "domain_id", "JOIN "+links+" ON linked = link_id"
	case dimension.Tag:
		tags := r.attachSelect("tagged Int64, tag String", r.ofPickedLinks("SELECT link_id, tag FROM link_tags", "link_id"))
		g.value, g.join = "ifNull(tag, '')", "LEFT JOIN "+tags+" ON tagged = link_id"
	default:
		g.value = visitstore.ValueOf(r.By)
	}
	return g
}

// countSQL takes the keys, the join, the condition, a further condition for visits, and their column of new visitors.
const countSQL = `
	SELECT value_id, value, sum(clicks) AS clicks, sum(visitors) AS visitors, sum(scans) AS scans, sum(suspects) AS suspects,
		sum(bots) AS bots, sum(opens) AS opens, sum(installs) AS installs, sum(conversions) AS conversions,
		sum(leads) AS leads, sum(sales) AS sales, mapFilter((currency, _) -> currency != '', sumMap(revenue)) AS revenue
	FROM (
		SELECT %[1]s, sumIf(visits, kind = 'web' AND NOT bot) AS clicks, uniqExact(visitor) + sum(%[5]s) AS visitors,
			sumIf(visits, kind = 'web' AND NOT bot AND qr) AS scans, sumIf(visits, suspect != '') AS suspects,
			sumIf(visits, kind = 'web' AND bot) AS bots, sumIf(visits, kind = 'open') AS opens,
			sumIf(visits, kind = 'install') AS installs, 0 AS conversions, 0 AS leads, 0 AS sales,
			CAST(map(), 'Map(String, Int64)') AS revenue
		FROM visits FINAL %[2]s WHERE %[3]s AND %[4]s GROUP BY value_id, value
		UNION ALL
		SELECT %[1]s, 0, 0, 0, 0, 0, 0, 0, count(), countIf(type = 'lead'), countIf(type = 'sale'),
			sumMap(map(CAST(currency, 'String'), if(type = 'refund', -amount, amount)))
		FROM conversions FINAL %[2]s WHERE %[3]s GROUP BY value_id, value
	) GROUP BY value_id, value `

// count returns the lines of visits and conversions together. by is empty for periods of time.
func (s *Store) count(ctx context.Context, r *report, by dimension.Name, g grouping, ending string) ([]line, error) {
	query := fmt.Sprintf(countSQL, g.valueID+" AS value_id, "+g.value+" AS value", g.join, r.where(),
		visitstore.KnownFor(by), visitstore.UnhashedVisitors(r.Filters, by))
	if r.err != nil {
		return nil, r.err
	}
	lines, err := selectRows[line](ctx, s.client, query+ending, r.tables...)
	if err != nil {
		return nil, unavailable(err)
	}
	return lines, nil
}

// unavailable keeps the cause from users.
func unavailable(err error) error {
	if errors.Is(err, errBehind) {
		return fault.New(fault.Unavailable, "reports are not available until earlier visits have been copied to ClickHouse; try again later")
	}
	return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "reports are not available; try again shortly"), err)
}
