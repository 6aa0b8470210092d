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
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/visit"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/e2e/seeded"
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
			record.UTM = l.UTM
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
		page, err := h.store.Visits.Visits(h.Context(), h.actor.WorkspaceID, filter)
		require.NoError(t, err)
		require.LessOrEqual(t, len(page), filter.Limit)
		if found = append(found, page...); len(page) < filter.Limit {
			return found
		}
		if filter.Newest {
			filter.Before = page[len(page)-1].ID
		} else {
			filter.After = page[len(page)-1].ID
		}
	}
}

func (h *history) drawFilter(t *rapid.T) visit.Filter {
	some := rapid.SampledFrom(h.all)
	moment := func(name string) time.Time {
		return rapid.SampledFrom([]time.Time{{}, {}, some.Draw(t, name).At, some.Draw(t, name).At, autumn.Add(-time.Hour), h.end.Add(time.Hour)}).Draw(t, name)
	}
	flag := rapid.SampledFrom([]*bool{nil, nil, new(true), new(false)})
	filter := func(name dimension.Name, choices ...[]string) dimension.Filters {
		if values := rapid.SampledFrom(append(choices, nil, nil)).Draw(t, string(name)); values != nil {
			return dimension.Filters{{Dimension: name, Values: values}}
		}
		return nil
	}
	return visit.Filter{
		Filters: slices.Concat(
			filter(dimension.Link, []string{h.links[0].ID.String()}, []string{h.links[1].ID.String(), h.links[2].ID.String()}),
			filter(dimension.Platform, []string{string(agent.Platforms[0])}, []string{string(agent.Other)}),
			filter(dimension.Country, []string{"KR", "DE"}, []string{"FR"}), filter(dimension.QR, []string{"qr"}, []string{"link"})),
		From: moment("from"), To: moment("to"), Bot: flag.Draw(t, "bot"), Newest: rapid.Bool().Draw(t, "newest"),
		Kinds: rapid.SampledFrom([][]visit.Kind{nil, nil, {visit.Web}, {visit.Open, visit.Install}}).Draw(t, "kind"),
		After: rapid.SampledFrom([]visit.ID{0, some.Draw(t, "after").ID}).Draw(t, "after"),
		Limit: rapid.IntRange(150, 1000).Draw(t, "limit"),
	}
}

func anyOrNone[Value comparable](wanted []Value, value Value) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

func TestPagesOfVisitsHoldExactlyThoseThatPassTheFilter(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	seeded.Check(t, func(t *rapid.T) {
		f := h.drawFilter(t)
		want := h.where(func(v *visit.Visit) bool {
			values := map[dimension.Name]string{
				dimension.Link: v.LinkID.String(), dimension.Platform: string(v.Platform), dimension.Country: v.Country,
				dimension.QR: map[bool]string{true: "qr", false: "link"}[v.QR],
			}
			return v.ID > f.After && !v.At.Before(f.From) && (f.To.IsZero() || v.At.Before(f.To)) &&
				anyOrNone(f.Kinds, v.Kind) && (f.Bot == nil || v.Bot == *f.Bot) &&
				!slices.ContainsFunc(f.Filters, func(one dimension.Filter) bool { return !slices.Contains(one.Values, values[one.Dimension]) })
		})
		if f.Newest {
			slices.Reverse(want)
		}
		require.Equal(t, want, h.pagesOf(t, f))
	})
}

func TestAWebhookFindsItsVisitsByID(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	seeded.Check(t, func(t *rapid.T) {
		// Some are another workspace's, and some are not there at all.
		ids := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 6000), func(id int) webhook.EventID { return webhook.VisitEventID(visit.ID(id)) }), 0, 50).Draw(t, "ids")
		found, err := h.store.Webhooks.Events(h.Context(), h.actor.WorkspaceID, ids)
		require.NoError(t, err)
		require.Equal(t, h.where(func(v *visit.Visit) bool { return slices.Contains(ids, webhook.VisitEventID(v.ID)) }), found.Visits)
	})
}

func TestTheLatestVisitsOfEachKindOfSubject(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	for of, members := range map[*dimension.Filters][]link.Link{
		{}:                                     h.links,
		new(dimension.OnlyLink(h.links[2].ID)): h.links[2:],
		new(dimension.Only(dimension.Tag, "red")):         h.links[:2],
		new(dimension.Only(dimension.Campaign, "spring")): h.links[1:2],
	} {
		want := h.where(func(v *visit.Visit) bool {
			return slices.ContainsFunc(members, func(l link.Link) bool { return l.ID == v.LinkID })
		})
		slices.Reverse(want)
		for _, limit := range []int{1, 100} {
			latest, err := h.visits.Latest(t.Context(), h.actor, *of, limit)
			require.NoError(t, err)
			for i := range latest {
				latest[i].ShortURL = ""
			}
			assert.Equal(t, want[:limit], latest, "%+v", of)
		}
	}
}

func TestExpiryTakesExactlyTheVisitsBeforeItsTime(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	for _, place := range []int{500, 2000, len(h.all) - 1500, len(h.all) - 1} {
		before := h.all[place].At
		require.NoError(t, h.store.Visits.ExpireVisits(t.Context(), before))
		for _, id := range []link.ID{0, h.links[0].ID, h.links[2].ID} {
			assert.Equal(t, h.where(func(v *visit.Visit) bool { return !v.At.Before(before) && (id == 0 || v.LinkID == id) }),
				h.pagesOf(t, visit.Filter{Filters: dimension.OnlyLink(id), Limit: 1000}))
		}
	}
	require.NoError(t, h.store.Visits.ExpireVisits(t.Context(), h.end.Add(time.Hour)))
	assert.Zero(t, h.count("visits"))
}
