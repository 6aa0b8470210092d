package analytics

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/language/display"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/click/agent"
	"signpost/domain/link"
)

// chip shows one value of a filter.
type chip struct {
	Label, Value string
	Excludes     bool
	// Alone is set where the value says it all, as "Scanned the QR code" and "No source" do.
	Alone bool
	// Without is the address of the report without it, or "" where it cannot be taken off.
	Without string
}

// Lead returns the words before the value.
func (c chip) Lead() string {
	switch {
	case c.Alone && c.Excludes:
		return "Except:"
	case c.Alone:
		return "Only:"
	case c.Excludes:
		return c.Label + " is not"
	}
	return c.Label + " is"
}

// chipOf describes one value of a filter. nameLink returns a link's address, or "".
func chipOf(filter dimension.Filter, value string, nameLink func(link.ID) string) chip {
	by, line := filter.Dimension.Definition(), stats.Line{Value: value}
	if by.Name == dimension.Link {
		line.Value = cmp.Or(nameLink(ident.Parse[link.ID](value)), "A link")
	}
	label := labelOf(by, line)
	alone := by.Name == dimension.QR || by.Name == dimension.Suspect || value == "" && strings.HasPrefix(label, "No ")
	return chip{Label: by.Label, Value: label, Excludes: filter.Excludes, Alone: alone}
}

// chipsOf describes the filters that a reader may see.
func chipsOf(filters dimension.Filters, shows func(dimension.Name) bool, nameLink func(link.ID) string) (chips []chip) {
	for _, filter := range filters {
		for _, value := range filter.Values {
			if shows(filter.Dimension) {
				chips = append(chips, chipOf(filter, value, nameLink))
			}
		}
	}
	return chips
}

// setChips describes the report's own filters, which its source has accepted.
func (r *report) setChips(nameLink func(link.ID) string) {
	for _, filter := range r.Filters {
		for _, value := range filter.Values {
			removable := chipOf(filter, value, nameLink)
			removable.Without = r.filtered(r.Filters.Without(filter.Dimension, value))
			r.Chips = append(r.Chips, removable)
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
	if by.Definition().Name == "" || by == dimension.Link || !r.source.Shows(by) {
		return fault.Field("dimension", "must be one that the form offers")
	}
	value, err := r.valueNamed(by.Definition(), strings.TrimSpace(asked.Get("value")))
	if err != nil {
		return err
	}
	filters, err := dimension.ParseFilters(r.Filters.With(by, value, asked.Get("is") == "not").Query())
	if err != nil {
		return r.request.RedirectWithWarning(r.filtered(r.Filters), "The filter was not added: "+err.Error()+".")
	}
	return r.request.Redirect(r.filtered(filters), "")
}

// valueNamed returns the value that someone means who types what the report shows, such as DE for "germany".
func (r *report) valueNamed(by dimension.Definition, typed string) (string, error) {
	query := r.query()
	query.By, query.Limit = by.Name, dimension.MaxValues
	query.Filters = slices.DeleteFunc(slices.Clone(r.Filters), func(f dimension.Filter) bool { return f.Dimension == by.Name })
	lines, err := r.source.Breakdown(r.request, query)
	if slices.ContainsFunc(lines, func(line stats.Line) bool { return line.Value == typed }) {
		return typed, err
	}
	for _, line := range append(lines, possibleLines(by.Name)...) {
		if strings.EqualFold(labelOf(by, line), typed) {
			return line.Value, err
		}
	}
	return typed, err
}

// possibleLines lists the devices or the countries, which can be named before they have any clicks.
func possibleLines(by dimension.Name) (lines []stats.Line) {
	if by == dimension.Platform {
		for _, platform := range agent.Platforms {
			lines = append(lines, stats.Line{Value: string(platform)})
		}
	}
	if by == dimension.Country {
		for _, region := range display.Values.Regions() {
			if region.IsCountry() && region == region.Canonicalize() {
				lines = append(lines, stats.Line{Value: region.String()})
			}
		}
	}
	return lines
}
