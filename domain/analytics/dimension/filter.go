package dimension

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
	"signpost/domain/link"
)

const (
	// None stands in a query for the empty value, since an empty parameter counts as left out.
	None = "(none)"
	// Exclude is the parameter whose values, such as country:US, are left out.
	Exclude = "exclude"

	// MaxValues bounds one filter. There are 249 countries.
	MaxValues     = 250
	maxValueBytes = 16 << 10
)

// Filter lets through the visits that have one of the values, or with Excludes none of them.
type Filter struct {
	Dimension Name
	// Values are those of a breakdown's lines, but ids for links.
	Values   []string
	Excludes bool
}

// Filters must all hold.
type Filters []Filter

// Only returns the filter for one value, or none for an empty one.
func Only(name Name, value string) Filters {
	if value == "" {
		return nil
	}
	return Filters{{Dimension: name, Values: []string{value}}}
}

// OnlyLink is Only for a link, or none for 0.
func OnlyLink(id link.ID) Filters {
	if id == 0 {
		return nil
	}
	return Only(Link, id.String())
}

// ParseFilters reads the filters among a query's parameters. The same choice always gives the same filters.
func ParseFilters(query url.Values) (filters Filters, err error) {
	excluded := map[Name][]string{}
	for _, pair := range query[Exclude] {
		parameter, value, paired := strings.Cut(pair, ":")
		at := slices.IndexFunc(Definitions, func(d Definition) bool { return parameter == string(d.Name) || parameter == d.Name.Parameter() })
		switch {
		case pair == "":
		case !paired || at < 0:
			return nil, fault.Field(Exclude, "holds %q, which is not a dimension and a value such as country:US", plaintext.Excerpt(pair))
		default:
			excluded[Definitions[at].Name] = append(excluded[Definitions[at].Name], cmp.Or(value, None))
		}
	}
	for _, by := range Definitions {
		kept, err := by.readValues(query[by.Name.Parameter()])
		if err != nil {
			return nil, fault.Field(by.Name.Parameter(), "%s", err)
		}
		left, err := by.readValues(excluded[by.Name])
		if err != nil {
			return nil, fault.Field(Exclude, "has a filter on %s, which %s", by.Name, err)
		}
		filters = append(filters, Filter{Dimension: by.Name, Values: kept}, Filter{Dimension: by.Name, Values: left, Excludes: true})
	}
	return slices.DeleteFunc(filters, func(f Filter) bool { return len(f.Values) == 0 }), nil
}

// ParseQuery reads the field filters, which holds a query of filters and nothing else.
func ParseQuery(text string) (Filters, error) {
	query, err := url.ParseQuery(strings.TrimPrefix(text, "?"))
	if err != nil || len(text) > maxValueBytes {
		return nil, fault.Field("filters", "must be a query such as source=mail&country=DE, of at most %d bytes", maxValueBytes)
	}
	for name := range query {
		if name != Exclude && !slices.ContainsFunc(Definitions, func(d Definition) bool { return d.Name.Parameter() == name }) {
			return nil, fault.Field("filters", "holds %q, which is no filter", plaintext.Excerpt(name))
		}
	}
	filters, err := ParseFilters(query)
	if err != nil {
		return nil, fault.Field("filters", "is wrong: %s", err)
	}
	return filters, nil
}

func (d Definition) readValues(texts []string) (values []string, err error) {
	if len(texts) > MaxValues {
		return nil, fmt.Errorf("may have %d values", MaxValues)
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if len(text) > maxValueBytes || plaintext.Storable(text) != text {
			return nil, fmt.Errorf("must be valid text of at most %d bytes", maxValueBytes)
		}
		value := text
		if d.normalise != nil {
			value = d.normalise(text)
		}
		switch {
		case d.Blank != "" && (text == None || value == None):
			value = ""
		case value == "":
			return nil, fmt.Errorf("must be %s, not %q", cmp.Or(d.Expects, "a name"), plaintext.Excerpt(text))
		}
		values = append(values, value)
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

// Query returns the parameters that ParseFilters reads as these filters.
func (all Filters) Query() url.Values {
	query := url.Values{}
	for _, filter := range all {
		for _, value := range filter.Values {
			if filter.Excludes {
				query.Add(Exclude, string(filter.Dimension)+":"+cmp.Or(value, None))
			} else {
				query.Add(filter.Dimension.Parameter(), cmp.Or(value, None))
			}
		}
	}
	return query
}

// With returns, for their Query, the filters with one more value to let through or to leave out.
func (all Filters) With(name Name, value string, excludes bool) Filters {
	return append(all.Without(name, value), Filter{Dimension: name, Values: []string{value}, Excludes: excludes})
}

// Without returns the filters without any on one value.
func (all Filters) Without(name Name, value string) (rest Filters) {
	for _, filter := range all {
		if filter.Dimension == name {
			filter.Values = slices.DeleteFunc(slices.Clone(filter.Values), func(other string) bool { return other == value })
		}
		if len(filter.Values) > 0 {
			rest = append(rest, filter)
		}
	}
	return rest
}

// Picks reports whether only some values of a dimension get through.
func (all Filters) Picks(name Name) bool {
	return slices.ContainsFunc(all, func(f Filter) bool { return f.Dimension == name && !f.Excludes })
}

// Single returns the value of a dimension that is filtered to just one, or "".
func (all Filters) Single(name Name) string {
	for _, filter := range all {
		if filter.Dimension == name && !filter.Excludes && len(filter.Values) == 1 {
			return filter.Values[0]
		}
	}
	return ""
}

// Link returns the link, where just one is picked, or 0.
func (all Filters) Link() link.ID {
	return ident.Parse[link.ID](all.Single(Link))
}
