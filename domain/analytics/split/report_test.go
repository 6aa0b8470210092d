package split

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

func reportOn(counts ...Counts) Report {
	variants := make([]Variant, len(counts))
	for i := range counts {
		variants[i] = Variant{Name: string(rune('A' + i)), Counts: counts[i]}
	}
	return newReport(variants)
}

// simulate runs tests that are looked at daily for a month and ended at the first winner, and returns each one's share of wins.
func simulate(runs, dailyVisitors int, rates ...float64) map[string]float64 {
	random, wins := rand.New(rand.NewPCG(1, uint64(dailyVisitors))), map[string]float64{}
	for range runs {
		counts := make([]Counts, len(rates))
		for range 30 {
			for i, rate := range rates {
				counts[i].Visitors += int64(dailyVisitors)
				counts[i].Converted += int64(distuv.Binomial{N: float64(dailyVisitors), P: rate, Src: random}.Rand())
			}
			if winner := reportOn(counts...).Winner; winner != "" {
				wins[winner] += 1 / float64(runs)
				break
			}
		}
	}
	return wins
}

func TestIdenticalVariantsSeldomGetAWinner(t *testing.T) {
	t.Parallel()
	for _, dailyVisitors := range []int{20, 100, 1000} {
		wins := simulate(500, dailyVisitors, 0.05, 0.05)
		t.Logf("%d visitors a day: %v", dailyVisitors, wins)
		assert.Less(t, wins["A"]+wins["B"], 0.1, dailyVisitors)
	}
}

func TestTenPercentBeatsFive(t *testing.T) {
	t.Parallel()
	wins := simulate(500, 50, 0.05, 0.10)
	t.Log(wins)
	assert.Greater(t, wins["B"], 0.95)
	assert.Zero(t, wins["A"])
}

func TestAFewVisitorsDecideNothing(t *testing.T) {
	t.Parallel()
	for _, counts := range [][]Counts{{{}, {}}, {{8, 8}, {8, 0}}, {{30, 9}, {5000, 0}}, {{5000, 900}}, {{900, 90}, {900, 9}, {}}} {
		assert.Empty(t, reportOn(counts...).Winner, counts)
	}
}

func TestTheChancesAgreeWithRandomDraws(t *testing.T) {
	t.Parallel()
	const draws = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	for _, counts := range [][]Counts{
		{{}, {}}, {{100, 5}, {100, 10}}, {{3, 0}, {100_000, 5000}}, {{400, 20}, {500, 30}, {40, 3}},
		{{50, 50}, {60, 59}}, {{20_000_000, 1_000_000}, {20_000_000, 1_001_000}},
	} {
		wins := make([]float64, len(counts))
		for range draws {
			rates := make([]float64, len(counts))
			for i := range counts {
				belief := counts[i].posterior()
				belief.Src = random
				rates[i] = belief.Rand()
			}
			wins[slices.Index(rates, slices.Max(rates))] += 1.0 / draws
		}
		for i, variant := range reportOn(counts...).Variants {
			assert.InDelta(t, wins[i], variant.ChanceToWin, 0.015, counts)
			assert.True(t, variant.Interval.Low <= variant.Rate && variant.Rate <= variant.Interval.High, counts)
		}
	}
}
