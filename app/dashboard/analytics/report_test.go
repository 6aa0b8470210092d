package analytics

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
)

// busyWorkspace has a million clicks, of which any filter leaves ten.
type busyWorkspace struct{ reportSource }

func (busyWorkspace) Report(_ context.Context, query stats.Query) (read stats.Report, err error) {
	if read.Clicks = 1_000_000; len(query.Filters) > 0 {
		read.Clicks = 10
	}
	return read, nil
}

func TestANarrowFilterOnManyClicksLeavesPartsForLater(t *testing.T) {
	city, link := dimension.Only(dimension.City, "London"), dimension.Only(dimension.Link, "1")
	for name, c := range map[string]struct {
		filters dimension.Filters
		cheap   bool
	}{"a city": {city, false}, "a link": {link, true}, "both": {append(link, city...), true}} {
		cheap, err := isCheap(t.Context(), busyWorkspace{}, stats.Query{Filters: c.filters}, 10)
		require.NoError(t, err)
		assert.Equal(t, c.cheap, cheap, name)
	}
}
