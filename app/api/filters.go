package api

import (
	"cmp"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
)

// filterParameters returns a parameter for each dimension, and exclude. TimeRange.query reads them.
func filterParameters() (parameters []*huma.Param) {
	add := func(name, description string) {
		parameters = append(parameters, &huma.Param{
			Name: name, In: "query", Description: description, Explode: new(true),
			Schema: &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, MaxItems: new(dimension.MaxValues)},
		})
	}
	for _, by := range dimension.Definitions {
		description := "Only these values."
		if by.Expects != "" {
			description += " Each is " + by.Expects + "."
		}
		if by.Blank != "" {
			description += " " + dimension.None + " is the empty value."
		}
		add(by.Name.Parameter(), description)
	}
	add(dimension.Exclude, "A dimension and a value to leave out, such as country:US.")
	return parameters
}

// TimeRange is the part of an input that bounds a range.
type TimeRange struct {
	From string `query:"from" doc:"An RFC 3339 time, or a date in tz."`
	To   string `query:"to" doc:"An RFC 3339 time, which is left out of the range, or a date in tz, which is part of it."`
	TZ   string `query:"tz" doc:"An IANA time zone. Left out, the workspace's." maxLength:"64"`
}

// query returns the range with its zone, and the call's filters.
func (r TimeRange) query(a *API, call caller) (query stats.Query, err error) {
	if r.TZ == "" {
		query.Zone = a.Stats.Zone(call.WorkspaceID)
	} else if query.Zone, err = stats.Zone(r.TZ); err != nil {
		return query, err
	}
	var fromErr, toErr error
	query.From, fromErr = stats.ParseBound("from", r.From, query.Zone, false)
	query.To, toErr = stats.ParseBound("to", r.To, query.Zone, true)
	values, _ := url.ParseQuery(string(call.request.Request().URI().QueryString())) // checkParameters has refused any other
	query.Filters, err = dimension.ParseFilters(values)
	return query, cmp.Or(fromErr, toErr, err)
}

// dimensionName is a dimension.Name whose enum follows from the definitions.
type dimensionName string

// Schema implements huma.SchemaProvider.
func (dimensionName) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, name := range dimension.Names() {
		schema.Enum = append(schema.Enum, string(name))
	}
	return schema
}
