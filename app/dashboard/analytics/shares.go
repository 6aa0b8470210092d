package analytics

import (
	"cmp"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/share"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const (
	sharesPath    = analyticsPath + "/shares"
	sharesPerPage = 100
)

func (d screens) mountShares() {
	d.Get(sharesPath, d.showShares)
	d.Post(sharesPath, d.createShare)
	d.Post(sharesPath+"/:id/revoke", d.revokeShare)
	d.GetPublic(share.Path+":token", d.showShared)
	d.GetPublic(share.Path+":token/csv", d.downloadShared)
}

type sharesView struct {
	web.Frame
	Shares []share.Share
	// ShortURLs names the shared links that still exist.
	ShortURLs map[link.ID]string
	Next      share.ID
}

// ReportOf returns the address of the members' own report on a subject.
func (*sharesView) ReportOf(subject share.Subject) string {
	return web.Address(analyticsPath, picksOf(subject))
}

func (d screens) showShares(r *web.Request) error {
	shares, err := d.Shares.List(r, r.Actor, ident.Parse[share.ID](r.HTTP.Query("after")), sharesPerPage+1)
	if err != nil {
		return err
	}
	shares, last := web.CutPage(shares, sharesPerPage)
	v := &sharesView{Shares: shares, Next: last.ID, ShortURLs: map[link.ID]string{}}
	for _, one := range shares {
		if one.LinkID == 0 {
			continue
		}
		shared, err := d.Links.Get(r, r.Actor, one.LinkID)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		v.ShortURLs[one.LinkID] = shared.ShortURL
	}
	return r.Render("shares", v)
}

func (d screens) createShare(r *web.Request) error {
	shown := memberReport(r)
	if shown.Range.Fault != nil {
		return shown.Range.Fault
	}
	if _, _, err := d.Shares.Create(r, r.Actor, share.Request{Subject: shown.Subject, View: shown.Period.view()}); err != nil {
		return err
	}
	return r.Redirect(shown.At(""), "")
}

// SharesThisView reports whether the subject's share opens on the period and in the zone that the member is looking at.
func (v *analyticsView) SharesThisView() bool {
	shared := v.Share.View
	if shared.From == "" {
		shared.Range = cmp.Or(shared.Range, defaultRange)
	}
	return shared == v.Report.Period.view()
}

func (d screens) revokeShare(r *web.Request) error {
	if err := d.Shares.Revoke(r, r.Actor, ident.Parse[share.ID](r.HTTP.Params("id"))); err != nil {
		return err
	}
	return r.Redirect(sharesPath, "The report is no longer shared.")
}

type sharedView struct {
	web.Frame
	Report   *report
	ShortURL string
	// Private is set for a link whose address is withheld.
	Private bool
}

func (d screens) openShared(r *web.Request) (*share.Reader, *report, error) {
	token := r.HTTP.Params("token")
	reader, err := d.Shares.Open(r, token)
	if err != nil {
		return nil, nil, err
	}
	r.SharedView = reader.View
	r.HTTP.Set("X-Robots-Tag", "noindex")
	return reader, newReport(r, share.Path+token, reader.Subject, nil), nil
}

func (d screens) showShared(r *web.Request) error {
	reader, shown, err := d.openShared(r)
	if err != nil {
		return err
	}
	if err := shown.read(reader); err != nil {
		return err
	}
	return r.Render("shared", &sharedView{Report: shown, ShortURL: reader.ShortURL, Private: reader.Private})
}

func (d screens) downloadShared(r *web.Request) error {
	reader, shown, err := d.openShared(r)
	if err != nil {
		return err
	}
	return shown.download(reader)
}
