package links

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"signpost/app/dashboard/web"
	"signpost/domain/link"
)

// Results sums up a link's conversions for its row in the list. It is empty for a link that has none.
func (v *linksView) Results(l link.Link) string {
	var parts []string
	count := func(noun string, count int64) {
		if count == 0 {
			return
		}
		part := humanize.Comma(count) + " " + english.PluralWord(int(count), noun, "")
		if l.Clicks > 0 {
			part += fmt.Sprintf(" (%.1f%% of clicks)", float64(web.PercentOf(count, l.Clicks)))
		}
		parts = append(parts, part)
	}
	count("lead", l.Leads)
	count("sale", l.Sales)
	for _, currency := range slices.Sorted(maps.Keys(l.Revenue)) {
		part := currency.Format(l.Revenue[currency])
		if perClick := web.PerClick(l.Revenue, currency, l.Clicks); perClick != "" {
			part += " (" + perClick + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " · ")
}
