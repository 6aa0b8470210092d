package analytics

import (
	"cmp"
	"net/url"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
)

const (
	sharesPath    = analyticsPath + "/shares"
	sharesPerPage = 100
)

func (d screens) mountShares() {
	d.Get(sharesPath, d.showShares)
	d.Post(sharesPath, d.withReport(d.createShare))
	d.Post(sharesPath+"/:id/revoke", d.revokeShare)
}

type sharesView struct {
	web.Frame
	Shares []listedShare
	Next   share.ID
}

type listedShare struct {
	*share.Share
	Chips []chip
	// Report is the address of the members' own report.
	Report string
}

func (d screens) showShares(r *web.Request) error {
	shares, err := d.Shares.List(r, r.Actor, web.QueryID[share.ID](r, "after"), sharesPerPage+1)
	if err != nil {
		return err
	}
	shares, last := web.CutPage(shares, sharesPerPage)
	v := &sharesView{Next: last.ID}
	for _, one := range shares {
		v.Shares = append(v.Shares, listedShare{
			Share: &one, Chips: chipsOf(one.Filters(), memberSource{}.Shows, d.linkNamer(r)),
			Report: web.Address(analyticsPath, one.Filters().Query(), periodQuery(one.Period)),
		})
	}
	return r.Render("shares", v)
}

// shareFields fills the form with what a share has now, if there is one.
func shareFields(current *share.Share, zone *time.Location) url.Values {
	if current == nil {
		return nil
	}
	fields := url.Values{}
	web.Bindings{web.BindSwitch("showsRevenue", &current.ShowsRevenue), web.BindSwitch("showsInternals", &current.ShowsInternals)}.Fill(fields)
	if !current.ExpiresAt.IsZero() {
		fields.Set("expiresAt", current.ExpiresAt.Add(-1).In(zone).Format(time.DateOnly))
	}
	return fields
}

func (d screens) createShare(shown *report) error {
	r := shown.request
	end, err := stats.ParseBound("expiresAt", r.Form.Get("expiresAt"), r.Zone(), true)
	request := share.Request{
		Subject: share.SubjectOf(shown.Filters), Period: shown.Period.saved(), ExpiresAt: &end,
		ShowsRevenue: new(r.Form.Has("showsRevenue")), ShowsInternals: new(r.Form.Has("showsInternals")),
	}
	if typed := r.Form.Get("password"); typed != "" || r.Form.Has("noPassword") {
		request.Password = &typed
	}
	if err == nil {
		_, _, err = d.Shares.Create(r, r.Actor, request)
	}
	return r.FinishForm(err, d.showAnalytics, shown.At(""), "")
}

// SharesThisPeriod reports whether the share opens on the period and in the zone that the member is looking at.
func (v *analyticsView) SharesThisPeriod() bool {
	shared := v.Share.Period
	if shared.From == "" {
		shared.Range = cmp.Or(shared.Range, defaultRange)
	}
	return shared == v.Report.Period.saved()
}

func (d screens) revokeShare(r *web.Request) error {
	if err := d.Shares.Revoke(r, r.Actor, web.PathID[share.ID](r)); err != nil {
		return err
	}
	return r.Redirect(sharesPath, "The report is no longer shared.")
}
