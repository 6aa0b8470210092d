package dashboard

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const (
	linksPath    = "/-/links"
	linksPerPage = 50
	// selectedParameter keeps links ticked after a bulk action.
	selectedParameter = "selected"
)

func (d *Dashboard) mountLinks() {
	d.get(linksPath, d.showLinks)
	d.post(linksPath, d.quickCreate)
	d.post(linksPath+"/bulk", d.applyBulk)
	d.post(linksPath+"/:id/star", d.star)
}

type linksView struct {
	frame
	labels
	Domains []option
	Create  *form
	Filter  *form
	// Made is the link that was just created.
	Made *link.Link
	Page link.Page
	// Bulk holds the selection and the tags of a bulk action that was refused.
	Bulk *form
}

// listParameters returns the parameters that say which page of the list a request is about.
func listParameters(r *request) url.Values {
	asked, kept := r.query(), url.Values{}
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
	}
	return filter
}

func (d *Dashboard) showLinks(r *request) (err error) {
	asked := listParameters(r)
	selected := url.Values{"id": strings.Split(r.http.Query(selectedParameter), "-")}
	v := &linksView{Create: r.formNamed("create", nil), Bulk: r.formNamed("bulk", selected), Filter: &form{Values: asked, name: "filter"}}
	if v.Page, err = d.Links.List(r, r.actor, filterOf(asked)); err != nil {
		return err
	}
	if v.labels, err = d.labels(r, asked); err != nil {
		return err
	}
	if v.Domains, err = d.domainOptions(r); err != nil {
		return err
	}
	if made := ident.Parse[link.ID](r.http.Query("made")); made != 0 {
		if v.Made, err = ifFound(d.Links.Get(r, r.actor, made)); err != nil {
			return err
		}
	}
	return r.render("links", v)
}

// Filtered reports whether the list may leave some links out.
func (v *linksView) Filtered() bool {
	return v.With("sort", "") != linksPath || v.Filter.Get("after") != ""
}

// With returns the address of the list's first page with one parameter changed.
func (v *linksView) With(name, value string) string {
	return address(linksPath, v.Filter.Values, url.Values{"after": nil}, url.Values{name: {value}})
}

// Action returns the target of a form that comes back to this page of the list.
func (v *linksView) Action(subpath string) string {
	return address(linksPath+subpath, v.Filter.Values)
}

func (d *Dashboard) quickCreate(r *request) error {
	made, _, err := d.Links.Create(r, r.actor, link.Request{Spec: link.Spec{URL: r.form.Get("url")}})
	if err != nil {
		return r.refuse(err, d.showLinks)
	}
	return r.redirect(address(linksPath, url.Values{"made": {made.ID.String()}}), "")
}

func (d *Dashboard) star(r *request) error {
	if err := d.Links.Star(r, r.actor, linkID(r), r.form.Get("starred") == "true"); err != nil {
		return err
	}
	return r.redirect(address(linksPath, listParameters(r)), "")
}

func linkID(r *request) link.ID {
	return ident.Parse[link.ID](r.http.Params("id"))
}

func linkPath(id link.ID) string {
	return linksPath + "/" + id.String()
}

// linkState returns what keeps a link from working, or "".
func (d *Dashboard) linkState(l link.Link) string {
	now := time.Now()
	switch {
	case l.Disabled:
		return "Disabled"
	case d.isBlocked(&l):
		return "Host blocked"
	case l.StartsAt.After(now):
		return "Scheduled"
	case !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(now):
		return "Expired"
	case l.MaxClicks > 0 && l.Admitted >= l.MaxClicks:
		return "Cap reached"
	}
	return ""
}

func (d *Dashboard) isBlocked(l *link.Link) bool {
	return slices.ContainsFunc(slices.Collect(l.Destinations()), d.Abuse.Blocklist.Blocks)
}

// target is where some of a link's visitors go. Share is 0 if all do.
type target struct {
	URL   string
	Share percent
}

// leadsTo returns where visitors go if no rule or device decides: to the variants of a split, or else the link's URL.
func leadsTo(l link.Link) (targets []target) {
	var weights int64
	for _, variant := range l.Split {
		weights += int64(variant.Weight)
	}
	if weights == 0 {
		return []target{{URL: l.URL}}
	}
	for _, variant := range l.Split {
		if variant.Weight > 0 {
			targets = append(targets, target{URL: variant.URL, Share: percentOf(int64(variant.Weight), weights)})
		}
	}
	return targets
}
