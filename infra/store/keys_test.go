package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/link"
)

func TestADefaultKeyIsReadByItsIDUnlessItIsFromBeforeTheUpgrade(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	_, links := c.workspace(t)
	c.exec("UPDATE counters SET value = ? WHERE name = 'links_before_sole_key'", links[0].ID)
	require.NoError(t, c.store.Links.IndexLinksUnlessBusy(t.Context()))
	found := func() (ids []link.ID) {
		for _, l := range links {
			_, matches, err := c.store.Links.LinksAt(t.Context(), link.SlotOf(l.DomainID, l.Key), l.Key)
			require.NoError(t, err)
			for _, match := range matches {
				ids = append(ids, match.ID)
			}
		}
		return ids
	}
	assert.Equal(t, []link.ID{links[0].ID, links[1].ID, links[2].ID}, found())

	c.exec("DELETE FROM link_keys")
	assert.Equal(t, []link.ID{links[1].ID, links[2].ID}, found())
}
