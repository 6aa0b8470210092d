package analytics

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// maxEagerClicks is how many clicks a report may have to look through for all its parts to come with the page.
// A larger one leaves those that are not in view for the page's script to fetch.
const maxEagerClicks = 20_000

// reportSource reads stats for a member, or for the holder of a share.
type reportSource interface {
	Shows(by dimension.Name) bool
	Report(ctx context.Context, query stats.Query) (stats.Report, error)
	Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error)
}

// report is what the analytics screen and a shared report both show. All that it is asked for is in its address.
type report struct {
	request *web.Request
	source  reportSource
	Path    string
	Filters dimension.Filters
	// LinkID is set where the report is about one link, through a filter or through its share.
	LinkID link.ID
	Period period
	// Range holds the days of a custom period.
	Range *web.Form
	Sort  stats.Figure
	// expanded is the breakdown that shows more of its lines.
	expanded dimension.Name
	// exact asks for up-to-date visitor counts, since a download cannot show a note that they lag.
	exact bool

	stats.Totals
	Figures  []total
	Chart    chart
	Chips    []chip
	Cards    []breakdownCard
	Variants []variantResult
	Map      []mapArea
	Week     *weekGrid
}

// newReport reads the address. A mistake in the period shows at its field, over the default period.
func newReport(r *web.Request, path string, source reportSource) (*report, error) {
	asked := r.Query()
	asked["linkId"] = append(asked["linkId"], asked["link"]...)
	filters, err := dimension.ParseFilters(asked)
	made := &report{
		request: r, source: source, Path: path, Filters: filters, LinkID: filters.Link(),
		Range: &web.Form{Values: askedPeriod(r), Name: "range"},
		Sort:  stats.Figure(asked.Get("sort")), expanded: dimension.Name(asked.Get("show")),
	}
	now := time.Now().In(r.Zone())
	var periodErr error
	if made.Period, periodErr = periodOf(made.Range.Values, now); periodErr != nil {
		made.Range.Fault = fault.As(periodErr)
		r.HTTP.Status(http.StatusUnprocessableEntity)
		made.Period, _ = periodOf(nil, now) // the default always exists
		return made, err
	}
	made.Range.Set("from", made.Period.From.Format(time.DateOnly))
	made.Range.Set("to", made.Period.To.Add(-1).Format(time.DateOnly))
	return made, err
}

// exactReport is newReport for a download or a form. It returns a bad period as an error, having no field to show it at.
func exactReport(r *web.Request, path string, source reportSource) (*report, error) {
	made, err := newReport(r, path, source)
	made.exact = true
	if err == nil && made.Range.HasError() {
		err = made.Range.Fault
	}
	return made, err
}

func (r *report) query() stats.Query {
	return stats.Query{
		Filters: r.Filters, From: r.Period.From, To: r.Period.To, Zone: r.request.Zone(), Interval: r.Period.interval, Sort: r.Sort,
		VisitorsMayLag: !r.exact,
	}
}

func (r *report) readTotals(compare bool) error {
	query := r.query()
	query.Compare = compare
	read, err := r.source.Report(r.request, query)
	if r.Totals = read.Totals; err == nil && compare {
		r.Chart, r.Figures = drawChart(read.Series, read.PreviousSeries, query.Interval), totalsOf(read.Counts, *read.Previous)
	}
	return err
}

func (r *report) read() error {
	if err := r.readTotals(true); err != nil || r.Clicks+r.Opens+r.Installs+r.Leads+r.Sales == 0 {
		return err
	}
	eager, err := isCheap(r.request, r.source, r.query(), r.Clicks)
	if err != nil {
		return err
	}
	if err := r.readCards(eager); err != nil {
		return err
	}
	if eager {
		if err := r.readWeek(); err != nil {
			return err
		}
	}
	if r.LinkID == 0 {
		return nil
	}
	return r.readVariants()
}

// isCheap counts the clicks before filtering, since each part looks through them all, however few of them match.
func isCheap(ctx context.Context, source reportSource, query stats.Query, matching int64) (bool, error) {
	links := slices.DeleteFunc(slices.Clone(query.Filters), func(f dimension.Filter) bool {
		return f.Dimension != dimension.Link || f.Excludes
	})
	if matching > maxEagerClicks || len(links) == len(query.Filters) {
		return matching <= maxEagerClicks, nil
	}
	query.Filters = links
	all, err := source.Report(ctx, query)
	return all.Clicks <= maxEagerClicks, err
}

// partView is a part of a report, for the page's script.
type partView struct {
	web.Frame
	Report *report
	Panel  breakdown
}

// sendPart answers with the grid of hours, or with the breakdown that the address names in show.
func (r *report) sendPart(screen string) (err error) {
	v := &partView{Report: r}
	if r.expanded == "" {
		if err := r.readWeek(); err != nil {
			return err
		}
		return r.request.RenderPart(screen, "week-part", v)
	}
	by := r.expanded.Definition()
	if by.Name == "" {
		return fault.Field("show", "is no dimension")
	}
	r.expanded = ""
	if err := r.readTotals(false); err != nil {
		return err
	}
	if v.Panel, err = r.readBreakdown(by); err != nil {
		return err
	}
	return r.request.RenderPart(screen, "panel-part", v)
}

// Presets returns the ranges of the picker.
func (r *report) Presets() []preset {
	return presets
}

// Picks returns the parameters that choose the visits and their order, for a form that changes the period.
func (r *report) Picks() url.Values {
	picks := r.Filters.Query()
	picks.Set("sort", string(r.Sort))
	return picks
}

// Choice returns all the report's parameters, for a form that adds one.
func (r *report) Choice() url.Values {
	choice := r.Picks()
	maps.Copy(choice, r.Period.choice)
	return choice
}

// During returns the address of this report for a preset.
func (r *report) During(name string) string {
	return web.Address(r.Path, r.Picks(), url.Values{"range": {name}})
}

// At returns the address of a path below this report's, for the same visits and period, and with more names and values.
func (r *report) At(subpath string, pairs ...string) string {
	more := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		more.Set(pairs[i], pairs[i+1])
	}
	return web.Address(r.Path+subpath, r.Choice(), more)
}

// Sorts returns the figures that the breakdowns can be sorted by, where there is a choice worth making.
func (r *report) Sorts() (sorts []stats.Figure) {
	if r.Installs+r.Leads+r.Sales == 0 {
		return nil
	}
	for _, figure := range stats.Figures {
		if figure.Of(r.Counts) > 0 {
			sorts = append(sorts, figure)
		}
	}
	return sorts
}

// SortedBy returns the figure that the breakdowns are sorted by.
func (r *report) SortedBy() stats.Figure {
	return cmp.Or(r.Sort, stats.Clicks)
}
