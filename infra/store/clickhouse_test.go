package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/infra/store/clickhouse"
	"signpost/infra/store/storetest"
)

// onEachEngine runs a test with reports on this run's database, and then on ClickHouse.
func onEachEngine(t *testing.T, test func(*testing.T, *counting)) {
	t.Run("database", func(t *testing.T) { test(t, newCounting(t)) })
	t.Run("ClickHouse", func(t *testing.T) {
		c := newCounting(t)
		c.useClickHouse(storetest.StartClickHouse(t))
		test(t, c)
	})
}

func (c *counting) useClickHouse(engine *storetest.ClickHouse) *clickhouse.Store {
	house := clickhouse.New(engine.URL, c.store.Visits)
	c.stats, c.expire = stats.NewService(house, storetest.Directory(c, c.store), c.stats.Zones), house.ExpireVisits
	return house
}

func (c *counting) autumnReport(actor account.Actor, by dimension.Name) (stats.Report, error) {
	return c.stats.Report(c.Context(), actor, stats.Query{From: autumn, To: autumn.Add(autumnLength), By: by})
}

func (c *counting) autumnTotals(actor account.Actor) stats.Totals {
	c.Helper()
	report, err := c.autumnReport(actor, "")
	require.NoError(c, err)
	return report.Totals
}

func (c *counting) clickHourly(l link.Link, count int) {
	for hour := range count {
		c.commit(c, clickAt(l, autumn.Add(time.Duration(hour)*time.Hour)))
	}
}

func (c *counting) convert(l link.Link, clickID string, event conversion.Event) {
	event.At, event.EventID, event.CustomerID = autumn, fmt.Sprint(event), "customer-1"
	require.NoError(c, c.store.Conversions.WriteConversions(c.Context(), l.WorkspaceID, func(tx conversion.Tx) error {
		return tx.Insert(&conversion.Conversion{ClickID: clickID, LinkID: l.ID, Event: event})
	}))
}

func TestAConversionCountsUnderItsClickOnceThatIsStored(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		c.convert(links[0], "early", conversion.Event{Type: conversion.Lead})
		c.convert(links[0], "early", conversion.Event{Type: conversion.Sale, Amount: 1 << 40, Currency: "KRW"})
		c.convert(links[0], "early", conversion.Event{Type: conversion.Sale, Amount: 500, Currency: "EUR"})
		c.convert(links[0], "early", conversion.Event{Type: conversion.Refund, Amount: 500, Currency: "EUR"})
		want := stats.Counts{Leads: 1, Sales: 2, Revenue: money.Sums{"KRW": 1 << 40, "EUR": 0}}
		report, err := c.autumnReport(actor, dimension.Country)
		require.NoError(t, err)
		assert.Equal(t, []stats.Line{{Counts: want}}, report.Breakdown)

		click := clickAt(links[0], autumn)
		click.ClickID, click.Country = "early", "KR"
		c.commit(t, click)
		want.Clicks, want.Visitors = 1, 1
		for by, value := range map[dimension.Name]string{dimension.Country: "KR", dimension.Tag: "red"} {
			report, err = c.autumnReport(actor, by)
			require.NoError(t, err)
			assert.Equal(t, []stats.Line{{Value: value, Counts: want}}, report.Breakdown)
			assert.Equal(t, []stats.Counts{want, want}, []stats.Counts{report.Counts, report.Series[0].Counts})
		}
	})
}

func TestEachRowIsShippedToCountOnce(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	actor, links := c.workspace(t)
	c.clickHourly(links[0], 12)
	require.NoError(t, c.store.Visits.ExpireVisits(t.Context(), autumn.Add(2*time.Hour)))
	house := c.useClickHouse(engine)
	house.BatchSize = 1
	_, err := c.autumnReport(actor, "")
	assert.True(t, fault.Is(err, fault.Unavailable), "while the history is filled in: %v", err)

	house.BatchSize = 3
	for range 2 {
		engine.LoseAnswers.Store(1)
		require.Error(t, house.Ship(t.Context()))
	}
	c.exec("UPDATE counters SET value = ? WHERE name = 'visits'", time.Now().UnixMicro()) // as after a restore
	c.clickHourly(links[1], 3)
	var replicas errgroup.Group
	for size := range 3 {
		replica := clickhouse.New(engine.URL, c.store.Visits)
		replica.BatchSize = 2 + size
		replicas.Go(func() error { return replica.Ship(t.Context()) })
	}
	require.NoError(t, replicas.Wait())
	assert.EqualValues(t, 15, c.autumnTotals(actor).Clicks)
}

func TestAShippedClickBecomesSuspect(t *testing.T) {
	c := newCounting(t)
	c.useClickHouse(storetest.StartClickHouse(t))
	actor, links := c.workspace(t)
	c.convert(links[0], "click 0", conversion.Event{Type: conversion.Lead})
	for i, want := range []int64{0, 0, 0, 4} {
		click := clickAt(links[0], autumn)
		click.LinkID, click.ClickID = click.LinkID+link.ID(i), fmt.Sprint("click ", i)
		c.commit(t, click)
		totals := c.autumnTotals(actor)
		assert.Equal(t, stats.Counts{Clicks: int64(i + 1), Visitors: 1, Suspects: want, Leads: 1}, totals.Counts)
	}
	report, err := c.autumnReport(actor, dimension.Suspect)
	require.NoError(t, err)
	assert.Equal(t, []stats.Line{{Value: "true", Counts: report.Counts}}, report.Breakdown)
}

func TestOnlyTheSameDatabaseAdoptsAClickHouse(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	actor, links := c.workspace(t)
	house := c.useClickHouse(engine)
	c.clickHourly(links[0], 5)
	require.NoError(t, house.ExpireVisits(t.Context(), autumn.Add(2*time.Hour)))
	require.ErrorContains(t, clickhouse.New(engine.URL, storetest.Open(t).Visits).Adopt(t.Context()), "nothing was deleted")

	// A standby that lacks the last two visits takes over, and gives their ids out again.
	c.exec("DELETE FROM visits WHERE id > 3")
	c.exec("UPDATE counters SET value = 3 WHERE name = 'visits'")
	require.ErrorContains(t, house.Ship(t.Context()), "rewound")
	c.clickHourly(links[1], 3)
	require.ErrorContains(t, house.ExpireVisits(t.Context(), time.Now()), "rewound")

	require.NoError(t, house.Adopt(t.Context()))
	engine.Query("TRUNCATE TABLE signpost.positions") // as if it had been killed before its last step
	require.NoError(t, house.Adopt(t.Context()))
	assert.EqualValues(t, 6, c.autumnTotals(actor).Clicks)
}

func TestRetentionMovesOnlyWhatClickHouseHas(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	actor, links := c.workspace(t)
	onDatabase, end := c.stats, autumn.Add(3*time.Hour)
	house := c.useClickHouse(engine)
	c.clickHourly(links[0], 5)

	engine.Away.Store(true)
	require.Error(t, house.ExpireVisits(t.Context(), end))
	assert.Equal(t, 5, c.count("visits"))
	_, err := c.autumnReport(actor, "")
	assert.True(t, fault.Is(err, fault.Unavailable), err)
	require.NoError(t, c.store.Visits.DeleteShipped(t.Context(), end, 0))
	assert.Equal(t, 5, c.count("visits"))

	engine.Away.Store(false)
	require.NoError(t, house.ExpireVisits(t.Context(), end))
	assert.Equal(t, []int{2, 0}, []int{c.count("visits"), c.count("expired_visits")})
	totals := c.autumnTotals(actor)
	assert.EqualValues(t, 5, totals.Clicks)
	assert.Zero(t, totals.CompleteFrom)

	engine.Query("DROP DATABASE signpost")
	for name, reports := range map[string]*stats.Service{"an empty ClickHouse": c.stats, "none": onDatabase} {
		c.stats = reports
		totals = c.autumnTotals(actor)
		assert.EqualValues(t, 2, totals.Clicks, name)
		assert.True(t, end.Equal(totals.CompleteFrom), name)
	}
}

func TestRetentionShipsAgainWhatClickHouseHasLost(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	actor, links := c.workspace(t)
	house := c.useClickHouse(engine)
	c.clickHourly(links[0], 4)
	c.clickHourly(links[1], 4)
	// The ids that are left, 3, 4, 7 and 8, lie around two that only ClickHouse has.
	require.NoError(t, house.ExpireVisits(t.Context(), autumn.Add(2*time.Hour)))
	engine.Query("ALTER TABLE signpost.visits DELETE WHERE id = 7 SETTINGS mutations_sync = 1")
	require.ErrorContains(t, house.ExpireVisits(t.Context(), autumn.Add(3*time.Hour)), "lacked 1 visits")
	assert.Equal(t, 2, c.count("visits"))
	assert.EqualValues(t, 8, c.autumnTotals(actor).Clicks)

	// Like a replica that lags, this table takes rows and does not show them.
	engine.Query("RENAME TABLE signpost.visits TO signpost.kept")
	engine.Query("CREATE TABLE signpost.visits AS signpost.kept ENGINE = Null")
	house.BatchSize = 1
	require.ErrorContains(t, house.ExpireVisits(t.Context(), time.Now()), "none has expired")
	assert.Equal(t, 2, c.count("visits"))

	engine.Query("DROP TABLE signpost.visits")
	engine.Query("RENAME TABLE signpost.kept TO signpost.visits")
	require.NoError(t, house.ExpireVisits(t.Context(), time.Now()))
	assert.Zero(t, c.count("visits"))
	assert.EqualValues(t, 8, c.autumnTotals(actor).Clicks)
}

func TestANewDimensionReachesExistingClickHouseTables(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	actor, links := c.workspace(t)
	c.commit(t, clickAt(links[0], autumn))
	require.NoError(t, c.useClickHouse(engine).Ship(t.Context()))
	for _, table := range []string{"visits", "conversions"} {
		engine.Query("ALTER TABLE signpost." + table + " DROP COLUMN country")
	}

	c.useClickHouse(engine)
	click := clickAt(links[0], autumn)
	click.ClickID, click.Country = "click", "KR"
	c.commit(t, click)
	c.convert(links[0], "click", conversion.Event{Type: conversion.Lead})
	report, err := c.autumnReport(actor, dimension.Country)
	require.NoError(t, err)
	counted := map[string][2]int64{}
	for _, line := range report.Breakdown {
		counted[line.Value] = [2]int64{line.Clicks, line.Leads}
	}
	assert.Equal(t, map[string][2]int64{"": {1, 0}, "KR": {1, 1}}, counted)
}

func TestErasingReachesClickHouse(t *testing.T) {
	c, engine := newCounting(t), storetest.StartClickHouse(t)
	house := c.useClickHouse(engine)
	var owners []account.Actor
	for range 2 {
		actor, links := c.workspace(t)
		c.commit(t, clickAt(links[0], autumn))
		c.convert(links[0], "click", conversion.Event{Type: conversion.Lead})
		owners = append(owners, actor)
	}
	require.NoError(t, house.Ship(t.Context()))
	assert.NotContains(t, engine.Query("SELECT * FROM signpost.conversions"), "customer-1")

	require.NoError(t, c.store.Accounts.ChangeTeam(t.Context(), owners[0].WorkspaceID, team.Tx.Delete))
	require.NoError(t, house.EraseWorkspaces(t.Context()))
	require.NoError(t, house.ExpireVisits(t.Context(), time.Now()), "erased visits are not lost ones")
	for _, table := range []string{"visits", "conversions"} {
		assert.Equal(t, owners[1].WorkspaceID.String(), engine.Query("SELECT workspace_id FROM signpost."+table))
	}
}
