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

// MountConversions adds the operations on leads, sales and refunds.
func (a *API) MountConversions(conversions *conversion.Service) {
	ops := conversionOperations{API: a, conversions: conversions}
	register(a, operation{
		id: "report-conversion", method: http.MethodPost, path: "/conversions", tag: "Conversions", summary: "Report conversion",
		status:      http.StatusCreated,
		description: "Needs the track or the write scope. It is credited to its clickId, or else to the last click reported for its customer.",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusCreated, "It was credited.", asJSON[conversion.Outcome](a))
			respondsWith(op, http.StatusOK, "Its eventId was reported before, or it has no click to be credited to.", asJSON[conversion.Outcome](a))
		},
	}, ops.report)
	register(a, operation{
		id: "list-conversions", method: http.MethodGet, path: "/conversions", tag: "Conversions", summary: "List conversions",
		description: "Oldest first. next stays valid at the end of the list, and polling with it misses and repeats nothing.",
		refine:      takesFilters,
	}, ops.list)
	register(a, operation{
		id: "export-conversions", method: http.MethodGet, path: "/exports/conversions", tag: "Conversions", summary: "Export conversions",
		exports: "conversions",
		refine: func(op *huma.Operation) {
			takesFilters(op)
			respondsWith(op, http.StatusOK, "Every conversion that passes the filter, oldest first.",
				asFile(table.CSV.MediaType(), table.JSONLines.MediaType(), table.Parquet.MediaType()))
		},
	}, ops.export)
	register(a, operation{
		id: "erase-customer", method: http.MethodDelete, path: "/customers/{customerId}", tag: "Conversions", summary: "Erase customer",
		description: "Takes the id off their conversions, which go on counting. An id that none has is no error.",
	}, ops.erase)
}

type conversionOperations struct {
	*API
	conversions *conversion.Service
}

type reportedConversion struct {
	Status int
	Body   conversion.Outcome
}

func (o conversionOperations) report(call caller, input *body[conversion.Request]) (*reportedConversion, error) {
	input.Body.FromBrowser = call.request.Get(fiber.HeaderOrigin) != ""
	outcome, err := o.conversions.Record(call, call.Actor, input.Body)
	if outcome.Created {
		return &reportedConversion{Status: http.StatusCreated, Body: outcome}, err
	}
	return &reportedConversion{Status: http.StatusOK, Body: outcome}, err
}

// ConversionFilter is the part of an input that picks conversions, beside the parameters of takesFilters.
type ConversionFilter struct {
	TimeRange
	Types      []string `query:"type,explode" enum:"lead,sale,refund"`
	CustomerID string   `query:"customerId"`
}

func (f ConversionFilter) parse(call caller) (conversion.Filter, error) {
	from, to, _, rangeErr := f.TimeRange.parse(call)
	filters, filtersErr := call.filters()
	filter := conversion.Filter{Filters: filters, From: from, To: to, CustomerID: f.CustomerID}
	for _, wanted := range f.Types {
		filter.Types = append(filter.Types, conversion.Type(wanted))
	}
	return filter, cmp.Or(rangeErr, filtersErr)
}

type conversionListInput struct {
	ConversionFilter
	Paging
	Order string `query:"order" default:"oldest" enum:"oldest,newest" doc:"With newest, next leads to older conversions."`
}

func (o conversionOperations) list(call caller, input *conversionListInput) (*body[page[conversion.Detail]], error) {
	filter, filterErr := input.parse(call)
	after, afterErr := cursor[conversion.ID](input.After)
	if err := cmp.Or(filterErr, afterErr); err != nil {
		return nil, err
	}
	filter.After, filter.Newest, filter.Limit = after, input.Order == "newest", input.Limit
	listed, err := o.conversions.List(call, call.Actor, filter)
	found := pageOf(listed, func(c *conversion.Detail) conversion.ID { return c.ID })
	if !filter.Newest {
		found.Next = cmp.Or(found.Next, after.String())
	}
	return answer(found, err)
}

type conversionExportInput struct {
	ConversionFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl,parquet"`
}

func (o conversionOperations) export(call caller, input *conversionExportInput) (*huma.StreamResponse, error) {
	filter, err := input.parse(call)
	if err != nil {
		return nil, err
	}
	rows, err := o.conversions.Export(call, call.Actor, filter)
	return respond(func() { server.Download(o.server, call.request, "conversions", input.Format, conversion.Columns, rows) }), err
}

type byCustomer struct {
	ID string `path:"customerId"`
}

func (o conversionOperations) erase(call caller, input *byCustomer) (*nothing, error) {
	id, err := url.PathUnescape(input.ID)
	if err != nil {
		return nil, fault.Field("customerId", "is not percent-encoded properly")
	}
	return nil, o.conversions.EraseCustomer(call, call.Actor, id)
}
