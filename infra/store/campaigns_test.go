package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
)

func TestALinkBelongsToTheCampaignInItsURL(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	actor, _ := c.workspace(t)
	for _, own := range []string{"", "Own"} {
		spec := link.Spec{URL: "https://shop.example/?a=1&utm_campaign=Spring+sale", UTM: link.UTM{Campaign: own}}
		_, _, err := c.links.Create(t.Context(), actor, link.Request{Spec: spec})
		require.NoError(t, err)
	}
	inCampaigns := func() []int {
		return []int{c.count("links WHERE campaign = 'Spring sale'"), c.count("links WHERE campaign = 'Own'")}
	}
	assert.Equal(t, []int{1, 1}, inCampaigns())

	c.exec("UPDATE links SET campaign = '' WHERE campaign = 'Spring sale'") // as the first release stored it
	const fillsCampaigns = 27
	c.exec("DELETE FROM goose_db_version WHERE version_id >= ?", fillsCampaigns)
	require.NoError(t, c.store.Migrate(t.Context(), fillsCampaigns))
	assert.Equal(t, []int{1, 1}, inCampaigns())
}
