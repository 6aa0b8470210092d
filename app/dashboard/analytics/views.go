package analytics

import (
	"signpost/app/dashboard/web"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/view"
)

const viewsPath = analyticsPath + "/views"

func (d screens) mountViews() {
	d.Get(viewsPath, d.showViews)
	d.Post(viewsPath, d.withReport(d.saveView))
	d.Post(viewsPath+"/:id/mail", d.setViewMailed)
	d.Post(viewsPath+"/:id/delete", d.deleteView)
}

type viewsView struct {
	web.Frame
	Views     []listedView
	SendsMail bool
}

type listedView struct {
	view.View
	Chips []chip
}

func (d screens) showViews(r *web.Request) error {
	views, err := d.Views.List(r, r.Actor)
	if err != nil {
		return err
	}
	v := &viewsView{SendsMail: d.Views.SendsMail()}
	for _, one := range views {
		filters, _ := dimension.ParseQuery(one.Filters) // they were checked when they were saved
		v.Views = append(v.Views, listedView{View: one, Chips: chipsOf(filters, memberSource{}.Shows, d.linkNamer(r))})
	}
	return r.Render("views", v)
}

func (d screens) saveView(shown *report) error {
	r := shown.request
	saved, err := d.Views.Save(r, r.Actor, view.Spec{Name: r.Form.Get("name"), Filters: shown.Filters.Query().Encode(), Period: shown.Period.saved()})
	message := "The view is saved."
	if err == nil && r.Form.Has("mailed") {
		message, err = "The view is saved, and its first mail is on its way.", d.Views.SetMailed(r, r.Actor, saved.ID, true)
	}
	return r.FinishForm(err, d.showAnalytics, shown.At(""), message)
}

func (d screens) setViewMailed(r *web.Request) error {
	mailed, message := r.Form.Has("mailed"), "You no longer get that view by mail."
	if mailed {
		message = "The first mail is on its way. The next comes on Monday."
	}
	if err := d.Views.SetMailed(r, r.Actor, web.PathID[view.ID](r), mailed); err != nil {
		return err
	}
	return r.Redirect(viewsPath, message)
}

func (d screens) deleteView(r *web.Request) error {
	if err := d.Views.Delete(r, r.Actor, web.PathID[view.ID](r)); err != nil {
		return err
	}
	return r.Redirect(viewsPath, "The view is deleted.")
}
