package split

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"signpost/domain/base/money"
)

// What a winner takes. People look at a test every day and stop when it suits them, and at the usual 95% one look
// in a month would often crown one of two identical variants.
const (
	winningChance = 0.995
	// minVisitors is for each variant, and minConverted for all together.
	minVisitors, minConverted = 30, 10
)

// Counts are the people who got one variant.
type Counts struct {
	Visitors  int64 `json:"visitors" doc:"People who got the variant, each counted once a day."`
	Converted int64 `json:"converted" doc:"Those of them with a lead or a sale."`
}

// Variant is how one variant has done.
type Variant struct {
	Name string `json:"variant" example:"A"`
	URL  string `json:"url"`
	Counts
	Rate        float64    `json:"conversionRate" doc:"converted divided by visitors."`
	Interval    Interval   `json:"interval" doc:"The true rate lies in it with a probability of 95%."`
	ChanceToWin float64    `json:"chanceToWin" doc:"The probability that its true rate is the highest."`
	Revenue     money.Sums `json:"revenue,omitempty" doc:"In minor units, for each currency. It plays no part in the verdict."`

	// Off is set for a variant with a weight of 0.
	Off bool `json:"-"`
}

// Interval is a range of conversion rates.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Report is the state of an A/B test.
type Report struct {
	Variants []Variant `json:"variants" nullable:"false"`
	Winner   string    `json:"winner,omitempty" doc:"Left out until the data supports one."`
	Verdict  string    `json:"verdict" doc:"The result and what to do about it, in words."`
	Since    time.Time `json:"since,omitzero" doc:"When the newest variant was added. Earlier visitors do not count."`
	Ended    bool      `json:"ended,omitempty" doc:"The link has no split any more, and these are its former variants."`
}

// newReport judges variants by their counts.
func newReport(variants []Variant) Report {
	var contenders []*Variant
	var rates []distuv.Beta
	for i := range variants {
		v := &variants[i]
		v.Rate = float64(v.Converted) / float64(max(1, v.Visitors))
		v.Interval = Interval{Low: min(v.Rate, v.posterior().Quantile(0.025)), High: max(v.Rate, v.posterior().Quantile(0.975))}
		if !v.Off || v.Visitors >= minVisitors {
			contenders, rates = append(contenders, v), append(rates, v.posterior())
		}
	}
	for i, chance := range chancesToWin(rates) {
		contenders[i].ChanceToWin = chance
	}
	report := Report{Variants: variants}
	report.Winner, report.Verdict = judge(contenders)
	return report
}

func judge(contenders []*Variant) (winner, verdict string) {
	var converted int64
	for _, v := range contenders {
		converted += v.Converted
	}
	leader := slices.MaxFunc(contenders, func(a, b *Variant) int { return cmp.Compare(a.ChanceToWin, b.ChanceToWin) })
	switch {
	case len(contenders) == 1:
		return "", fmt.Sprintf("Only variant %s gets visitors, so there is nothing to compare it with.", leader.Name)
	case converted < minConverted || slices.ContainsFunc(contenders, func(v *Variant) bool { return v.Visitors < minVisitors }):
		return "", fmt.Sprintf("It is too early to tell. A result takes at least %d visitors for each variant, "+
			"and %d conversions in all.", minVisitors, minConverted)
	case leader.ChanceToWin < winningChance:
		return "", fmt.Sprintf("There is no winner yet. Variant %s is ahead, but that could still be luck. "+
			"Keep the test running.", leader.Name)
	}
	return leader.Name, fmt.Sprintf("Variant %s converts best, and that is very unlikely to be luck. "+
		"You can end the test and send everyone there.", leader.Name)
}
