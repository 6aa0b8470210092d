package api

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"signpost/app/server"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/table"
	"signpost/domain/click/agent"
	"signpost/domain/link"
)

// MountVisits adds the operations that read raw visits.
func (a *API) MountVisits(visits *visit.Service) {
	ops := visitOperations{API: a, visits: visits}
	register(a, operation{
		id: "list-visits", method: http.MethodGet, path: "/visits", tag: "Visits", summary: "List visits",
		description: "Oldest first, bots included. next stays valid at the end of the list, and polling with it misses and repeats nothing.",
	}, ops.list)
	register(a, operation{
		id: "export-visits", method: http.MethodGet, path: "/exports/visits", tag: "Visits", summary: "Export visits",
		refine: func(op *huma.Operation) {
			respondsWith(op, http.StatusOK, "Every visit that passes the filter, oldest first.", asFile(table.CSV.MediaType(), table.JSONLines.MediaType()))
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
	TZ   string `query:"tz" doc:"An IANA time zone. Left out, UTC." maxLength:"64"`
}

func (r TimeRange) parse() (from, to time.Time, zone *time.Location, err error) {
	if zone, err = stats.Zone(r.TZ); err != nil {
		return from, to, nil, err
	}
	from, fromErr := stats.ParseBound("from", r.From, zone, false)
	to, toErr := stats.ParseBound("to", r.To, zone, true)
	return from, to, zone, cmp.Or(fromErr, toErr)
}

// VisitFilter is the part of an input that picks visits.
type VisitFilter struct {
	LinkIDs []string `query:"linkId,explode" maxItems:"100"`
	TimeRange
	Kinds     []string `query:"kind,explode" enum:"web,open,install"`
	Platforms []string `query:"platform,explode" enum:"ios,android,desktop,other"`
	Countries []string `query:"country,explode" maxItems:"250" doc:"Two letters."`
	Bot       string   `query:"bot" enum:"true,false"`
	QR        string   `query:"qr" enum:"true,false"`
}

func (f VisitFilter) parse() (visit.Filter, error) {
	from, to, _, err := f.TimeRange.parse()
	filter := visit.Filter{LinkIDs: linkIDs(f.LinkIDs), From: from, To: to, Bot: optionalBool(f.Bot), QR: optionalBool(f.QR)}
	for _, kind := range f.Kinds {
		filter.Kinds = append(filter.Kinds, visit.Kind(kind))
	}
	for _, platform := range f.Platforms {
		filter.Platforms = append(filter.Platforms, agent.Platform(platform))
	}
	for _, country := range f.Countries {
		if !countryPattern.MatchString(country) {
			return filter, fault.Field("country", "must be two letters, such as DE")
		}
		filter.Countries = append(filter.Countries, strings.ToUpper(country))
	}
	return filter, err
}

var countryPattern = regexp.MustCompile(`^[A-Za-z]{2}$`)

func linkIDs(texts []string) (ids []link.ID) {
	for _, text := range texts {
		ids = append(ids, ident.Parse[link.ID](text))
	}
	return ids
}

func (o visitOperations) list(call caller, input *struct {
	VisitFilter
	Paging
},
) (*body[page[visit.Visit]], error) {
	filter, filterErr := input.parse()
	after, afterErr := cursor[visit.ID](input.After)
	if err := cmp.Or(filterErr, afterErr); err != nil {
		return nil, err
	}
	filter.After, filter.Limit = after, input.Limit
	visits, err := o.visits.List(call, call.Actor, filter)
	found := pageOf(visits, func(v *visit.Visit) visit.ID { return v.ID })
	found.Next = cmp.Or(found.Next, after.String())
	return answer(found, err)
}

func (o visitOperations) export(call caller, input *struct {
	VisitFilter
	Format table.Format `query:"format" default:"csv" enum:"csv,jsonl"`
},
) (*huma.StreamResponse, error) {
	filter, err := input.parse()
	if err != nil {
		return nil, err
	}
	visits, err := o.visits.Export(call, call.Actor, filter)
	return respond(func() { server.Download(o.server, call.request, "visits", input.Format, visit.Columns, visits) }), err
}
