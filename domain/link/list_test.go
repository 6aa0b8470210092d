package link_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/base/fault"
	"signpost/domain/link"
)

func TestSearchFindsWhatPeopleType(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	add := func(key, title, address string) link.ID {
		return f.create(f.ada, link.Request{Key: key, Spec: link.Spec{URL: address, Title: title}}).ID
	}
	sale := add("spring_sale", "50% off at the Café", "https://shop.example/a")
	books := add("books", "Большая распродажа", "https://bücher.example/été")
	tokyo := add("tokyo", "東京の春セール 서울", "https://shop.example/500")
	odd := add("odd", "", "https://odd.example/x%00y%ff")
	f.update(tokyo, link.Edit{Key: "japan"})
	f.create(f.bob, link.Request{Key: "bobs", Spec: link.Spec{URL: destination, Title: "50% off 東京"}})

	check := func() {
		for search, want := range map[string][]link.ID{
			"RING": {sale}, "50%": {sale}, "%": {odd, books, sale}, "g_s": {sale}, "b_oks": nil, "cafe OFF": {sale}, "cafe tokyo": nil,
			"РАСПРОД": {books}, "bücher.example/été": {books}, "xn--bcher": {books}, "東京": {tokyo}, "春": {tokyo}, "ｾｰﾙ": {tokyo}, "서울": {tokyo},
			"8s9786w": nil, "https://shop.example/5000": nil, // the index is asked for less than these say
			"https://shop.example/": {tokyo, sale}, "x%00y": {odd}, `'"\`: nil, "\x00\xff": nil,
			"https://go.example/books": {books}, " go.example/BOOKS?sp_qr": {books}, "go.example/tokyo": {tokyo}, "go.example/bobs": nil,
		} {
			assert.Equal(t, want, f.listed(f.ada, link.Filter{Search: search}), search)
		}
	}
	check()
	filler := make([]link.Request, link.MaxBulk)
	for i := range filler {
		filler[i] = to(fmt.Sprint("shop://", i))
	}
	_, err := f.links.CreateMany(t.Context(), f.bob, filler)
	require.NoError(t, err)
	f.index()
	check()
}

// TestListsAgreeWithAPlainScan has filters that keep few links and many, which SQLite joins in another order.
func TestListsAgreeWithAPlainScan(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 4))
	rarely := func(value string) string { return map[bool]string{true: value}[random.IntN(40) == 0] }
	entries := make([]*link.Entry, 10_500)
	for i := range entries {
		entries[i] = f.imported(link.Request{Spec: link.Spec{
			URL: fmt.Sprint("shop://item/", i), Title: rarely("red") + " " + rarely("boots"), Tags: []string{rarely("shoes")},
			UTM: link.UTM{Campaign: rarely("spring")}, Archived: rarely("yes") != "",
		}}, link.ImportedState{Clicks: int64(len(rarely("x")) * (1 + random.IntN(5)))})
	}
	f.insert(entries[:10_200]...)
	f.create(f.bob, link.Request{Spec: link.Spec{URL: destination, Title: "red boots", Tags: []string{"shoes"}}})
	f.index()
	f.insert(entries[10_200:]...)
	var all []link.Link
	for i, entry := range entries {
		switch l := entry.Link; i % 500 {
		case 1:
			require.NoError(t, f.links.Delete(t.Context(), f.ada, l.ID))
		case 2:
			all = append(all, f.update(l.ID, setting(func(spec *link.Spec) { spec.Title, spec.Tags = "red hats", []string{"shoes"} })))
		case 3:
			require.NoError(t, f.links.Star(t.Context(), f.ada, l.ID, true))
			l.Starred = true
			fallthrough
		default:
			all = append(all, l)
		}
	}

	check := func(filters ...link.Filter) {
		for _, filter := range filters {
			for _, filter.Order = range []link.Order{link.Newest, link.Oldest, link.MostClicks} {
				want := scan(all, filter)
				require.NotEmpty(t, want, "%+v", filter)
				filter.Limit = min(link.MaxPageSize, 1+len(want)/3)
				assert.Equal(t, want, f.listed(f.ada, filter), "%+v", filter)
			}
		}
	}
	check(link.Filter{Search: "hats"}, link.Filter{Search: "red", Tag: "shoes"})
	f.index()
	check(
		link.Filter{Search: "hats"}, link.Filter{Search: "red", Tag: "shoes"}, link.Filter{Search: "boots red", Archived: link.Both},
		link.Filter{Search: "item/799"}, link.Filter{Tag: "shoes"}, link.Filter{Campaign: "spring", Archived: link.Both},
		link.Filter{Tag: "shoes", Campaign: "spring"}, link.Filter{Archived: link.Archived}, link.Filter{Tag: "shoes", Archived: link.Archived},
		link.Filter{Starred: true}, link.Filter{Starred: true, Search: "item/1"},
	)
	for _, broad := range []link.Filter{{}, {Search: "item"}, {Domain: "go.example", Archived: link.Both}} {
		broad.Order, broad.Limit = link.MostClicks, link.MaxPageSize
		page, err := f.links.List(t.Context(), f.ada, broad)
		require.NoError(t, err)
		for i, id := range scan(all, broad)[:link.MaxPageSize] {
			require.Equal(t, id, page.Links[i].ID, "%+v", broad)
		}
	}
}

func scan(all []link.Link, filter link.Filter) (ids []link.ID) {
	kept := slices.DeleteFunc(slices.Clone(all), func(l link.Link) bool {
		text := strings.ToLower(l.Key + " " + l.Title + " " + l.URL)
		return filter.Archived != link.Both && l.Archived != (filter.Archived == link.Archived) ||
			filter.Starred && !l.Starred ||
			filter.Tag != "" && !slices.Contains(l.Tags, filter.Tag) ||
			filter.Campaign != "" && l.UTM.Campaign != filter.Campaign ||
			slices.ContainsFunc(strings.Fields(filter.Search), func(word string) bool { return !strings.Contains(text, word) })
	})
	if filter.Order != link.Oldest {
		slices.Reverse(kept)
	}
	if filter.Order == link.MostClicks {
		slices.SortStableFunc(kept, func(a, b link.Link) int { return cmp.Compare(b.Clicks, a.Clicks) })
	}
	for _, l := range kept {
		ids = append(ids, l.ID)
	}
	return ids
}

func TestABadFilterNamesItsField(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(f.ada, to(destination))
	newest, err := f.links.List(t.Context(), f.ada, link.Filter{})
	require.NoError(t, err)
	for field, filters := range map[string][]link.Filter{
		"after":    {{After: "nonsense"}, {After: newest.Next, Order: link.Oldest}},
		"search":   {{Search: strings.Repeat("a", link.MaxSearchChars+1)}, {Search: strings.Repeat("a ", link.MaxSearchTerms+1)}},
		"limit":    {{Limit: -1}, {Limit: link.MaxPageSize + 1}},
		"tag":      {{Tag: "\x00"}},
		"domain":   {{Domain: "other.example"}},
		"sort":     {{Order: "best"}},
		"archived": {{Archived: "maybe"}},
	} {
		for _, filter := range filters {
			_, err := f.links.List(t.Context(), f.ada, filter)
			require.Error(t, err, field)
			assert.Equal(t, field, fault.As(err).Field)
		}
	}
}

func TestTagsAndCampaignsAreThoseOfLiveLinks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	labelled := func(campaign string, tags ...string) link.Request {
		return link.Request{Spec: link.Spec{URL: destination, Tags: tags, UTM: link.UTM{Campaign: campaign}}}
	}
	f.create(f.ada, labelled("spring", "c", "a"))
	f.create(f.ada, labelled("spring", "a", "b"))
	f.create(f.ada, labelled("autumn"))
	f.create(f.bob, labelled("bobs", "bobs"))
	require.NoError(t, f.links.Delete(t.Context(), f.ada, f.create(f.ada, labelled("gone", "gone")).ID))

	names := func(names []string, err error) []string {
		require.NoError(t, err)
		return names
	}
	assert.Equal(t, []string{"a", "b"}, names(f.links.Tags(t.Context(), f.ada, "", 2)))
	assert.Equal(t, []string{"c"}, names(f.links.Tags(t.Context(), f.ada, "b", 2)))
	assert.Equal(t, []string{"autumn", "spring"}, names(f.links.Campaigns(t.Context(), f.ada, "", 0)))
}
