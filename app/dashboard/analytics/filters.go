package analytics

import (
	"cmp"
	"net/url"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

// chip shows one value of a filter.
type chip struct {
	Label, Value string
	Excludes     bool
	// Without is the address of the report without it, or "" where it cannot be taken off.
	Without string
}

// chipsOf describes the filters that a reader may see. nameLink returns a link's address, or "".
func chipsOf(filters dimension.Filters, shows func(dimension.Name) bool, nameLink func(link.ID) string) (chips []chip) {
	for _, filter := range filters {
		by := filter.Dimension.Definition()
		for _, value := range filter.Values {
			line := stats.Line{Value: value}
			if by.Name == dimension.Link {
				line.Value = cmp.Or(nameLink(ident.Parse[link.ID](value)), "A link")
			}
			if shows(by.Name) {
				chips = append(chips, chip{Label: by.Label, Value: labelOf(by, line), Excludes: filter.Excludes})
			}
		}
	}
	return chips
}

// setChips describes the report's own filters, which its source has accepted.
func (r *report) setChips(nameLink func(link.ID) string) {
	for _, filter := range r.Filters {
		for _, value := range filter.Values {
			one := chipsOf(dimension.Filters(nil).With(filter.Dimension, value, filter.Excludes), r.source.Shows, nameLink)[0]
			one.Without = r.filtered(r.Filters.Without(filter.Dimension, value))
			r.Chips = append(r.Chips, one)
		}
	}
}

// filtered returns the address of this report with other filters.
func (r *report) filtered(filters dimension.Filters) string {
	return web.Address(r.Path, filters.Query(), r.Period.choice, url.Values{"sort": {string(r.Sort)}})
}

// Only returns the address of the report on one of its values. That replaces the dimension's other values.
func (r *report) Only(by dimension.Name, value string) string {
	var others dimension.Filters
	for _, filter := range r.Filters {
		if filter.Dimension != by || filter.Excludes {
			others = append(others, filter)
		}
	}
	return r.filtered(others.With(by, value, false))
}

// Except returns the address of the report without one of its values.
func (r *report) Except(by dimension.Name, value string) string {
	rest := r.Filters.Without(by, value)
	if r.Filters.Picks(by) && rest.Picks(by) {
		return r.filtered(rest)
	}
	return r.filtered(rest.With(by, value, true))
}

// FilterChoices returns the dimensions whose values can be typed. A link is picked from its line.
func (r *report) FilterChoices() (choices []web.Option) {
	for _, by := range dimension.Definitions {
		if by.Name != dimension.Link && r.source.Shows(by.Name) {
			choices = append(choices, web.Option{Value: string(by.Name), Label: by.Label})
		}
	}
	return choices
}

// addFilter answers the form that adds a typed filter, by leading to the report's own address.
func (r *report) addFilter() error {
	asked := r.request.Query()
	by := dimension.Name(asked.Get("dimension"))
	if by.Definition().Name == "" {
		return fault.Field("dimension", "must be one of %v", dimension.Names())
	}
	filters, err := dimension.ParseFilters(r.Filters.With(by, strings.TrimSpace(asked.Get("value")), asked.Get("is") == "not").Query())
	if err != nil {
		return err
	}
	return r.request.Redirect(r.filtered(filters), "")
}
