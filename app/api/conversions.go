package api

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/analytics/conversion"
	"signpost/domain/base/fault"
	"signpost/domain/base/table"
)

// ConversionFilter is the part of an input that picks conversions, beside filterParameters.
type ConversionFilter struct {
	TimeRange
	Types      []conversion.Type `query:"type,explode" enum:"lead,sale,refund"`
	CustomerID string            `query:"customerId"`
}

func (f ConversionFilter) parse(a *API, call caller) (conversion.Filter, error) {
	query, err := f.query(a, call)
	return conversion.Filter{Filters: query.Filters, From: query.From, To: query.To, Types: f.Types, CustomerID: f.CustomerID}, err
}

type conversionListInput struct {
	ConversionFilter
	Paging
	Order string `query:"order" default:"oldest" enum:"oldest,newest" doc:"With newest, next leads to older conversions."`
}

type conversionExportInput struct {
	ConversionFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl,parquet"`
}

type byCustomer struct {
	ID string `path:"customerId"`
}

func (a *API) mountConversions() {
	const tag = "Conversions"
	register(a, operation{
		id: "report-conversion", route: "POST /conversions", tag: tag, summary: "Report conversion", status: http.StatusCreated,
		description: "Needs the track or the write scope. It is credited to its clickId, or else to the last click reported for its customer.",
		responses: responses{
			"201": {Description: "It was credited.", Content: asJSON[conversion.Outcome](a)},
			"200": {Description: "Its eventId was reported before, or it has no click to be credited to.", Content: asJSON[conversion.Outcome](a)},
		},
	}, func(call caller, input *body[conversion.Request]) (*saved[conversion.Outcome], error) {
		input.Body.FromBrowser = call.request.Get(fiber.HeaderOrigin) != ""
		outcome, err := a.Conversions.Record(call, call.Actor, input.Body)
		return answerSaved(outcome, outcome.Created, err)
	})
	register(a, operation{
		id: "list-conversions", route: "GET /conversions", tag: tag, summary: "List conversions", filters: true,
		description: "Oldest first. next stays valid at the end of the list, and polling with it misses and repeats nothing.",
	}, func(call caller, input *conversionListInput) (*body[page[conversion.Detail]], error) {
		filter, filterErr := input.parse(a, call)
		after, afterErr := cursor[conversion.ID](input.After)
		if err := cmp.Or(filterErr, afterErr); err != nil {
			return nil, err
		}
		filter.After, filter.Newest, filter.Limit = after, input.Order == "newest", input.Limit
		listed, err := a.Conversions.List(call, call.Actor, filter)
		found := pageOf(listed, func(c conversion.Detail) string { return c.ID.String() })
		if !filter.Newest {
			found.Next = cmp.Or(found.Next, after.String())
		}
		return answer(found, err)
	})
	register(a, operation{
		id: "export-conversions", route: "GET /exports/conversions", tag: tag, summary: "Export conversions",
		filters: true, exports: "conversions",
		responses: fileResponse("Every conversion that passes the filter, oldest first.",
			table.CSV.MediaType(), table.JSONLines.MediaType(), table.Parquet.MediaType()),
	}, func(call caller, input *conversionExportInput) (*huma.StreamResponse, error) {
		filter, err := input.parse(a, call)
		if err != nil {
			return nil, err
		}
		rows, err := a.Conversions.Export(call, call.Actor, filter)
		return respond(func() { server.Download(a.server, call.request, "conversions", input.Format, conversion.Columns, rows) }), err
	})
	register(a, operation{
		id: "erase-customer", route: "DELETE /customers/{customerId}", tag: tag, summary: "Erase customer",
		description: "Takes the id off their conversions, which go on counting. An id that none has is no error.",
	}, func(call caller, input *byCustomer) (*nothing, error) {
		id, err := url.PathUnescape(input.ID)
		if err != nil {
			return nil, fault.Field("customerId", "is not percent-encoded properly")
		}
		return nil, a.Conversions.EraseCustomer(call, call.Actor, id)
	})
}
