package analytics

import (
	"context"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/view"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/table"
	"signpost/domain/link"
)

const (
	analyticsPath = "/-/analytics"
	liveVisits    = 8
)

func (d screens) mountAnalytics() {
	d.Get(analyticsPath, d.showAnalytics)
	d.Get(analyticsPath+"/part", d.withReport(func(shown *report) error { return shown.sendPart("analytics") }))
	d.Get(analyticsPath+"/filter", d.withReport((*report).addFilter))
	d.Get(analyticsPath+"/live", d.withReport(d.showLiveVisits))
	d.Get(analyticsPath+"/csv", d.withReport(downloadReport))
	d.Get(analyticsPath+"/visits", d.withReport(d.downloadVisits))
}

// withReport passes on the member's report that the address asks for, with nothing read yet.
func (d screens) withReport(handle func(*report) error) web.Handler {
	return func(r *web.Request) error {
		asked, err := exactReport(r, analyticsPath, memberSource{d.Stats, r.Actor})
		if err != nil {
			return err
		}
		return handle(asked)
	}
}

// memberSource is the reportSource of a member, who sees every breakdown.
type memberSource struct {
	reports *stats.Service
	actor   account.Actor
}

func (memberSource) Shows(dimension.Name) bool { return true }

func (s memberSource) Report(ctx context.Context, query stats.Query) (stats.Report, error) {
	return s.reports.Report(ctx, s.actor, query)
}

func (s memberSource) Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error) {
	return s.reports.Breakdown(ctx, s.actor, query)
}

// linkNamer returns a function that gives a member a link's address, or "" for one that is deleted.
func (d screens) linkNamer(r *web.Request) func(link.ID) string {
	return func(id link.ID) string {
		found, _ := d.Links.Get(r, r.Actor, id) // the page does without the name
		return found.ShortURL
	}
}

type analyticsView struct {
	web.Frame
	Report *report
	// Link is set where the report is about one link that has not been deleted.
	Link *link.Link
	// Share is the report's, if it has one.
	Share           *share.Share
	Sharing, Saving *web.Form
	Views           []view.View
	SendsMail       bool
	Live            []visit.Visit
	// VisitorsZone is set where visitors are counted by the days of another zone than the report's.
	VisitorsZone string
}

func (d screens) showAnalytics(r *web.Request) error {
	shown, err := newReport(r, analyticsPath, memberSource{d.Stats, r.Actor})
	if err != nil {
		return err
	}
	if err := shown.read(); err != nil {
		return err
	}
	shown.setChips(d.linkNamer(r))
	v := &analyticsView{Report: shown, Saving: r.FormNamed("view", nil), SendsMail: d.Views.SendsMail()}
	if zone := d.Stats.Zone(r.Actor.WorkspaceID).String(); zone != r.Zone().String() {
		v.VisitorsZone = zone
	}
	if v.Live, err = d.Visits.Latest(r, r.Actor, shown.Filters, liveVisits); err != nil {
		return err
	}
	if v.Views, err = d.Views.List(r, r.Actor); err != nil {
		return err
	}
	if shown.LinkID != 0 {
		if v.Link, err = web.IfFound(d.Links.Get(r, r.Actor, shown.LinkID)); v.Link != nil {
			shown.describeVariants(v.Link)
		}
	}
	if err == nil && r.Actor.Can(account.Write) {
		v.Share, err = web.IfFound(d.Shares.Of(r, r.Actor, share.SubjectOf(shown.Filters)))
		v.Sharing = r.FormNamed("share", shareFields(v.Share, r.Zone()))
	}
	if err != nil {
		return err
	}
	return r.Render("analytics", v)
}

func (d screens) showLiveVisits(of *report) (err error) {
	v := &analyticsView{Report: of}
	if v.Live, err = d.Visits.Latest(of.request, of.request.Actor, of.Filters, liveVisits); err != nil {
		return err
	}
	return of.request.RenderPart("analytics", "live", v)
}

func downloadReport(of *report) error {
	err := of.download()
	if err == nil {
		of.request.RecordExport("a report")
	}
	return err
}

func (d screens) downloadVisits(of *report) error {
	r := of.request
	visits, err := d.Visits.Export(r, r.Actor, visit.Filter{Filters: of.Filters, From: of.Period.From, To: of.Period.To})
	if err == nil {
		r.RecordExport("visits")
		server.Download(d.Server, r.HTTP, "visits", table.CSV, visit.Columns, visits)
	}
	return err
}
