package api

import (
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

// checkParameters refuses a query that an operation would partly ignore: one with a parameter that
// the operation does not take, with two values for one that takes a single value, or that does not parse.
func checkParameters(c *fiber.Ctx, known []*huma.Param) error {
	query, err := url.ParseQuery(string(c.Request().URI().QueryString()))
	if err != nil {
		return fault.New(fault.Invalid, "the query is not valid: %.100s; percent-encode its values", err)
	}
	for name, values := range query {
		at := slices.IndexFunc(known, func(p *huma.Param) bool { return p.In == "query" && p.Name == name })
		switch {
		case at < 0:
			return fault.Field(name[:min(len(name), 100)], "is not a parameter of this call")
		case len(values) > 1 && known[at].Schema.Type != huma.TypeArray:
			return fault.Field(name, "takes one value, and comes %d times", len(values))
		case len(values) > 1 && slices.Contains(values, ""):
			return fault.Field(name, "has an empty value among others")
		}
	}
	return nil
}
