package dashboard

import (
	"cmp"
	"context"
	"net/url"

	"signpost/app/server"
	"signpost/domain/account"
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

func (d *Dashboard) mountAnalytics() {
	d.get(analyticsPath, d.showAnalytics)
	d.get(analyticsPath+"/live", d.showLiveVisits)
	d.get(analyticsPath+"/csv", func(r *request) error { return memberReport(r).download(d.memberSource(r)) })
	d.get(analyticsPath+"/visits", d.downloadVisits)
}

// memberSource is the reportSource of a member, who sees every breakdown.
type memberSource struct {
	reports *stats.Service
	actor   account.Actor
}

func (d *Dashboard) memberSource(r *request) memberSource {
	return memberSource{reports: d.Stats, actor: r.actor}
}

func (memberSource) Shows(stats.Dimension) bool { return true }

func (s memberSource) Report(ctx context.Context, query stats.Query) (stats.Report, error) {
	return s.reports.Report(ctx, s.actor, query)
}

func (s memberSource) Breakdown(ctx context.Context, query stats.Query) ([]stats.Line, error) {
	return s.reports.Breakdown(ctx, s.actor, query)
}

func memberReport(r *request) *report {
	asked := r.query()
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
	frame
	Report *report
	// Link is set where the subject is a link that has not been deleted.
	Link   *link.Link
	Picker *form
	labels
	// Share is the subject's, if it has one.
	Share *share.Share
	Live  []visit.Visit
}

func (d *Dashboard) showAnalytics(r *request) (err error) {
	shown := memberReport(r)
	v := &analyticsView{Report: shown, Picker: &form{Values: shown.Picks, name: "subject"}}
	if err := shown.read(d.memberSource(r)); err != nil {
		return err
	}
	if v.Live, err = d.latestVisits(r, shown); err != nil {
		return err
	}
	if shown.Subject.LinkID == 0 {
		v.labels, err = d.labels(r, shown.Picks)
	} else if v.Link, err = ifFound(d.Links.Get(r, r.actor, shown.Subject.LinkID)); v.Link != nil {
		shown.describeVariants(v.Link)
	}
	if err == nil && r.actor.Can(account.Write) {
		v.Share, err = ifFound(d.Shares.Of(r, r.actor, shown.Subject))
	}
	if err != nil {
		return err
	}
	return r.render("analytics", v)
}

// ifFound turns a NotFound fault into nil.
func ifFound[Thing any](thing Thing, err error) (*Thing, error) {
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return &thing, err
}

func (d *Dashboard) showLiveVisits(r *request) (err error) {
	v := &analyticsView{Report: memberReport(r)}
	if v.Live, err = d.latestVisits(r, v.Report); err != nil {
		return err
	}
	return r.renderPart("analytics", "live", v)
}

func (d *Dashboard) latestVisits(r *request, of *report) ([]visit.Visit, error) {
	query := of.query()
	query.Limit = liveVisits
	return d.Stats.Latest(r, r.actor, query)
}

func (d *Dashboard) downloadVisits(r *request) error {
	of := memberReport(r)
	if of.Range.refusal != nil {
		return of.Range.refusal
	}
	if cmp.Or(of.Subject.Tag, of.Subject.Campaign) != "" {
		return fault.New(fault.Invalid, "single visits can be downloaded for a link or the workspace, not for a tag or campaign")
	}
	visits, err := d.Visits.Export(r, r.actor, visit.Filter{LinkIDs: of.query().LinkIDs, From: of.Period.From, To: of.Period.To})
	if err == nil {
		server.Download(d.server, r.http, "visits", table.CSV, visit.Columns, visits)
	}
	return err
}
