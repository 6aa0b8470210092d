package api

import (
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/analytics/dimension"
)

// takesFilters gives an operation a parameter for each dimension, and exclude. caller.filters reads them.
func takesFilters(op *huma.Operation) {
	add := func(name, description string) {
		op.Parameters = append(op.Parameters, &huma.Param{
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
}

func (c caller) filters() (dimension.Filters, error) {
	query, _ := url.ParseQuery(string(c.request.Request().URI().QueryString())) // checkParameters has refused any other
	return dimension.ParseFilters(query)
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
