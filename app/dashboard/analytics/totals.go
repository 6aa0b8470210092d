package analytics

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/money"
)

// total is a figure beside that of the period before.
type total struct {
	Label, Value, Detail, Before string
	Count, Previous              int64
}

// Change writes the difference as a share, or "" where there was nothing to compare with.
func (t total) Change() string {
	if t.Previous <= 0 {
		return ""
	}
	return fmt.Sprintf("%+.0f%%", float64(web.PercentOf(t.Count-t.Previous, t.Previous)))
}

// totalsOf leaves out conversions where there are none, and gives each currency a total of its own.
func totalsOf(now, before stats.Counts) (totals []total) {
	add := func(label string, count, previous int64, write func(int64) string) {
		totals = append(totals, total{Label: label, Value: write(count), Before: write(previous), Count: count, Previous: previous})
	}
	add("Clicks", now.Clicks, before.Clicks, humanize.Comma)
	add("Visitors", now.Visitors, before.Visitors, humanize.Comma)
	add("QR scans", now.Scans, before.Scans, humanize.Comma)
	add("Bots", now.Bots, before.Bots, humanize.Comma)
	if now.Leads+now.Sales+before.Leads+before.Sales == 0 {
		return totals
	}
	add("Leads", now.Leads, before.Leads, humanize.Comma)
	add("Sales", now.Sales, before.Sales, humanize.Comma)
	converted := conversionOf(now)
	add("Conversion to "+string(converted), rateOf(converted, now), rateOf(converted, before), writeRate)
	if rate := &totals[len(totals)-1]; rate.Count == 0 && converted.Of(now) > 0 && now.Clicks > 0 {
		rate.Value = "<" + writeRate(1)
	}
	for _, currency := range currenciesOf(now.Revenue, before.Revenue) {
		add("Revenue", now.Revenue[currency], before.Revenue[currency], currency.Format)
		totals[len(totals)-1].Detail = web.PerClick(now.Revenue, currency, now.Clicks)
	}
	return totals
}

func currenciesOf(all ...money.Sums) []money.Currency {
	merged := money.Sums{}
	for _, sums := range all {
		maps.Copy(merged, sums)
	}
	return slices.Sorted(maps.Keys(merged))
}

// conversionOf returns what a report's conversion rate counts: sales, or leads where nothing was sold.
func conversionOf(c stats.Counts) stats.Figure {
	if c.Sales == 0 && c.Leads > 0 {
		return stats.Leads
	}
	return stats.Sales
}

// rateOf returns a figure per 10,000 clicks.
func rateOf(figure stats.Figure, c stats.Counts) int64 {
	if c.Clicks == 0 {
		return 0
	}
	return (figure.Of(c)*10_000 + c.Clicks/2) / c.Clicks
}

func writeRate(perTenThousand int64) string {
	return humanize.FtoaWithDigits(float64(perTenThousand)/100, 2) + "%"
}

// step is one stage of a funnel.
type step struct {
	Label string
	Count int64
	Share web.Percent
}

// Funnel returns the steps from a click to a sale that anyone has reached, or nil where there are only clicks.
func (r *report) Funnel() []step {
	steps := slices.DeleteFunc([]step{
		{Label: "App opens", Count: r.Opens}, {Label: "Installs", Count: r.Installs}, {Label: "Leads", Count: r.Leads}, {Label: "Sales", Count: r.Sales},
	}, func(s step) bool { return s.Count == 0 })
	if len(steps) == 0 {
		return nil
	}
	steps = slices.Insert(steps, 0, step{Label: "Clicks", Count: r.Clicks})
	// An open needs no click, since a universal link never reaches the server. Nor does a renewal.
	widest := max(r.Clicks, r.Opens, r.Installs, r.Leads, r.Sales)
	for i := range steps {
		steps[i].Share = web.PercentOf(steps[i].Count, widest)
	}
	return steps
}
