package analytics

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/link"
)

// reportSource reads stats for a member, or for the holder of a share.
type reportSource interface {
	Shows(by dimension.Name) bool
	Report(ctx context.Context, query stats.Query) (stats.Report, error)
	Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error)
}

// report is what the analytics screen and a shared report both show.
type report struct {
	request *web.Request
	// Path is the page's own, and Picks the parameters that choose its subject there.
	Path    string
	Picks   url.Values
	Subject share.Subject
	Period  period
	// Range holds the days of a custom period.
	Range *web.Form

	Counts   stats.Counts
	Totals   []total
	Chart    chart
	Cards    []breakdownCard
	Variants []variantResult
}

// total is a count beside that of the period before.
type total struct {
	Label           string
	Count, Previous int64
}

// Change writes the difference as a share, or "" where there was nothing to compare with.
func (t total) Change() string {
	if t.Previous == 0 {
		return ""
	}
	return fmt.Sprintf("%+.0f%%", float64(web.PercentOf(t.Count-t.Previous, t.Previous)))
}

type variantResult struct {
	Name   string
	Clicks int64
	Share  web.Percent
	// URL and Planned are known to members only, and only while the link has the variant.
	URL     string
	Planned web.Percent
}

// newReport reads the period from the address. A mistake in it shows at its field, over the default period.
func newReport(r *web.Request, path string, subject share.Subject, picks url.Values) *report {
	made := &report{request: r, Path: path, Picks: picks, Subject: subject, Range: &web.Form{Values: askedPeriod(r), Name: "range"}}
	now := time.Now().In(r.Zone())
	var err error
	if made.Period, err = periodOf(made.Range.Values, now); err != nil {
		made.Range.Fault = fault.As(err)
		r.HTTP.Status(http.StatusUnprocessableEntity)
		made.Period, _ = periodOf(nil, now) // the default always exists
		return made
	}
	made.Range.Set("from", made.Period.From.Format(time.DateOnly))
	made.Range.Set("to", made.Period.To.Add(-1).Format(time.DateOnly))
	return made
}

func (r *report) query() stats.Query {
	return stats.Query{
		Filters: r.Subject.Filters(),
		From:    r.Period.From, To: r.Period.To, Zone: r.request.Zone(), Interval: r.Period.interval,
	}
}

func (r *report) read(source reportSource) error {
	query := r.query()
	query.Compare = true
	current, err := source.Report(r.request, query)
	if err != nil {
		return err
	}
	previous := current.Previous
	r.Counts, r.Chart = current.Counts, drawChart(current.Series, current.PreviousSeries, query.Interval)
	r.Totals = []total{
		{"Clicks", current.Clicks, previous.Clicks}, {"Visitors", current.Visitors, previous.Visitors},
		{"QR scans", current.Scans, previous.Scans}, {"Bots", current.Bots, previous.Bots},
	}
	if current.Clicks == 0 {
		return nil
	}
	if r.Cards, err = r.breakdowns(source, query); err != nil || r.Subject.LinkID == 0 {
		return err
	}
	return r.readVariants(source, query)
}

func (r *report) readVariants(source reportSource, query stats.Query) error {
	query.By = dimension.Variant
	shares, err := source.Breakdown(r.request, query)
	shares = slices.DeleteFunc(shares, func(share stats.Line) bool { return share.Value == "" })
	var inSplit int64
	for _, share := range shares {
		inSplit += share.Clicks
	}
	for _, share := range shares {
		r.Variants = append(r.Variants, variantResult{Name: share.Value, Clicks: share.Clicks, Share: web.PercentOf(share.Clicks, inSplit)})
	}
	return err
}

// describeVariants adds each arm's destination and weight, and the arms that nobody has reached yet.
func (r *report) describeVariants(l *link.Link) {
	for _, label := range l.Variants {
		if at := slices.IndexFunc(r.Variants, func(result variantResult) bool { return result.Name == label.Variant }); at >= 0 {
			r.Variants[at].URL = label.URL
		}
	}
	split := l.Split
	var weights int64
	for _, variant := range split {
		weights += int64(variant.Weight)
	}
	for i, variant := range split {
		name := l.VariantName(i)
		at := slices.IndexFunc(r.Variants, func(result variantResult) bool { return result.Name == name })
		if at < 0 {
			at, r.Variants = len(r.Variants), append(r.Variants, variantResult{Name: name})
		}
		r.Variants[at].URL, r.Variants[at].Planned = variant.URL, web.PercentOf(int64(variant.Weight), weights)
	}
}

// Funnel returns the steps from a click into the app, or nil where no app has reported any.
func (r *report) Funnel() []breakdownLine {
	if r.Counts.Opens+r.Counts.Installs == 0 {
		return nil
	}
	// An open needs no click, since a universal link never reaches the server.
	widest := max(r.Counts.Clicks, r.Counts.Opens, r.Counts.Installs)
	step := func(label string, count int64) breakdownLine {
		return breakdownLine{Label: label, Clicks: count, Share: web.PercentOf(count, widest), Bar: web.PercentOf(count, widest)}
	}
	return []breakdownLine{step("Clicks", r.Counts.Clicks), step("App opens", r.Counts.Opens), step("Installs", r.Counts.Installs)}
}

// Presets returns the ranges of the picker.
func (r *report) Presets() []preset {
	return presets
}

// Choice returns the parameters that choose the period, for a form that changes the subject.
func (r *report) Choice() url.Values {
	return r.Period.choice
}

// During returns the address of this report for a preset.
func (r *report) During(name string) string {
	return web.Address(r.Path, r.Picks, url.Values{"range": {name}})
}

// At returns the address of a path below this report's, for the same subject and period.
func (r *report) At(subpath string) string {
	return web.Address(r.Path+subpath, r.Picks, r.Period.choice)
}

// reportOn returns the address of a line's own report, or "". A share has no way out of its subject.
func (r *report) reportOn(by dimension.Name, line stats.Line) string {
	if r.Path != analyticsPath || line.Value == "" {
		return ""
	}
	var subject share.Subject
	switch by {
	case dimension.Link:
		subject.LinkID = line.LinkID
	case dimension.Tag:
		subject.Tag = line.Value
	case dimension.Campaign:
		subject.Campaign = line.Value
	default:
		return ""
	}
	return web.Address(analyticsPath, picksOf(subject), r.Period.choice)
}
