package links

import (
	"signpost/app/dashboard/web"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const recordsPerPage = 30

func (d screens) mountHistory() {
	d.Get(web.LinksPath+"/:id/history", d.showHistory)
	d.Post(web.LinksPath+"/:id/history/:record/undo", d.undo)
}

type historyView struct {
	web.Frame
	Link    link.Link
	Records []link.Record
	Next    link.RecordID
}

func (d screens) showHistory(r *web.Request) (err error) {
	v := &historyView{}
	if v.Link, err = d.Links.Get(r, r.Actor, linkID(r)); err != nil {
		return err
	}
	records, err := d.Links.History(r, r.Actor, v.Link.ID, web.QueryID[link.RecordID](r, "after"), recordsPerPage+1)
	if err != nil {
		return err
	}
	records, last := web.CutPage(records, recordsPerPage)
	v.Records, v.Next = records, last.ID
	return r.Render("link_history", v)
}

func (d screens) undo(r *web.Request) error {
	undone, err := d.Links.Undo(r, r.Actor, linkID(r), ident.Parse[link.RecordID](r.HTTP.Params("record")))
	if err != nil {
		return r.ShowFormError(err, d.showHistory)
	}
	return r.Redirect(linkPath(undone.ID)+"/history", "The change is undone.")
}
