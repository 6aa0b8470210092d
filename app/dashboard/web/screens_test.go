package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A screen is parsed when it is first shown, so the start of a server does not prove this.
func TestEveryScreenParses(t *testing.T) {
	all := new(Dashboard).parseScreens(assets{})
	require.Contains(t, all, "links")
	for name, parse := range all {
		_, err := parse()
		assert.NoError(t, err, name)
	}
}
