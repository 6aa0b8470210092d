package store

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheLargestOfATallyAreTheFirstOfItsRanking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sums := tally{}
		for key, clicks := range rapid.SliceOfN(rapid.Int64Range(1, 5), 0, 30).Draw(t, "clicks") {
			sums[tallyKey(key)] = clicks
		}
		limit := rapid.IntRange(1, 35).Draw(t, "limit")
		ranked := slices.SortedFunc(maps.Keys(sums), func(a, b tallyKey) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
		want := tally{}
		for _, key := range ranked[:min(limit, len(ranked))] {
			want[key] = sums[key]
		}
		require.Equal(t, want, sums.largest(limit))
	})
}
