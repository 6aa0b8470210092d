package click_test

import (
	"log/slog"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/click"
	"signpost/domain/click/route"
	"signpost/domain/link"
	"signpost/infra/cache"
	"signpost/infra/journal"
	"signpost/infra/store/storetest"
	"signpost/infra/useragent"
)

const firefox = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:142.0) Gecko/20100101 Firefox/142.0"

func TestOnlyAnAnsweredVisitIsInTheJournal(t *testing.T) {
	ctx, stores, log := t.Context(), storetest.Open(t), slog.New(slog.DiscardHandler)
	directory, ada := storetest.Directory(t, stores), storetest.Member(t, stores, "ada@example.com")
	const shop = "https://shop.example/"
	for _, request := range []link.Request{
		{Key: "plain", Spec: link.Spec{URL: shop}},
		{Key: "locked", Spec: link.Spec{URL: shop}, Password: "sesame"},
		{Key: "once", Spec: link.Spec{URL: shop, MaxClicks: 1}},
	} {
		_, _, err := link.NewService(stores.Links, directory, link.Policy{}).Create(ctx, ada, request)
		require.NoError(t, err)
	}
	visits, err := journal.Open(t.TempDir(), "test", 1<<20, log)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, visits.Close()) })
	salts, err := visit.NewSalts(ctx, stores.Visits, storetest.Settings(t, stores).Zones)
	require.NoError(t, err)
	clicks := click.NewService(click.Parts{
		Links: cache.NewLinks(stores.Links, cache.NewPatterns(stores.Links), 1<<20), Caps: stores.Links, Redemptions: stores.Links,
		Agents: useragent.NewClassifier(), Recorder: visit.NewRecorder(visits, log), Salts: salts, Workspaces: storetest.Settings(t, stores),
	})

	var position int64
	for i, step := range []struct {
		request  click.Request
		url      string
		recorded int
	}{
		{click.Request{Path: "plain"}, shop, 1},
		{click.Request{Path: "PLAIN).", Query: "gclid=1&other=2"}, shop + "?gclid=1", 1},
		{click.Request{Path: "plain", Probe: true}, shop, 0},
		{click.Request{Path: "locked"}, "", 0},
		{click.Request{Path: "locked", Confirmed: true, Password: "guess"}, "", 0},
		{click.Request{Path: "locked", Confirmed: true, Password: "sesame"}, shop, 1},
		{click.Request{Path: "once"}, "", 0},
		{click.Request{Path: "once", Confirmed: true}, shop, 1},
		{click.Request{Path: "once", Confirmed: true}, "", 0},
	} {
		step.request.Domain, step.request.UserAgent, step.request.Address = directory.Base(), firefox, netip.MustParseAddr("192.0.2.1")
		answer, err := clicks.Follow(ctx, &step.request)
		require.NoError(t, err)
		assert.Equal(t, step.url, answer.URL, "step %d", i)
		assert.Equal(t, step.url != "", answer.Action == route.Redirect, "step %d", i)
		recorded := 0
		position, err = visits.Read(position, 10, func([]byte) { recorded++ })
		require.NoError(t, err)
		assert.Equal(t, step.recorded, recorded, "step %d", i)
	}
	_, err = clicks.Follow(ctx, &click.Request{Domain: directory.Base(), Path: "missing"})
	assert.True(t, fault.Is(err, fault.NotFound))
}
