package split

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// posterior is what may be believed about the variant's true conversion rate, with every rate equally likely at first.
func (c Counts) posterior() distuv.Beta {
	return distuv.Beta{Alpha: float64(1 + c.Converted), Beta: float64(1 + c.Visitors - c.Converted)}
}

// chancesToWin returns, for each rate, the probability that it is the highest: the integral of its density
// times the chance that all the others are lower, by the trapezoidal rule.
func chancesToWin(rates []distuv.Beta) []float64 {
	chances, total := make([]float64, len(rates)), 0.0
	before := make([]float64, len(rates))
	for _, point := range integrationPoints(rates) {
		below := make([]float64, len(rates))
		for i, rate := range rates {
			below[i] = rate.CDF(point)
		}
		for i := range rates {
			slice := max(0, below[i]-before[i]) * (productWithout(before, i) + productWithout(below, i)) / 2
			chances[i] += slice
			total += slice
		}
		before = below
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

// integrationPoints lie densely wherever a rate is likely, so that a narrow distribution beside a wide one is not missed.
func integrationPoints(rates []distuv.Beta) []float64 {
	const deviations, stepsPerDeviation = 6, 4
	points := []float64{1}
	for _, rate := range rates {
		for step := -deviations * stepsPerDeviation; step <= deviations*stepsPerDeviation; step++ {
			if point := rate.Mean() + rate.StdDev()*float64(step)/stepsPerDeviation; 0 < point && point < 1 {
				points = append(points, point)
			}
		}
	}
	slices.Sort(points)
	return points
}

func productWithout(factors []float64, skipped int) float64 {
	product := 1.0
	for i, factor := range factors {
		if i != skipped {
			product *= factor
		}
	}
	return product
}
