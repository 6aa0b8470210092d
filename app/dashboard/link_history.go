package dashboard

import (
	"signpost/domain/base/ident"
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
	Next    link.RecordID
	// Refusal is why an undo did not work.
	Refusal string
}

func (d *Dashboard) showHistory(r *request) (err error) {
	v := &historyView{Refusal: r.formNamed("", nil).Refusal()}
	if v.Link, err = d.Links.Get(r, r.actor, linkID(r)); err != nil {
		return err
	}
	after := ident.Parse[link.RecordID](r.http.Query("after"))
	records, err := d.Links.History(r, r.actor, v.Link.ID, after, recordsPerPage+1)
	if err != nil {
		return err
	}
	records, last := cutPage(records, recordsPerPage)
	v.Records, v.Next = records, last.ID
	return r.render("link_history", v)
}

func (d *Dashboard) undo(r *request) error {
	undone, err := d.Links.Undo(r, r.actor, linkID(r), ident.Parse[link.RecordID](r.http.Params("record")))
	if err != nil {
		return r.refuse(err, d.showHistory)
	}
	return r.redirect(linkPath(undone.ID)+"/history", "The change is undone.")
}
