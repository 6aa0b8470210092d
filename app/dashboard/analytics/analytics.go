package analytics

import (
	"cmp"
	"context"
	"net/url"

	"signpost/app/dashboard/web"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/table"
	"signpost/domain/link"
)

const (
	analyticsPath = "/-/analytics"
	liveVisits    = 8
)

func (d screens) mountAnalytics() {
	d.Get(analyticsPath, d.showAnalytics)
	d.Get(analyticsPath+"/live", d.showLiveVisits)
	d.Get(analyticsPath+"/csv", func(r *web.Request) error { return memberReport(r).download(d.memberSource(r)) })
	d.Get(analyticsPath+"/visits", d.downloadVisits)
}

// memberSource is the reportSource of a member, who sees every breakdown.
type memberSource struct {
	reports *stats.Service
	actor   account.Actor
}

func (d screens) memberSource(r *web.Request) memberSource {
	return memberSource{reports: d.Stats, actor: r.Actor}
}

func (memberSource) Shows(dimension.Name) bool { return true }

func (s memberSource) Report(ctx context.Context, query stats.Query) (stats.Report, error) {
	return s.reports.Report(ctx, s.actor, query)
}

func (s memberSource) Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error) {
	return s.reports.Breakdown(ctx, s.actor, query)
}

func memberReport(r *web.Request) *report {
	asked := r.Query()
	subject := share.Subject{LinkID: ident.Parse[link.ID](asked.Get("link")), Tag: asked.Get("tag"), Campaign: asked.Get("campaign")}
	return newReport(r, analyticsPath, subject, picksOf(subject))
}

func picksOf(subject share.Subject) url.Values {
	picks := url.Values{"tag": {subject.Tag}, "campaign": {subject.Campaign}}
	if subject.LinkID != 0 {
		picks.Set("link", subject.LinkID.String())
	}
	return picks
}

type analyticsView struct {
	web.Frame
	Report *report
	// Link is set where the subject is a link that has not been deleted.
	Link   *link.Link
	Picker *web.Form
	web.Labels
	// Share is the subject's, if it has one.
	Share *share.Share
	Live  []visit.Visit
}

func (d screens) showAnalytics(r *web.Request) (err error) {
	shown := memberReport(r)
	v := &analyticsView{Report: shown, Picker: &web.Form{Values: shown.Picks, Name: "subject"}}
	if err := shown.read(d.memberSource(r)); err != nil {
		return err
	}
	if v.Live, err = d.latestVisits(r, shown); err != nil {
		return err
	}
	if shown.Subject.LinkID == 0 {
		v.Labels, err = d.Labels(r, shown.Picks)
	} else if v.Link, err = web.IfFound(d.Links.Get(r, r.Actor, shown.Subject.LinkID)); v.Link != nil {
		shown.describeVariants(v.Link)
	}
	if err == nil && r.Actor.Can(account.Write) {
		v.Share, err = web.IfFound(d.Shares.Of(r, r.Actor, shown.Subject))
	}
	if err != nil {
		return err
	}
	return r.Render("analytics", v)
}

func (d screens) showLiveVisits(r *web.Request) (err error) {
	v := &analyticsView{Report: memberReport(r)}
	if v.Live, err = d.latestVisits(r, v.Report); err != nil {
		return err
	}
	return r.RenderPart("analytics", "live", v)
}

func (d screens) latestVisits(r *web.Request, of *report) ([]visit.Visit, error) {
	return d.Visits.Latest(r, r.Actor, of.query().Filters, liveVisits)
}

func (d screens) downloadVisits(r *web.Request) error {
	of := memberReport(r)
	if of.Range.Fault != nil {
		return of.Range.Fault
	}
	if cmp.Or(of.Subject.Tag, of.Subject.Campaign) != "" {
		return fault.New(fault.Invalid, "single visits can be downloaded for a link or the workspace, not for a tag or campaign")
	}
	visits, err := d.Visits.Export(r, r.Actor, visit.Filter{Filters: of.query().Filters, From: of.Period.From, To: of.Period.To})
	if err == nil {
		server.Download(d.Server, r.HTTP, "visits", table.CSV, visit.Columns, visits)
	}
	return err
}
