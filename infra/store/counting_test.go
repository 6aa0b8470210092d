package store_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	"signpost/infra/store"
	"signpost/infra/store/storetest"
	"signpost/infra/store/visitstore"
)

// counting is a store with the use cases that fill it with visits and read them back.
type counting struct {
	*testing.T
	store    *store.Stores
	links    *link.Service
	visits   *visit.Service
	stats    *stats.Service
	expire   func(ctx context.Context, before time.Time) error
	position int64
	members  int
}

func newCounting(t *testing.T) *counting {
	opened := storetest.Open(t)
	directory := storetest.Directory(t, opened)
	return &counting{
		T: t, store: opened, links: link.NewService(opened.Links, directory, link.Policy{}),
		visits: visit.NewService(opened.Visits, directory), stats: stats.NewService(opened.Visits, directory, storetest.Settings(t, opened)),
		expire: opened.Visits.ExpireVisits,
	}
}

// workspace returns the owner of a new workspace, and its three links.
func (c *counting) workspace(t require.TestingT) (account.Actor, []link.Link) {
	c.members++
	actor, err := c.store.Accounts.Enrol(c.Context(), fmt.Sprint(c.members, "@example.com"), account.JoinedOrNew, account.NoClaim)
	require.NoError(t, err)
	actor.Credential.Scopes = account.Scopes
	links := make([]link.Link, 3)
	for i, spec := range []link.Spec{{Tags: []string{"red"}}, {Tags: []string{"red"}, UTM: link.UTM{Campaign: "spring"}}, {}} {
		spec.URL = fmt.Sprint("https://shop.example/", i)
		links[i], _, err = c.links.Create(c.Context(), actor, link.Request{Spec: spec})
		require.NoError(t, err)
	}
	return actor, links
}

func (c *counting) commit(t require.TestingT, records ...visit.Record) {
	c.position++
	require.NoError(t, c.store.Visits.CommitVisits(c.Context(), visit.Batch{JournalID: "j", From: c.position - 1, To: c.position, Records: records}))
}

func clickAt(l link.Link, at time.Time) visit.Record {
	return visit.Record{WorkspaceID: l.WorkspaceID, Facts: visit.Facts{At: at, LinkID: l.ID, Kind: visit.Web, Platform: agent.Desktop}}
}

// The days around it hold the end of summer time in Europe.
var autumn = time.Date(2026, 10, 23, 0, 0, 0, 0, time.UTC)

const autumnLength = 16 * 24 * time.Hour

func TestAVisitorCountsOnceADayForALinkAndOnceForItsWorkspace(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		by := func(visitor uint64, l link.Link, after time.Duration) visit.Record {
			record := clickAt(l, autumn.Add(after))
			record.Visitor = uint64(record.Day())<<40 + visitor
			return record
		}
		bot := by(3, links[0], 0)
		bot.Bot = true
		c.commit(t, by(1, links[0], 0), by(1, links[0], time.Minute), by(1, links[1], time.Hour), bot)
		require.Error(t, c.store.Visits.CommitVisits(t.Context(), visit.Batch{JournalID: "j", From: 0, To: 1, Records: []visit.Record{by(9, links[0], 0)}}))
		c.commit(t, by(1, links[0], 5*time.Hour), by(2, links[0], 5*time.Hour), by(1, links[0], 25*time.Hour))

		for id, want := range map[link.ID]stats.Counts{
			0: {Clicks: 6, Visitors: 3, Bots: 1}, links[0].ID: {Clicks: 5, Visitors: 3, Bots: 1}, links[1].ID: {Clicks: 1, Visitors: 1},
		} {
			report, err := c.stats.Report(t.Context(), actor, stats.Query{Filters: dimension.OnlyLink(id), From: autumn, To: autumn.Add(autumnLength)})
			require.NoError(t, err)
			assert.Equal(t, want, report.Counts, "link %d", id)
		}
	})
}

func TestAClickLateOnNewYearsDayIsTheSecondOfJanuaryInBerlin(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		at := time.Date(2026, 1, 1, 23, 30, 0, 0, time.UTC)
		c.commit(t, clickAt(links[0], at))
		berlin, err := stats.Zone("Europe/Berlin")
		require.NoError(t, err)

		report, err := c.stats.Report(t.Context(), actor, stats.Query{From: at.Add(-time.Hour), To: at.Add(time.Hour), Zone: berlin})
		require.NoError(t, err)
		require.Len(t, report.Series, 2)
		assert.Equal(t, "2026-01-02T00:00:00+01:00", report.Series[1].Start.Format(time.RFC3339))
		assert.EqualValues(t, []int64{0, 1}, []int64{report.Series[0].Clicks, report.Series[1].Clicks})
	})
}

func TestAReportIsComparedWithThePeriodBefore(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		now := time.Now().UTC()
		today, month := stats.Day.Start(now), stats.Month.Start(now)
		for _, at := range []time.Time{today.AddDate(0, 0, -7), now.AddDate(0, 0, -7).Add(stats.Quarter), month.AddDate(0, -23, 0)} {
			c.commit(t, clickAt(links[0], at))
		}
		for name, query := range map[string]stats.Query{
			"a week, of whose last day only the part that has passed": {From: today.AddDate(0, 0, -6), To: today.AddDate(0, 0, 1)},
			"twelve months": {From: month.AddDate(0, -11, 0), Interval: stats.Month},
		} {
			query.Compare = true
			report, err := c.stats.Report(t.Context(), actor, query)
			require.NoError(t, err)
			assert.EqualValues(t, 1, report.Previous.Clicks, name)
			assert.Len(t, report.PreviousSeries, len(report.Series), name)
		}
	})
}

func TestExpiredVisitsLeaveTheirStats(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		old, recent := clickAt(links[0], autumn), clickAt(links[0], autumn.Add(2*time.Minute))
		old.Country, recent.UserAgent = "DE", "Mozilla/5.0"
		c.commit(t, recent, old)

		require.NoError(t, c.expire(t.Context(), autumn.Add(time.Minute)))
		left, err := c.visits.List(t.Context(), actor, visit.Filter{From: autumn, Limit: 10})
		require.NoError(t, err)
		require.Len(t, left, 1)
		assert.Equal(t, recent.Facts, left[0].Facts)
		report, err := c.stats.Report(t.Context(), actor, stats.Query{From: autumn, To: autumn.Add(time.Hour), By: dimension.Country})
		require.NoError(t, err)
		one := stats.Counts{Clicks: 1, Visitors: 1}
		assert.Equal(t, []stats.Line{{Value: "", Counts: one}, {Value: "DE", Counts: one}}, report.Breakdown)
	})
}

func TestClicksInABurstAreSuspectWhicheverBatchTheyCameIn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		fourth, _, err := c.links.Create(t.Context(), actor, link.Request{Spec: link.Spec{URL: "https://shop.example/4"}})
		require.NoError(t, err)
		links = append(links, fourth)
		const scanner, reader, reloader = 1, 2, 3
		by := func(visitor uint64, l link.Link, second int) visit.Record {
			record := clickAt(l, autumn.Add(time.Duration(second)*time.Second))
			record.Visitor, record.UserAgent = visitor, fmt.Sprint(visitor)
			return record
		}
		c.commit(t, by(scanner, links[0], 0))
		for i, l := range links {
			c.commit(t, by(scanner, l, 10+i), by(reader, l, 10+2*i), by(reloader, links[i%3], 10))
		}

		suspects, err := c.visits.List(t.Context(), actor, visit.Filter{Filters: dimension.Only(dimension.Suspect, "true"), Limit: 100})
		require.NoError(t, err)
		require.Len(t, suspects, 4)
		for _, v := range suspects {
			assert.Equal(t, []string{"1", "burst"}, []string{v.UserAgent, v.SuspectReason})
		}
		for value, want := range map[string]stats.Counts{"": {Clicks: 13, Visitors: 3, Suspects: 4}, "false": {Clicks: 9, Visitors: 3}} {
			report, err := c.stats.Report(t.Context(), actor, stats.Query{Filters: dimension.Only(dimension.Suspect, value), From: autumn, To: autumn.Add(time.Hour)})
			require.NoError(t, err)
			assert.Equal(t, want, report.Counts)
		}
	})
}

func TestLongReportsReadWeeksAndMonthsOfRollUps(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100}
	actor, links := c.workspace(t)
	start := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	var records []visit.Record
	for hour := 0; hour < 60*24; hour += 12 {
		records = append(records, clickAt(links[0], start.Add(time.Duration(hour)*time.Hour)))
		records[len(records)-1].Visitor = uint64(hour / 24)
	}
	c.commit(t, records...)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	assert.Zero(t, c.count("visit_days WHERE NOT rolled_up"))

	c.exec("DELETE FROM visits")
	c.exec("DELETE FROM visit_rollups WHERE dimension = 'link' AND days = 1 AND first_day BETWEEN ? AND ?", visit.DayOf(start)+10, visit.DayOf(start)+50)
	report, err := c.stats.Report(t.Context(), actor, stats.Query{From: start.AddDate(0, 0, 1), To: start.AddDate(0, 0, 59), By: dimension.Link})
	require.NoError(t, err)
	want := stats.Counts{Clicks: 116, Visitors: 58}
	assert.Equal(t, want, report.Counts)
	require.Len(t, report.Breakdown, 1)
	assert.Equal(t, want, report.Breakdown[0].Counts)
}

func TestTheTopLineNeedNotLeadOnAnyDay(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100}
	actor, links := c.workspace(t)
	start := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	click := func(l link.Link, day, times int) {
		c.commit(t, slices.Repeat([]visit.Record{clickAt(l, start.AddDate(0, 0, day))}, times)...)
	}
	top := func() stats.Line {
		lines, err := c.stats.Breakdown(t.Context(), actor, stats.Query{From: start, To: start.AddDate(0, 0, 3), Limit: 1})
		require.NoError(t, err)
		return lines[0]
	}
	for day, leader := range links[:2] {
		click(leader, day, 9)
		click(links[2], day, 5)
	}
	click(links[0], 1, 1)
	click(links[2], 1, 1)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	assert.Equal(t, []int64{int64(links[2].ID), 11}, []int64{int64(top().LinkID), top().Clicks})

	click(links[0], 2, 2)
	assert.Equal(t, []int64{int64(links[0].ID), 12}, []int64{int64(top().LinkID), top().Clicks})
}

func TestAQuietLinkLeadsByItsInstallOrItsSale(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100}
	actor, links := c.workspace(t)
	busy, installed, sold := clickAt(links[0], autumn), clickAt(links[1], autumn), clickAt(links[2], autumn)
	install := installed
	install.Kind = visit.Install
	c.commit(t, append(slices.Repeat([]visit.Record{busy}, 30), installed, install, sold, sold)...)
	c.exec(`
		INSERT INTO conversions (id, workspace_id, link_id, at, type, amount, currency, event_id, customer_id, name, click_id)
		SELECT 1, workspace_id, link_id, at, 'sale', 100, 'EUR', 'order', '', '', '' FROM visits WHERE id = 33`)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))

	for sort, want := range map[stats.Figure][2]int64{
		stats.Clicks: {int64(busy.LinkID), 30}, stats.Leads: {int64(busy.LinkID), 30},
		stats.Installs: {int64(installed.LinkID), 1}, stats.Sales: {int64(sold.LinkID), 2},
	} {
		lines, err := c.stats.Breakdown(t.Context(), actor, stats.Query{From: autumn, To: autumn.AddDate(0, 0, 1), Sort: sort, Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, want, [2]int64{int64(lines[0].LinkID), lines[0].Clicks}, sort)
	}
}

func TestARangeThatCutsADayReadsItsQuarters(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100}
	actor, links := c.workspace(t)
	hour := func(hours int) time.Time { return time.Date(2026, 6, 1, hours, 0, 0, 0, time.UTC) }
	for visitor, hours := range [][]int{{1, 2}, {3, 12, 13}, {4, 20}, {14}, {15}} {
		for _, at := range hours {
			record := clickAt(links[0], hour(at))
			record.Visitor = uint64(visitor)
			c.commit(t, record)
		}
	}
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	counts := func(from, to int) stats.Counts {
		lines, err := c.stats.Breakdown(t.Context(), actor, stats.Query{From: hour(from), To: hour(to), By: dimension.Platform})
		require.NoError(t, err)
		require.Len(t, lines, 1)
		return lines[0].Counts
	}
	assert.Equal(t, stats.Counts{Clicks: 3, Visitors: 2}, counts(12, 15), "a range cut at both ends reads visits")

	c.exec("DELETE FROM visits")
	assert.Equal(t, stats.Counts{Clicks: 4, Visitors: 3}, counts(-48, 12))
	assert.Equal(t, stats.Counts{Clicks: 5, Visitors: 4}, counts(12, 48))

	report, err := c.stats.Report(t.Context(), actor, stats.Query{From: hour(0), To: hour(24), Interval: stats.Hour})
	require.NoError(t, err)
	assert.Equal(t, []stats.Counts{{Clicks: 9, Visitors: 5}, {Clicks: 1, Visitors: 1}}, []stats.Counts{report.Counts, report.Series[13].Counts})

	c.exec("DELETE FROM rollup_quarters")
	report, err = c.stats.Report(t.Context(), actor, stats.Query{From: hour(-12), To: hour(36), Zone: time.FixedZone("", 12*60*60)})
	require.NoError(t, err)
	require.Len(t, report.Series, 2)
	assert.Equal(t, []stats.Counts{{Clicks: 9, Visitors: 5}, {Clicks: 4, Visitors: 3}, {Clicks: 5, Visitors: 4}},
		[]stats.Counts{report.Counts, report.Series[0].Counts, report.Series[1].Counts})
}

func TestVisitorsLagOnlyOnABusyDayAndWhereTheyMay(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 2, LinkClicks: 100, BusyDay: 22}
	actor, links := c.workspace(t)
	start := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	click := func(visitor uint64) {
		record := clickAt(links[0], start.Add(time.Duration(visitor)*time.Minute))
		record.Visitor = visitor
		c.commit(t, record)
	}
	expect := func(mayLag bool, want stats.Counts, until time.Time) {
		t.Helper()
		report, err := c.stats.Report(t.Context(), actor, stats.Query{From: start, To: start.AddDate(0, 0, 1), By: dimension.Link, VisitorsMayLag: mayLag})
		require.NoError(t, err)
		assert.Equal(t, want, report.Counts)
		assert.Equal(t, want, report.Breakdown[0].Counts)
		assert.Equal(t, until, report.VisitorsUntil.UTC())
	}
	for visitor := range uint64(20) {
		click(visitor + 1)
	}
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	click(21)
	expect(true, stats.Counts{Clicks: 21, Visitors: 21}, time.Time{})

	click(22)
	expect(true, stats.Counts{Clicks: 22, Visitors: 20}, start.Add(20*time.Minute))
	expect(false, stats.Counts{Clicks: 22, Visitors: 22}, time.Time{})

	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	expect(true, stats.Counts{Clicks: 22, Visitors: 22}, time.Time{})
}

func TestAFilterDoesNotMultiplyTheFirstReleasesVisitors(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		c.commit(t, clickAt(links[0], autumn), clickAt(links[1], autumn), clickAt(links[2], autumn))
		// One person, who was new to each link.
		c.exec("UPDATE visits SET visitor = NULL, new_on_link = 1, new_in_workspace = CASE WHEN id = 1 THEN 1 ELSE 0 END")
		for _, query := range []url.Values{{}, {"suspect": {"false"}}, {"platform": {"desktop"}}, {"linkId": {links[2].ID.String()}}} {
			filters, err := dimension.ParseFilters(query)
			require.NoError(t, err)
			report, err := c.stats.Report(t.Context(), actor, stats.Query{Filters: filters, From: autumn, To: autumn.Add(time.Hour)})
			require.NoError(t, err)
			assert.EqualValues(t, 1, report.Visitors, query)
		}
	})
}

func TestRollUpsKeepTheFirstReleasesCounts(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 1, LinkClicks: 1}
	actor, links := c.workspace(t)
	start := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	c.commit(t, clickAt(links[0], start))
	// Seven clicks by four of the link's visitors, of whom three were new to the workspace. Five are known to be from DE.
	c.exec(`
		INSERT INTO expired_visits (workspace_id, link_id, at, day, kind, bot, qr, only_for, visits, new_on_link, new_in_workspace, country)
		SELECT workspace_id, link_id, at, day, kind, bot, qr, '', 7, 4, 3, NULL FROM visits
		UNION ALL SELECT workspace_id, link_id, at, day, kind, bot, qr, 'country', 5, 0, 0, 'DE' FROM visits`)
	c.exec("UPDATE visit_days SET first_id = 0")
	reports := func() (all []stats.Report) {
		for _, filters := range []dimension.Filters{nil, dimension.OnlyLink(links[0].ID)} {
			for _, by := range dimension.Names() {
				report, err := c.stats.Report(t.Context(), actor, stats.Query{Filters: filters, From: start, To: start.AddDate(0, 0, 1), By: by})
				require.NoError(t, err)
				all = append(all, report)
			}
		}
		return all
	}
	fromRows := reports()
	require.Equal(t, stats.Counts{Clicks: 8, Visitors: 4}, fromRows[0].Counts)
	require.NoError(t, c.store.Visits.RollUp(t.Context(), func() {}))
	require.NotZero(t, c.count("visit_rollups WHERE link_id <> 0"))
	assert.Equal(t, fromRows, reports())
}

func TestTheUpgradeCountsNoVisitorTwice(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *counting) {
		actor, links := c.workspace(t)
		// The first release wrote these two rows for one person's click on link 2 of workspace 1.
		const day, person = 20813, 16896144373082801477
		c.exec("INSERT INTO visitors (day, mark) VALUES (?, 2804085864310095215), (?, 5495429553759602992)", day, day)
		start := time.Unix(0, 0).UTC().AddDate(0, 0, day)
		by := func(visitor uint64, l link.Link) visit.Record {
			record := clickAt(l, start)
			record.Visitor = visitor
			return record
		}
		c.commit(t, by(person, links[1]), by(person, links[0]), by(person, links[0]), by(7, links[0]))
		c.commit(t, by(person, links[0]), by(7, links[0]))

		for id, want := range map[link.ID]stats.Counts{
			0: {Clicks: 6, Visitors: 1}, links[0].ID: {Clicks: 5, Visitors: 2}, links[1].ID: {Clicks: 1},
		} {
			query := stats.Query{Filters: dimension.OnlyLink(id), From: start, To: start.AddDate(0, 0, 1)}
			report, err := c.stats.Report(t.Context(), actor, query)
			require.NoError(t, err)
			assert.Equal(t, want, report.Counts, "link %d, beyond what that release had counted", id)
		}

		for _, step := range []struct{ daysLater, rows int }{{3, 3}, {4, 0}} {
			c.commit(t, clickAt(links[0], start.AddDate(0, 0, step.daysLater)))
			require.NoError(t, c.store.Visits.SweepVisitors(t.Context()))
			assert.Equal(t, step.rows, c.count("visitors"))
		}
	})
}
