package store_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/storetest"
	"signpost/infra/store/visitstore"
)

func pick[Value any](random *rand.Rand, values ...Value) Value {
	return values[random.IntN(len(values))]
}

// longTail returns visits from a few busy cities and many quiet ones. Installs are busiest elsewhere than clicks.
func longTail(random *rand.Rand, links []link.Link, count int) []visit.Record {
	records := make([]visit.Record, count)
	for i := range records {
		record := clickAt(pick(random, links...), autumn.Add(time.Duration(random.Int64N(int64(autumnLength)))))
		record.Visitor = uint64(record.Day())<<40 + random.Uint64N(150)
		city := int(1 / (random.Float64() + 0.02))
		if random.IntN(6) == 0 {
			record.Kind, city = visit.Install, 3*city
		}
		record.City = strconv.Itoa(city)
		records[i] = record
	}
	return records
}

func rolledUpLongTail(t *testing.T, random *rand.Rand) (*counting, account.Actor, []link.Link) {
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 20, ByQuarter: 1}
	actor, links := c.workspace(t)
	c.commit(t, longTail(random, links, 6000)...)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	return c, actor, links
}

// The counts here are high enough for a report to leave out the tail, which they seldom are in the property test.
func TestTheTopOfALongTailIsTheSameFromRollUpsAsFromVisits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 7))
	c, actor, links := rolledUpLongTail(t, random)
	for i := range 100 {
		if i == 50 {
			c.commit(t, longTail(random, links, 12)...)
		}
		zone, err := stats.Zone(pick(random, "UTC", "Asia/Kathmandu", "Europe/Berlin", "America/St_Johns", "Pacific/Chatham"))
		require.NoError(t, err)
		from := autumn.Add(time.Duration(random.Int64N(int64(autumnLength))) - 48*time.Hour)
		length := 1 + random.Int64N(int64(pick(random, time.Hour, 30*time.Hour, autumnLength, autumnLength)))
		query := stats.Query{
			From: from, To: from.Add(time.Duration(length)), Zone: zone, Interval: pick(random, stats.Hour, stats.Day, stats.Week),
			By: pick(random, dimension.City, dimension.City, dimension.Tag, dimension.Link), Sort: pick(random, stats.Figures...),
			Limit: 1 + random.IntN(4), Filters: pick(random, nil, nil, nil, dimension.OnlyLink(links[0].ID)),
		}
		fromRollUps, err := c.stats.Report(t.Context(), actor, query)
		require.NoError(t, err)
		// No roll-up answers this filter, which every visit passes.
		query.Filters = query.With(dimension.Country, "ZZ", true)
		fromVisits, err := c.stats.Report(t.Context(), actor, query)
		require.NoError(t, err)
		require.Equal(t, fromVisits, fromRollUps, "%+v", query)
	}
}

func TestTheTopOfALongTailIsFoundByIndex(t *testing.T) {
	t.Parallel()
	c, actor, _ := rolledUpLongTail(t, rand.New(rand.NewPCG(7, 7)))
	if storetest.OnPostgres() {
		c.exec("ANALYZE rollup_lines")
	}
	planOfTop := func(by dimension.Name, sort stats.Figure) (plan string) {
		for _, statement := range c.statementsOf(func() {
			query := stats.Query{From: autumn, To: autumn.Add(autumnLength), By: by, Sort: sort, Limit: 1}
			_, err := c.stats.Breakdown(t.Context(), actor, query)
			require.NoError(t, err)
		}) {
			if strings.Contains(statement, "candidates") {
				plan = strings.Join(c.planOf(statement), "\n")
			}
		}
		return plan
	}
	for sort, index := range map[stats.Figure]string{
		stats.Clicks: "rollup_lines_by_clicks", stats.Visitors: "rollup_lines_by_clicks", stats.Installs: "rollup_lines_by_installs",
	} {
		assert.Contains(t, planOfTop(dimension.City, sort), index, sort)
	}
	if !storetest.OnPostgres() {
		assert.Contains(t, planOfTop(dimension.Link, stats.Clicks), "(rollup_id=? AND value_id=?)")
	}
}

func TestARollUpInTheMiddleOfABurstMissesNoSuspect(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100}
	actor, links := c.workspace(t)
	fourth, _, err := c.links.Create(t.Context(), actor, link.Request{Spec: link.Spec{URL: "https://shop.example/4"}})
	require.NoError(t, err)
	now := time.Now()
	earlier, scanned := slices.Repeat([]visit.Record{clickAt(links[0], now.Add(-time.Minute))}, 40), make([]visit.Record, 4)
	for i, l := range append(links, fourth) {
		// Ahead of the clock, so that the burst is still under way however slowly the test runs.
		scanned[i] = clickAt(l, now.Add(time.Hour))
		scanned[i].Visitor, scanned[i].DaysAhead = 2, earlier[0].Day()-scanned[i].Day()
	}
	c.commit(t, append(earlier, scanned[:3]...)...)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	require.NotZero(t, c.count("visit_rollups WHERE last_id = 40"))
	c.commit(t, scanned[3])

	query := stats.Query{From: now.AddDate(0, 0, -2), To: now.AddDate(0, 0, 2), By: dimension.Suspect}
	report, err := c.stats.Report(t.Context(), actor, query)
	require.NoError(t, err)
	assert.Equal(t, []stats.Line{
		{Value: "false", Counts: stats.Counts{Clicks: 40, Visitors: 1}},
		{Value: "true", Counts: stats.Counts{Clicks: 4, Visitors: 1, Suspects: 4}},
	}, report.Breakdown)
}

// Its statistics never know today's visits, so it takes them for a handful, and would compare each with all the others.
func TestPostgreSQLJoinsNoNewVisitsInANestedLoop(t *testing.T) {
	t.Parallel()
	if !storetest.OnPostgres() {
		t.Skip("SQLite builds an index for each IN")
	}
	random := rand.New(rand.NewPCG(7, 7))
	c, actor, links := rolledUpLongTail(t, random)
	c.commit(t, longTail(random, links, 3)...)
	var plans []string
	for _, statement := range c.statementsOf(func() {
		_, err := c.stats.Report(t.Context(), actor, stats.Query{From: autumn, To: autumn.Add(autumnLength), By: dimension.City, Limit: 1})
		require.NoError(t, err)
	}) {
		if strings.Contains(statement, "rolled_up") {
			var lines []string
			require.NoError(t, c.store.Writer(t.Context()).Raw("EXPLAIN "+statement).Scan(&lines).Error)
			plans = append(plans, lines...)
		}
	}
	plan := strings.Join(plans, "\n")
	assert.NotContains(t, plan, "Nested Loop")
	assert.Contains(t, plan, "hashed SubPlan")
	assert.NotRegexp(t, `Filter: .*\(SubPlan`, plan)
}
