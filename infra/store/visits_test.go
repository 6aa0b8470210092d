package store_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/account"
	"signpost/domain/agent"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
	"signpost/domain/webhook"
	"signpost/infra/store"
)

// history is a workspace's visits, in batches of one to thousands that it shares with another workspace.
type history struct {
	*counting
	actor account.Actor
	links []link.Link
	all   []visit.Visit
	end   time.Time
}

func newHistory(t *testing.T) *history {
	h := &history{counting: newCounting(t), end: autumn}
	h.actor, h.links = h.workspace(t)
	_, others := h.workspace(t)
	random := rand.New(rand.NewPCG(1, 2))
	var id visit.ID
	for _, size := range slices.Concat([]int{3000}, slices.Repeat([]int{1, 2, 1, 60}, 20), []int{1500}) {
		h.end = h.end.Add(time.Duration(random.IntN(10)) * time.Minute)
		records := make([]visit.Record, size)
		for i := range records {
			// The first link is busy and the last is rare, and times run a little out of order.
			l := h.links[random.IntN(1+random.IntN(1+random.IntN(3)))]
			if random.IntN(4) == 0 {
				l = others[0]
			}
			h.end = h.end.Add(time.Duration(random.IntN(500)-100) * time.Millisecond)
			record := clickAt(l, h.end)
			record.Kind, record.Bot, record.QR = []visit.Kind{visit.Web, visit.Open, visit.Install}[random.IntN(3)], random.IntN(9) == 0, random.IntN(2) == 0
			record.Platform, record.Country = agent.Platforms[random.IntN(2)], []string{"", "DE", "KR"}[random.IntN(3)]
			if records[i], id = record, id+1; l.WorkspaceID == h.actor.WorkspaceID {
				h.all = append(h.all, visit.Visit{ID: id, Key: l.Key, DomainID: l.DomainID, Facts: record.Facts})
			}
		}
		h.commit(t, records...)
	}
	return h
}

func (h *history) where(keep func(*visit.Visit) bool) (kept []visit.Visit) {
	for i := range h.all {
		if keep(&h.all[i]) {
			kept = append(kept, h.all[i])
		}
	}
	return kept
}

func (h *history) pagesOf(t require.TestingT, filter visit.Filter) (found []visit.Visit) {
	for {
		page, err := h.store.Visits(h.Context(), h.actor.WorkspaceID, filter)
		require.NoError(t, err)
		require.LessOrEqual(t, len(page), filter.Limit)
		if found = append(found, page...); len(page) < filter.Limit {
			return found
		}
		filter.After = page[len(page)-1].ID
	}
}

func (h *history) drawFilter(t *rapid.T) visit.Filter {
	some := rapid.SampledFrom(h.all)
	moment := func(name string) time.Time {
		return rapid.SampledFrom([]time.Time{{}, {}, some.Draw(t, name).At, some.Draw(t, name).At, autumn.Add(-time.Hour), h.end.Add(time.Hour)}).Draw(t, name)
	}
	flag := rapid.SampledFrom([]*bool{nil, nil, new(true), new(false)})
	return visit.Filter{
		LinkID: rapid.SampledFrom([]link.ID{0, h.links[0].ID, h.links[2].ID}).Draw(t, "link"),
		From:   moment("from"), To: moment("to"), Bot: flag.Draw(t, "bot"), QR: flag.Draw(t, "qr"),
		Kind:     rapid.SampledFrom([]visit.Kind{"", "", visit.Web, visit.Install}).Draw(t, "kind"),
		Platform: rapid.SampledFrom([]agent.Platform{"", "", "", agent.Platforms[0], agent.Other}).Draw(t, "platform"),
		Country:  rapid.SampledFrom([]string{"", "", "", "KR", "FR"}).Draw(t, "country"),
		After:    rapid.SampledFrom([]visit.ID{0, some.Draw(t, "after").ID}).Draw(t, "after"),
		Limit:    rapid.IntRange(150, 1000).Draw(t, "limit"),
	}
}

func TestPagesOfVisitsHoldExactlyThoseThatPassTheFilter(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	rapid.Check(t, func(t *rapid.T) {
		f := h.drawFilter(t)
		require.Equal(t, h.where(func(v *visit.Visit) bool {
			return v.ID > f.After && (f.LinkID == 0 || v.LinkID == f.LinkID) && !v.At.Before(f.From) && (f.To.IsZero() || v.At.Before(f.To)) &&
				(f.Kind == "" || v.Kind == f.Kind) && (f.Platform == "" || v.Platform == f.Platform) && (f.Country == "" || v.Country == f.Country) &&
				(f.Bot == nil || v.Bot == *f.Bot) && (f.QR == nil || v.QR == *f.QR)
		}), h.pagesOf(t, f))
	})
}

func TestAWebhookFindsItsVisitsByID(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	rapid.Check(t, func(t *rapid.T) {
		// Some are another workspace's, and some are not there at all.
		ids := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 6000), func(id int) webhook.EventID { return webhook.EventID(id) }), 0, 50).Draw(t, "ids")
		found, _, err := h.store.Events(h.Context(), h.actor.WorkspaceID, ids)
		require.NoError(t, err)
		require.Equal(t, h.where(func(v *visit.Visit) bool { return slices.Contains(ids, webhook.EventID(v.ID)) }), found)
	})
}

func TestTheLatestVisitsOfEachKindOfSubject(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	workspace := h.actor.WorkspaceID
	for of, members := range map[stats.Subject][]link.Link{
		{WorkspaceID: workspace}:                                h.links,
		{WorkspaceID: workspace, LinkID: h.links[2].ID}:         h.links[2:],
		{WorkspaceID: workspace, Tag: "red"}:                    h.links[:2],
		{WorkspaceID: workspace, Campaign: "spring"}:            h.links[1:2],
		{WorkspaceID: workspace, DomainID: h.links[0].DomainID}: h.links,
	} {
		want := h.where(func(v *visit.Visit) bool {
			return slices.ContainsFunc(members, func(l link.Link) bool { return l.ID == v.LinkID })
		})
		slices.Reverse(want)
		for _, limit := range []int{1, 100} {
			latest, err := h.store.LatestVisits(t.Context(), of, limit)
			require.NoError(t, err)
			assert.Equal(t, want[:limit], latest, "%+v", of)
		}
	}
}

func TestExpiryTakesNoVisitEarlyAndLeavesNoneForLong(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	for _, place := range []int{500, 2000, len(h.all) - 1500, len(h.all) - 1} {
		before := h.all[place].At
		require.NoError(t, h.store.ExpireVisits(t.Context(), before))
		for _, id := range []link.ID{0, h.links[0].ID, h.links[2].ID} {
			left := h.pagesOf(t, visit.Filter{LinkID: id, Limit: 1000})
			assert.False(t, slices.ContainsFunc(left, func(v visit.Visit) bool { return v.At.Before(before.Add(-time.Minute)) }))
			assert.Equal(t,
				h.where(func(v *visit.Visit) bool { return !v.At.Before(before) && (id == 0 || v.LinkID == id) }),
				append([]visit.Visit(nil), slices.DeleteFunc(left, func(v visit.Visit) bool { return v.At.Before(before) })...))
		}
	}
	require.NoError(t, h.store.ExpireVisits(t.Context(), h.end.Add(time.Hour)))
	assert.Equal(t, []int{0, 0}, []int{h.count("visit_blocks"), h.count("link_blocks")})
}

func TestAWorkspacesBreakdownByLinkReadsTheTallyOfAPeriodThatHasEnded(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, links := c.workspace(t)
	byLink := func() []stats.Share {
		shares, err := c.stats.Breakdown(t.Context(), actor, stats.Query{From: autumn, To: autumn.Add(autumnLength), By: stats.ByLink, Limit: 1})
		require.NoError(t, err)
		return shares
	}
	c.commit(t, clickAt(links[0], autumn), clickAt(links[0], autumn), clickAt(links[1], autumn))
	require.NoError(t, c.store.Sweep(t.Context()))
	want := []stats.Share{{Value: links[0].Key, Clicks: 2, LinkID: links[0].ID, ShortURL: links[0].ShortURL}}

	// These links stand in the roll-ups alone, so they show only once the period is gathered again.
	c.exec(upTo(store.GatheredLinks)+`
		INSERT INTO rollups (workspace_id, span, start, subject, clicks, visitors, scans, bots, opens, installs, tally)
		SELECT workspace_id, span, start, 1000 + i, 1, 0, 0, 0, 0, 0, tally FROM n, rollups WHERE subject = ? AND span = 86400`, links[1].ID)
	c.exec("UPDATE rollups SET clicks = 9 WHERE subject = ?", links[1].ID)
	assert.Equal(t, want, byLink())

	c.commit(t, clickAt(links[1], autumn))
	require.NoError(t, c.store.Sweep(t.Context()))
	assert.Equal(t, []int{0, 1}, []int{c.count("link_tallies WHERE tally IS NULL"), c.count("link_tallies WHERE length(tally) = 0")}, "the day has too many links")
	assert.Equal(t, []stats.Share{{Value: links[1].Key, Clicks: 10, LinkID: links[1].ID, ShortURL: links[1].ShortURL}}, byLink())
}

func TestAppEventsEqualACountOverTheVisits(t *testing.T) {
	h := newHistory(t)
	for _, from := range []time.Time{{}, h.all[len(h.all)/2].At, h.end.Add(time.Hour)} {
		want := map[stats.PlatformEvents]int64{}
		for _, v := range h.where(func(v *visit.Visit) bool {
			return v.LinkID == h.links[1].ID && v.Kind != visit.Web && !v.At.Before(from)
		}) {
			want[stats.PlatformEvents{Platform: v.Platform, Kind: v.Kind}]++
		}
		events, err := h.store.AppEvents(t.Context(), stats.Subject{WorkspaceID: h.actor.WorkspaceID, LinkID: h.links[1].ID}, from)
		require.NoError(t, err)
		require.Len(t, events, len(want))
		for _, e := range events {
			assert.Equal(t, want[stats.PlatformEvents{Platform: e.Platform, Kind: e.Kind}], e.Count, "%s on %s since %s", e.Kind, e.Platform, from)
		}
	}
}
