package dashboard

import (
	"cmp"

	"signpost/domain/analytics/share"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const (
	sharesPath    = analyticsPath + "/shares"
	sharesPerPage = 100
)

func (d *Dashboard) mountShares() {
	d.get(sharesPath, d.showShares)
	d.post(sharesPath, d.createShare)
	d.post(sharesPath+"/:id/revoke", d.revokeShare)
	d.getPublic(share.Path+":token", d.showShared)
	d.getPublic(share.Path+":token/csv", d.downloadShared)
}

type sharesView struct {
	frame
	Shares []share.Share
	// ShortURLs names the shared links that still exist.
	ShortURLs map[link.ID]string
	Next      share.ID
}

// ReportOf returns the address of the members' own report on a subject.
func (*sharesView) ReportOf(subject share.Subject) string {
	return address(analyticsPath, picksOf(subject))
}

func (d *Dashboard) showShares(r *request) error {
	shares, err := d.Shares.List(r, r.actor, ident.Parse[share.ID](r.http.Query("after")), sharesPerPage+1)
	if err != nil {
		return err
	}
	shares, last := cutPage(shares, sharesPerPage)
	v := &sharesView{Shares: shares, Next: last.ID, ShortURLs: map[link.ID]string{}}
	for _, one := range shares {
		if one.LinkID == 0 {
			continue
		}
		shared, err := d.Links.Get(r, r.actor, one.LinkID)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		v.ShortURLs[one.LinkID] = shared.ShortURL
	}
	return r.render("shares", v)
}

func (d *Dashboard) createShare(r *request) error {
	shown := memberReport(r)
	if shown.Range.refusal != nil {
		return shown.Range.refusal
	}
	if _, _, err := d.Shares.Create(r, r.actor, share.Request{Subject: shown.Subject, View: shown.Period.view()}); err != nil {
		return err
	}
	return r.redirect(shown.At(""), "")
}

// SharesThisView reports whether the subject's share opens on the period and in the zone that the member is looking at.
func (v *analyticsView) SharesThisView() bool {
	shared := v.Share.View
	if shared.From == "" {
		shared.Range = cmp.Or(shared.Range, defaultRange)
	}
	return shared == v.Report.Period.view()
}

func (d *Dashboard) revokeShare(r *request) error {
	if err := d.Shares.Revoke(r, r.actor, ident.Parse[share.ID](r.http.Params("id"))); err != nil {
		return err
	}
	return r.redirect(sharesPath, "The report is no longer shared.")
}

type sharedView struct {
	frame
	Report   *report
	ShortURL string
	// Private is set for a link whose address is withheld.
	Private bool
}

func (d *Dashboard) openShared(r *request) (*share.Reader, *report, error) {
	token := r.http.Params("token")
	reader, err := d.Shares.Open(r, token)
	if err != nil {
		return nil, nil, err
	}
	r.sharedView = reader.View
	r.http.Set("X-Robots-Tag", "noindex")
	return reader, newReport(r, share.Path+token, reader.Subject, nil), nil
}

func (d *Dashboard) showShared(r *request) error {
	reader, shown, err := d.openShared(r)
	if err != nil {
		return err
	}
	if err := shown.read(reader); err != nil {
		return err
	}
	return r.render("shared", &sharedView{Report: shown, ShortURL: reader.ShortURL, Private: reader.Private})
}

func (d *Dashboard) downloadShared(r *request) error {
	reader, shown, err := d.openShared(r)
	if err != nil {
		return err
	}
	return shown.download(reader)
}
