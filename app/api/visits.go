package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/table"
)

// MountVisits adds the operations that read raw visits.
func (a *API) MountVisits(visits *visit.Service) {
	ops := visitOperations{API: a, visits: visits}
	register(a, operation{
		id: "list-visits", method: http.MethodGet, path: "/visits", tag: "Visits", summary: "List visits",
		description: "Oldest first, bots included. next stays valid at the end of the list, and polling with it misses and repeats nothing.",
		refine:      takesFilters,
	}, ops.list)
	register(a, operation{
		id: "export-visits", method: http.MethodGet, path: "/exports/visits", tag: "Visits", summary: "Export visits", exports: "visits",
		refine: func(op *huma.Operation) {
			takesFilters(op)
			respondsWith(op, http.StatusOK, "Every visit that passes the filter, oldest first.",
				asFile(table.CSV.MediaType(), table.JSONLines.MediaType(), table.Parquet.MediaType()))
		},
	}, ops.export)
}

type visitOperations struct {
	*API
	visits *visit.Service
}

// TimeRange is the part of an input that bounds a range.
type TimeRange struct {
	From string `query:"from" doc:"An RFC 3339 time, or a date in tz."`
	To   string `query:"to" doc:"An RFC 3339 time, which is left out of the range, or a date in tz, which is part of it."`
	TZ   string `query:"tz" doc:"An IANA time zone. Left out, the workspace's." maxLength:"64"`
}

func (r TimeRange) parse(call caller) (from, to time.Time, zone *time.Location, err error) {
	if r.TZ == "" {
		zone = call.zones.Zone(call.WorkspaceID)
	} else if zone, err = stats.Zone(r.TZ); err != nil {
		return from, to, nil, err
	}
	from, fromErr := stats.ParseBound("from", r.From, zone, false)
	to, toErr := stats.ParseBound("to", r.To, zone, true)
	return from, to, zone, cmp.Or(fromErr, toErr)
}

// VisitFilter is the part of an input that picks visits, beside the parameters of takesFilters.
type VisitFilter struct {
	TimeRange
	Kinds []string `query:"kind,explode" enum:"web,open,install"`
	Bot   string   `query:"bot" enum:"true,false"`
}

func (f VisitFilter) parse(call caller) (visit.Filter, error) {
	from, to, _, rangeErr := f.TimeRange.parse(call)
	filters, filtersErr := call.filters()
	filter := visit.Filter{Filters: filters, From: from, To: to, Bot: optionalBool(f.Bot)}
	for _, kind := range f.Kinds {
		filter.Kinds = append(filter.Kinds, visit.Kind(kind))
	}
	return filter, cmp.Or(rangeErr, filtersErr)
}

func (o visitOperations) list(call caller, input *struct {
	VisitFilter
	Paging
	Order string `query:"order" default:"oldest" enum:"oldest,newest" doc:"With newest, next leads to older visits, and is left out at the end."`
},
) (*body[page[visit.Visit]], error) {
	filter, filterErr := input.parse(call)
	after, afterErr := cursor[visit.ID](input.After)
	if err := cmp.Or(filterErr, afterErr); err != nil {
		return nil, err
	}
	if filter.Newest, filter.Limit = input.Order == "newest", input.Limit; filter.Newest {
		filter.Before = after
	} else {
		filter.After = after
	}
	visits, err := o.visits.List(call, call.Actor, filter)
	found := pageOf(visits, func(v *visit.Visit) visit.ID { return v.ID })
	if !filter.Newest {
		found.Next = cmp.Or(found.Next, after.String())
	}
	return answer(found, err)
}

func (o visitOperations) export(call caller, input *struct {
	VisitFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl,parquet"`
},
) (*huma.StreamResponse, error) {
	filter, err := input.parse(call)
	if err != nil {
		return nil, err
	}
	visits, err := o.visits.Export(call, call.Actor, filter)
	return respond(func() { server.Download(o.server, call.request, "visits", input.Format, visit.Columns, visits) }), err
}
