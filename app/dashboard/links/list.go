package links

import (
	"net/url"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/link"
)

const (
	linksPerPage = 50
	// selectedParameter keeps links ticked after a bulk action.
	selectedParameter = "selected"
)

func (d screens) mountLinks() {
	d.Get(web.LinksPath, d.showLinks)
	d.Post(web.LinksPath, d.quickCreate)
	d.Post(web.LinksPath+"/bulk", d.applyBulk)
	d.Post(web.LinksPath+"/:id/star", d.star)
	d.Post(web.LinksPath+"/:id/restore", d.restore)
}

type linksView struct {
	web.Frame
	web.Labels
	Domains []web.Option
	Create  *web.Form
	Filter  *web.Form
	// Made is the link that was just created.
	Made *link.Link
	Page link.Page
	// Bulk holds the selection and the tags of a bulk action that was refused.
	Bulk *web.Form
	// Undo holds the fields that take back the action which led here.
	Undo      url.Values
	AnyBroken bool
}

// listParameters returns the parameters that say which page of the list a request is about.
func listParameters(r *web.Request) url.Values {
	asked, kept := r.Query(), url.Values{}
	for _, name := range []string{"search", "tag", "campaign", "domain", "show", "sort", "after"} {
		kept.Set(name, asked.Get(name))
	}
	return kept
}

func filterOf(asked url.Values) link.Filter {
	filter := link.Filter{
		Search: asked.Get("search"), Tag: asked.Get("tag"), Campaign: asked.Get("campaign"), Domain: asked.Get("domain"),
		Order: link.Order(asked.Get("sort")), After: asked.Get("after"), Limit: linksPerPage,
	}
	switch asked.Get("show") {
	case "starred":
		filter.Starred, filter.Archived = true, link.Both
	case "archived":
		filter.Archived = link.Archived
	case "broken":
		filter.Health = link.Broken
	case "trash":
		filter.Deleted = true
	}
	return filter
}

func (d screens) showLinks(r *web.Request) (err error) {
	asked := listParameters(r)
	selected := url.Values{"id": strings.Split(r.HTTP.Query(selectedParameter), "-")}
	v := &linksView{Create: r.FormNamed("create", nil), Bulk: r.FormNamed("bulk", selected), Filter: &web.Form{Values: asked, Name: "filter"}}
	if v.Page, err = d.Links.List(r, r.Actor, filterOf(asked)); err != nil {
		return err
	}
	broken, err := d.Links.List(r, r.Actor, link.Filter{Health: link.Broken, Limit: 1})
	if err != nil {
		return err
	}
	v.Undo, v.AnyBroken = undoFields(r.Query()), len(broken.Links) > 0
	if v.Labels, err = d.Labels(r, asked); err != nil {
		return err
	}
	if v.Domains, err = d.DomainOptions(r); err != nil {
		return err
	}
	if made := web.QueryID[link.ID](r, "made"); made != 0 {
		if v.Made, err = web.IfFound(d.Links.Get(r, r.Actor, made)); err != nil {
			return err
		}
	}
	return r.Render("links", v)
}

// Filtered reports whether the list may leave some links out.
func (v *linksView) Filtered() bool {
	return v.With("sort", "") != web.LinksPath || v.Filter.Get("after") != ""
}

// InTrash reports whether the list is that of deleted links.
func (v *linksView) InTrash() bool {
	return filterOf(v.Filter.Values).Deleted
}

// With returns the address of the list's first page with one parameter changed.
func (v *linksView) With(name, value string) string {
	return web.Address(web.LinksPath, v.Filter.Values, url.Values{"after": nil}, url.Values{name: {value}})
}

// Action returns the target of a form that comes back to this page of the list.
func (v *linksView) Action(subpath string) string {
	return web.Address(web.LinksPath+subpath, v.Filter.Values)
}

func (d screens) quickCreate(r *web.Request) error {
	made, _, err := d.Links.Create(r, r.Actor, link.Request{Spec: link.Spec{URL: r.Form.Get("url")}})
	if err != nil {
		return r.ShowFormError(err, d.showLinks)
	}
	return r.Redirect(web.Address(web.LinksPath, url.Values{"made": {made.ID.String()}}), "")
}

func (d screens) star(r *web.Request) error {
	if err := d.Links.Star(r, r.Actor, linkID(r), r.Form.Get("starred") == "true"); err != nil {
		return err
	}
	return r.Redirect(web.Address(web.LinksPath, listParameters(r)), "")
}

func (d screens) restore(r *web.Request) error {
	restored, err := d.Links.Restore(r, r.Actor, linkID(r))
	return r.FinishForm(err, d.showLinks, web.Address(web.LinksPath, listParameters(r)), web.WithoutScheme(restored.ShortURL)+" is restored.")
}

func linkID(r *web.Request) link.ID {
	return web.PathID[link.ID](r)
}

func linkPath(id link.ID) string {
	return web.LinksPath + "/" + id.String()
}
