package key

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/e2e/seeded"
)

func TestASequenceKeyGivesItsIDBack(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		id := rapid.Int64Range(1, 57_000_000_000).Draw(t, "id")
		require.Contains(t, SequenceIDs(Sequence(id).Text), id)
	})
	assert.Equal(t, []int64{15_018_571, 242_235}, SequenceIDs("aaaaaaaa"))
	for _, other := range []string{"", "abcd", "ab-cde", "ab/cdef", "aäcde", "aaaaaaaaaa"} {
		assert.Empty(t, SequenceIDs(other), other)
	}
}

func TestEncodingIsOneToOne(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		digits := rapid.SampledFrom([]alphabet{base62, printable}).Draw(t, "alphabet")
		number := rapid.Int64Range(1, math.MaxInt64).Draw(t, "number")
		require.Equal(t, number, digits.decode(digits.encode(number)))
		text := rapid.StringOfN(rapid.RuneFrom([]rune(digits)), 1, 10, -1).Draw(t, "text")
		require.Equal(t, text, digits.encode(digits.decode(text)))
	})
}

func TestSequenceAtTheBoundariesOfLength(t *testing.T) {
	for _, c := range []struct {
		id     int64
		prefix string
		length int
	}{
		{1, "a", 5}, {27, "A", 5}, {62, "9", 5}, {63, "aa", 6}, {3906, "99", 6}, {3907, "aaa", 7},
		{242_234, "999", 7}, {242_235, "aaaa", 8}, {15_018_570, "9999", 8}, {15_018_571, "aaaaa", 8},
		{931_151_402, "99999", 8}, {931_151_403, "aaaaaa", 9},
	} {
		drawn := Sequence(c.id).Text
		assert.Len(t, drawn, c.length, "id %d", c.id)
		assert.Equal(t, c.prefix, drawn[:len(c.prefix)], "id %d", c.id)
	}
}

func TestAPrintKeySurvivesAnyMisreading(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		drawn := Print(rapid.Int64Range(1, 1<<40).Draw(t, "id"))
		require.NotRegexp(t, `[^a-z0-9]|[ilou]`, drawn.Text)
		misread := strings.Map(func(r rune) rune {
			readings := map[rune]string{'0': "0oO", '1': "1lLiI"}[r] + string(r) + strings.ToUpper(string(r))
			return rapid.SampledFrom([]rune(readings)).Draw(t, "reading")
		}, drawn.Text)
		require.Equal(t, Fold(drawn.Text), Fold(misread))
		require.Zero(t, Match(misread, []Key{drawn}))
	})
}

func TestTinyGrowsWhenCrowded(t *testing.T) {
	assert.Regexp(t, `^[a-z0-9]{4}$`, Tiny(2).Text)
	assert.Regexp(t, `^[a-z0-9]{5}$`, Tiny(3).Text)
}

func TestSnowflakeHoldsTimeWorkerAndSequence(t *testing.T) {
	var flake Snowflake
	at := time.Date(2026, 1, 1, 0, 0, 1, 0, time.UTC)
	assert.EqualValues(t, 1000<<22|1023<<12, base62.decode(flake.Next(at, 1023).Text))
	assert.EqualValues(t, 1000<<22|1023<<12|1, base62.decode(flake.Next(at, 1023).Text))
}

func TestSnowflakeOnlyGoesUpWhateverTheClockDoes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var flake Snowflake
		now, last := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), int64(0)
		steps := []time.Duration{0, time.Millisecond, -time.Millisecond, -time.Hour, -10 * 365 * 24 * time.Hour}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 1, 6).Draw(t, "steps") {
			now = now.Add(step)
			for range rapid.SampledFrom([]int{1, 2, 4097}).Draw(t, "keys") {
				number := base62.decode(flake.Next(now, 7).Text)
				if number <= last || number>>sequenceBits%Workers != 7 {
					t.Fatalf("%d came after %d", number, last)
				}
				last = number
			}
		}
	})
}
