package api

import (
	"cmp"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/table"
)

// VisitFilter is the part of an input that picks visits, beside filterParameters.
type VisitFilter struct {
	TimeRange
	Kinds []visit.Kind `query:"kind,explode" enum:"web,open,install"`
	Bot   string       `query:"bot" enum:"true,false"`
}

func (f VisitFilter) parse(a *API, call caller) (visit.Filter, error) {
	query, err := f.query(a, call)
	return visit.Filter{Filters: query.Filters, From: query.From, To: query.To, Kinds: f.Kinds, Bot: optionalBool(f.Bot)}, err
}

type visitListInput struct {
	VisitFilter
	Paging
	Order string `query:"order" default:"oldest" enum:"oldest,newest" doc:"With newest, next leads to older visits, and is left out at the end."`
}

type visitExportInput struct {
	VisitFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl,parquet"`
}

func (a *API) mountVisits() {
	register(a, operation{
		id: "list-visits", route: "GET /visits", tag: "Visits", summary: "List visits", filters: true,
		description: "Oldest first, bots included. next stays valid at the end of the list, and polling with it misses and repeats nothing.",
	}, func(call caller, input *visitListInput) (*body[page[visit.Visit]], error) {
		filter, filterErr := input.parse(a, call)
		after, afterErr := cursor[visit.ID](input.After)
		if err := cmp.Or(filterErr, afterErr); err != nil {
			return nil, err
		}
		filter.Newest, filter.Limit = input.Order == "newest", input.Limit
		if filter.Newest {
			filter.Before = after
		} else {
			filter.After = after
		}
		listed, err := a.Visits.List(call, call.Actor, filter)
		found := pageOf(listed, func(v visit.Visit) string { return v.ID.String() })
		if !filter.Newest {
			found.Next = cmp.Or(found.Next, after.String())
		}
		return answer(found, err)
	})
	register(a, operation{
		id: "export-visits", route: "GET /exports/visits", tag: "Visits", summary: "Export visits", filters: true, exports: "visits",
		responses: fileResponse("Every visit that passes the filter, oldest first.",
			table.CSV.MediaType(), table.JSONLines.MediaType(), table.Parquet.MediaType()),
	}, func(call caller, input *visitExportInput) (*huma.StreamResponse, error) {
		filter, err := input.parse(a, call)
		if err != nil {
			return nil, err
		}
		rows, err := a.Visits.Export(call, call.Actor, filter)
		return respond(func() { server.Download(a.server, call.request, "visits", input.Format, visit.Columns, rows) }), err
	})
}
