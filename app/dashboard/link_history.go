package dashboard

import (
	"net/url"

	"signpost/domain/ident"
	"signpost/domain/link"
)

const recordsPerPage = 30

func (d *Dashboard) mountHistory() {
	d.get(linksPath+"/:id/history", d.showHistory)
	d.post(linksPath+"/:id/history/:record/undo", d.undo)
}

type historyView struct {
	frame
	Link    link.Link
	Records []link.Record
	// Next is the address of the older records, if there are any.
	Next string
}

func (d *Dashboard) showHistory(r *request) (err error) {
	v := &historyView{}
	if v.Link, err = d.Links.Get(r, r.actor, linkID(r)); err != nil {
		return err
	}
	after := ident.Parse[link.RecordID](r.http.Query("after"))
	if v.Records, err = d.Links.History(r, r.actor, v.Link.ID, after, recordsPerPage+1); err != nil {
		return err
	}
	if len(v.Records) > recordsPerPage {
		v.Records = v.Records[:recordsPerPage]
		v.Next = address(r.http.Path(), url.Values{"after": {v.Records[recordsPerPage-1].ID.String()}})
	}
	return r.render("link_history", v)
}

func (d *Dashboard) undo(r *request) error {
	undone, err := d.Links.Undo(r, r.actor, linkID(r), ident.Parse[link.RecordID](r.http.Params("record")))
	if err != nil {
		return err
	}
	return r.redirect(linkPath(undone.ID)+"/history", "The change is undone.")
}
