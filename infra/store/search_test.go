package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
	"signpost/infra/store/storetest"
)

func (c *counting) indexLinks() {
	upToDate, err := c.store.Links.IndexLinks(c.Context(), time.Hour)
	require.NoError(c, err)
	require.True(c, upToDate)
}

// The PostgreSQL of scripts/postgres has LC_CTYPE C, under which pg_trgm by itself finds letters only in ASCII.
func TestASearchInAnyScriptUsesTheTrigramIndex(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, _ := c.workspace(t)
	// Fewer links than these would be read without the index.
	for batch := range 6 {
		requests := make([]link.Request, link.MaxBulk)
		for i := range requests {
			requests[i].URL = fmt.Sprintf("shop://%d/%d", batch, i)
		}
		_, err := c.links.CreateMany(t.Context(), actor, requests)
		require.NoError(t, err)
	}
	_, _, err := c.links.Create(t.Context(), actor, link.Request{Spec: link.Spec{URL: "shop://sale", Title: "東京の春 распродажа 50%!"}})
	require.NoError(t, err)
	require.NoError(t, c.store.Links.IndexLinksUnlessBusy(t.Context()))
	assert.Zero(t, c.count("link_texts"), "indexing waits for the end of a burst")
	require.NoError(t, c.store.Links.IndexLinksUnlessBusy(t.Context()))
	assert.Positive(t, c.count("link_texts"))
	c.indexLinks()
	if storetest.OnPostgres() {
		c.exec("VACUUM ANALYZE")
	}

	for _, term := range []string{"東京の", "春", "прод", "0%!"} {
		var plans []string
		for _, statement := range c.statementsOf(func() {
			page, err := c.links.List(t.Context(), actor, link.Filter{Search: term})
			require.NoError(t, err)
			assert.Len(t, page.Links, 1, term)
		}) {
			plans = append(plans, c.planOf(statement)...)
		}
		assert.Regexp(t, `Index Scan on link_trigrams|VIRTUAL TABLE INDEX \d+:L`, strings.Join(plans, "\n"), term)
	}
}

func TestEditsAndDeletesLeaveNoTextInTheSearchIndex(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor := storetest.Member(t, c.store, "ada@example.com")
	create := func(key, title string) link.ID {
		request := link.Request{Key: key, Spec: link.Spec{URL: "https://shop.example/", Title: title}}
		made, _, err := c.links.Create(t.Context(), actor, request)
		require.NoError(t, err)
		return made.ID
	}
	edited, deleted := create("one", "qqq"), create("two", "jjj")
	c.indexLinks()
	traces := func(word string) int {
		count := c.count("link_texts WHERE text LIKE '%" + word + "%'")
		if !storetest.OnPostgres() {
			// FTS5 leaves out the letters that a trigram shares with the one before.
			count += c.count("link_trigrams_data WHERE instr(block, CAST('" + word[1:] + "' AS BLOB))")
		}
		return count
	}
	require.Positive(t, traces("qqq"))
	require.Positive(t, traces("jjj"))

	_, err := c.links.Update(t.Context(), actor, edited, link.Edit{Spec: func(spec *link.Spec) error {
		spec.Title = "other"
		return nil
	}})
	require.NoError(t, err)
	require.NoError(t, c.links.Purge(t.Context(), actor, deleted))
	require.NoError(t, c.store.Links.CompactIndex(t.Context()))
	assert.Zero(t, traces("qqq"))
	assert.Zero(t, traces("jjj"))
}

func TestASearchPagesThroughLinksThatLieFarApart(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor := storetest.Member(t, c.store, "ada@example.com")
	var want []link.ID
	for i := range 9 {
		if i%4 == 3 {
			c.exec("UPDATE counters SET value = value + 51000 WHERE name = 'links'")
		}
		made, _, err := c.links.Create(t.Context(), actor, link.Request{Spec: link.Spec{URL: fmt.Sprint("shop://far/", i)}})
		require.NoError(t, err)
		want = append(want, made.ID)
	}
	c.indexLinks()

	for _, order := range []link.Order{link.Oldest, link.Newest} {
		var found []link.ID
		for page := (link.Page{More: true}); page.More; {
			var err error
			page, err = c.links.List(t.Context(), actor, link.Filter{Search: "far", Order: order, Limit: 2, After: page.Next})
			require.NoError(t, err)
			for _, l := range page.Links {
				found = append(found, l.ID)
			}
		}
		assert.Equal(t, want, found, order)
		slices.Reverse(want)
	}
}
