package store_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/referrer"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	"signpost/e2e/seeded"
	"signpost/infra/store/storetest"
	"signpost/infra/store/visitstore"
)

// world is a workspace, and everything that it has been told.
type world struct {
	*counting
	actor account.Actor
	links []link.Link
	zone  *time.Location
	// days are few, so that each has many visits.
	days    []int
	records []visit.Record
}

// Visits come late and out of order here. Between batches they are rolled up or expire, and links are retagged or deleted.
func TestEveryReportEqualsACountOverTheVisits(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	c.store.Visits.RollUpFrom = visitstore.Thresholds{Visits: 12, LinkClicks: 8}
	checkReports(t, c, 8)
}

func TestEveryReportOnClickHouseEqualsACountOverTheVisits(t *testing.T) {
	t.Parallel()
	if storetest.OnPostgres() && os.Getenv("CI") != "" {
		t.Skip("to save time, CI has this test only in its run on SQLite")
	}
	c := newCounting(t)
	house := c.useClickHouse(storetest.StartClickHouse(t))
	// Every other time, visits expire as they did before ClickHouse was turned on, shipped or not.
	moves := false
	c.expire = func(ctx context.Context, before time.Time) error {
		if moves = !moves; moves {
			return house.ExpireVisits(ctx, before)
		}
		return c.store.Visits.ExpireVisits(ctx, before)
	}
	checkReports(t, c, 1)
}

func checkReports(t *testing.T, c *counting, queries int) {
	seeded.Check(t, func(t *rapid.T) {
		w := &world{counting: c, zone: drawZone(t), days: rapid.SliceOfN(rapid.IntRange(0, 35), 1, 3).Draw(t, "days")}
		w.actor, w.links = c.workspace(t)
		for _, size := range []int{rapid.IntRange(0, 60).Draw(t, "visits"), rapid.IntRange(0, 8).Draw(t, "later visits")} {
			records := make([]visit.Record, size)
			for i := range records {
				records[i] = w.drawRecord(t)
			}
			c.commit(t, records...)
			w.records = append(w.records, records...)
			w.change(t)
		}
		if rapid.Bool().Draw(t, "delete") {
			require.NoError(t, c.links.Delete(c.Context(), w.actor, w.links[0].ID))
		}
		for range queries {
			query := w.drawQuery(t)
			report, err := c.stats.Report(c.Context(), w.actor, query)
			require.NoError(t, err)
			w.check(t, query, report)
			w.checkTop(t, query, report.Breakdown)
		}
	})
}

func (w *world) change(t *rapid.T) {
	if rapid.IntRange(0, 3).Draw(t, "roll up") > 1 {
		require.NoError(t, w.store.Visits.RollUp(w.Context(), func() {}))
	}
	switch rapid.SampledFrom([]string{"wait", "expire", "retag", "move"}).Draw(t, "then") {
	case "expire":
		require.NoError(t, w.expire(w.Context(), w.drawRecord(t).At))
	case "retag":
		edited, err := w.counting.links.Update(w.Context(), w.actor, w.links[1].ID, link.Edit{Spec: func(spec *link.Spec) error {
			spec.Tags = rapid.SampledFrom([][]string{nil, {"blue"}, {"blue", "red"}}).Draw(t, "tags")
			return nil
		}})
		require.NoError(t, err)
		w.links[1] = edited
	case "move":
		w.zone = drawZone(t)
	}
}

func drawZone(t *rapid.T) *time.Location {
	zone, err := stats.Zone(rapid.SampledFrom([]string{"UTC", "Europe/Berlin", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"}).Draw(t, "zone"))
	require.NoError(t, err)
	return zone
}

func (w *world) drawTime(t *rapid.T) time.Time {
	return autumn.AddDate(0, 0, rapid.SampledFrom(w.days).Draw(t, "day")).Add(time.Duration(rapid.IntRange(0, 24*60).Draw(t, "minute")) * time.Minute)
}

func (w *world) drawRecord(t *rapid.T) visit.Record {
	oneOf := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
	r := clickAt(rapid.SampledFrom(w.links).Draw(t, "link"), w.drawTime(t))
	r.DaysAhead = visit.DayIn(r.At, w.zone) - visit.DayOf(r.At)
	r.Visitor = uint64(r.Day())<<40 + rapid.Uint64Range(1, 4).Draw(t, "visitor")
	r.Kind = visit.Kind(oneOf("web", "web", "web", "open", "install"))
	r.Bot, r.QR = oneOf("", "", "bot") != "", rapid.Bool().Draw(t, "qr")
	r.Platform, r.UserAgent = rapid.SampledFrom(agent.Platforms).Draw(t, "platform"), oneOf("", "ios", "Mozilla/5.0")
	r.OS, r.Browser, r.InApp = oneOf("", "iOS", "Linux"), oneOf("", "Safari", "LINE"), oneOf("", "LINE")
	r.Country, r.Region, r.City = oneOf("", "DE", "KR"), oneOf("", "Bavaria"), oneOf("", "München", "O'Fallon?")
	r.Language, r.Variant, r.SharedBy, r.Params = oneOf("", "de", "ko"), oneOf("", "A", "B"), oneOf("", "u1", "\\N\t'\n\\"), visit.Params(oneOf("", "id=1"))
	r.UTM = link.UTM{Source: oneOf("", "news", "News"), Medium: oneOf("", "email"), Campaign: oneOf("", "spring"), Term: oneOf("", "a"), Content: oneOf("", "b")}
	r.Destination, r.Referrer = oneOf("https://a.example/", "shop://b", ""), oneOf("", "https://x.com/x", "https://t.co/", "https://b.example/")
	return r
}

// valuesOf gives a visit's values as a filter takes them. Only tags can be several.
func (w *world) valuesOf(r *visit.Record, by dimension.Name) []string {
	l := w.links[r.LinkID-w.links[0].ID]
	if by == dimension.Tag && len(l.Tags) > 0 {
		return l.Tags
	}
	return []string{map[dimension.Name]string{
		dimension.Link: l.ID.String(), dimension.Domain: l.Domain, dimension.Destination: r.Destination, dimension.Variant: r.Variant,
		dimension.Params: string(r.Params), dimension.Referrer: referrer.Site(r.Referrer), dimension.InApp: r.InApp,
		dimension.QR: map[bool]string{true: "qr", false: "link"}[r.QR], dimension.SharedBy: r.SharedBy, dimension.Suspect: "false",
		dimension.Campaign: r.UTM.Campaign, dimension.Source: r.UTM.Source, dimension.Medium: r.UTM.Medium,
		dimension.Content: r.UTM.Content, dimension.Term: r.UTM.Term, dimension.Country: r.Country, dimension.Region: r.Region,
		dimension.City: r.City, dimension.Language: r.Language, dimension.Platform: string(r.Platform), dimension.OS: r.OS,
		dimension.Browser: r.Browser,
	}[by]}
}

func (w *world) drawQuery(t *rapid.T) stats.Query {
	names := rapid.SampledFrom(append(dimension.Names(), dimension.Tag, dimension.Tag, dimension.Link))
	bounds := []time.Time{autumn.AddDate(0, 0, -40), w.drawTime(t).Truncate(stats.Quarter), w.drawTime(t).Truncate(stats.Quarter), autumn.AddDate(0, 0, 60)}
	slices.SortFunc(bounds, time.Time.Compare)
	query := stats.Query{
		From: bounds[rapid.IntRange(0, 1).Draw(t, "from")], To: bounds[rapid.IntRange(2, 3).Draw(t, "to")].Add(stats.Quarter),
		Zone: rapid.SampledFrom([]*time.Location{w.zone, drawZone(t)}).Draw(t, "tz"), By: names.Draw(t, "by"),
		Interval: rapid.SampledFrom([]stats.Interval{stats.Day, stats.Hour, stats.Week, stats.Month}).Draw(t, "interval"),
	}
	switch rapid.SampledFrom([]string{"none", "link", "any"}).Draw(t, "filters") {
	case "link":
		query.Filters = dimension.OnlyLink(w.links[0].ID)
	case "any":
		for range rapid.IntRange(1, 3).Draw(t, "filters") {
			by, one, other := names.Draw(t, "filter"), w.drawRecord(t), w.drawRecord(t)
			query.Filters = append(query.Filters, dimension.Filter{
				Dimension: by, Values: slices.Compact(slices.Concat(w.valuesOf(&one, by), w.valuesOf(&other, by))), Excludes: rapid.Bool().Draw(t, "excludes"),
			})
		}
	}
	return query
}

func (w *world) passes(r *visit.Record, query stats.Query) bool {
	for _, filter := range query.Filters {
		has := slices.ContainsFunc(w.valuesOf(r, filter.Dimension), func(value string) bool { return slices.Contains(filter.Values, value) })
		if has == filter.Excludes {
			return false
		}
	}
	return !r.At.Before(query.From) && r.At.Before(query.To)
}

func countsOf(records []*visit.Record) (c stats.Counts) {
	visitors := map[uint64]bool{}
	for _, r := range records {
		for count, applies := range map[*int64]bool{
			&c.Clicks: r.IsClick(), &c.Scans: r.IsClick() && r.QR, &c.Bots: r.Kind == visit.Web && r.Bot,
			&c.Opens: r.Kind == visit.Open, &c.Installs: r.Kind == visit.Install, &c.Visitors: r.IsClick() && !visitors[r.Visitor],
		} {
			if applies {
				*count++
			}
		}
		visitors[r.Visitor] = visitors[r.Visitor] || r.IsClick()
	}
	return c
}

// checkTop asks for the first few of a breakdown's lines, which must have the figures that they have among all.
func (w *world) checkTop(t *rapid.T, query stats.Query, all []stats.Line) {
	query.Limit, query.Sort = rapid.IntRange(1, 2).Draw(t, "limit"), rapid.SampledFrom(stats.Figures).Draw(t, "sort")
	top, err := w.stats.Breakdown(w.Context(), w.actor, query)
	require.NoError(t, err)
	require.Subset(t, all, top)
	rank := func(line stats.Line) []int64 { return []int64{query.Sort.Of(line.Counts), line.Clicks} }
	slices.SortFunc(all, func(a, b stats.Line) int { return slices.Compare(rank(b), rank(a)) })
	require.Len(t, top, min(query.Limit, len(all)))
	for i := range top {
		require.Equal(t, rank(all[i]), rank(top[i]))
	}
}

func (w *world) check(t *rapid.T, query stats.Query, report stats.Report) {
	var all []*visit.Record
	byStart, byValue := map[int64][]*visit.Record{}, map[string][]*visit.Record{}
	for i := range w.records {
		if r := &w.records[i]; w.passes(r, query) {
			start := query.Interval.Start(r.At.In(query.Zone)).Unix()
			all, byStart[start] = append(all, r), append(byStart[start], r)
			for _, value := range w.valuesOf(r, query.By) {
				byValue[value] = append(byValue[value], r)
			}
		}
	}
	require.Equal(t, countsOf(all), report.Counts)
	for _, point := range report.Series {
		if len(byStart[point.Start.Unix()]) > 0 || point.Clicks+point.Visitors+point.Bots != 0 {
			require.Equal(t, countsOf(byStart[point.Start.Unix()]), point.Counts, "at %s", point.Start)
		}
	}
	want, got := map[string]stats.Counts{}, map[string]stats.Counts{}
	for value, records := range byValue {
		if counts := countsOf(records); counts.Clicks+counts.Opens+counts.Installs > 0 {
			want[value] = counts
		}
	}
	for _, line := range report.Breakdown {
		if line.LinkID != 0 {
			require.Equal(t, w.links[line.LinkID-w.links[0].ID].Key, line.Value)
			line.Value = fmt.Sprint(line.LinkID)
		}
		got[line.Value] = line.Counts
	}
	require.Equal(t, want, got)
	require.True(t, slices.IsSortedFunc(report.Breakdown, func(a, b stats.Line) int { return cmp.Compare(b.Clicks, a.Clicks) }))
}
