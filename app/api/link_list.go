package api

import (
	"net/http"

	"signpost/domain/base/ident"
	"signpost/domain/link"
)

func (o linkOperations) mountList() {
	register(o.API, operation{id: "list-links", method: http.MethodGet, path: "/links", tag: "Links", summary: "List links"}, o.list)
	register(o.API, operation{
		id: "star-link", method: http.MethodPut, path: "/links/{id}/star", tag: "Links", summary: "Star link",
		description: "A star is the member's own, so any role may set one.",
	}, o.star(true))
	register(o.API, operation{
		id: "unstar-link", method: http.MethodDelete, path: "/links/{id}/star", tag: "Links", summary: "Unstar link",
	}, o.star(false))
	register(o.API, operation{id: "list-tags", method: http.MethodGet, path: "/tags", tag: "Links", summary: "List tags"}, o.tags)
	register(o.API, operation{
		id: "list-campaigns", method: http.MethodGet, path: "/campaigns", tag: "Links", summary: "List campaigns",
		description: "The values that the workspace's links have in utm.campaign.",
	}, o.campaigns)
}

// LinkFilter is the part of an input that picks links. Huma reads only exported embedded types.
type LinkFilter struct {
	Search   string            `query:"search" doc:"Words that must all be somewhere in the key, title or URL. A short URL finds its link alone."`
	Tag      string            `query:"tag"`
	Domain   string            `query:"domain"`
	Campaign string            `query:"campaign" doc:"The link's utm.campaign, or else the utm_campaign in its url."`
	Archived link.ArchiveState `query:"archived" enum:"false,true,all" doc:"Left out: false in a list, and all in an export."`
	Starred  bool              `query:"starred" doc:"Only the links that you have starred."`
	IDs      []string          `query:"id,explode" maxItems:"1000" doc:"Only these links, archived or not."`
	Deleted  bool              `query:"deleted" doc:"The links in the trash, archived or not."`
	Health   link.HealthState  `query:"health" enum:"ok,broken,unknown" doc:"unknown includes links that have not been checked."`
	Sort     link.Order        `query:"sort" enum:"newest,oldest,clicks" doc:"Left out: newest in a list, and oldest in an export."`
}

func (f LinkFilter) filter() link.Filter {
	return link.Filter{
		Search: f.Search, Tag: f.Tag, Domain: f.Domain, Campaign: f.Campaign, Archived: f.Archived, Starred: f.Starred, Order: f.Sort,
		IDs: Selection{IDs: f.IDs}.ids(), Deleted: f.Deleted, Health: f.Health,
	}
}

type linkListInput struct {
	LinkFilter
	Paging
}

func (o linkOperations) list(call caller, input *linkListInput) (*body[page[link.Link]], error) {
	filter := input.filter()
	filter.After, filter.Limit = input.After, input.Limit
	found, err := o.links.List(call, call.Actor, filter)
	return answer(page[link.Link]{Items: found.Links, Next: found.Next}, err)
}

func (o linkOperations) star(starred bool) func(caller, *byID) (*nothing, error) {
	return func(call caller, input *byID) (*nothing, error) {
		return nil, o.links.Star(call, call.Actor, ident.Parse[link.ID](input.ID), starred)
	}
}

func (o linkOperations) tags(call caller, input *struct{ Paging }) (*body[page[label]], error) {
	return labelPage(o.links.Tags(call, call.Actor, input.After, input.Limit))
}

func (o linkOperations) campaigns(call caller, input *struct{ Paging }) (*body[page[label]], error) {
	return labelPage(o.links.Campaigns(call, call.Actor, input.After, input.Limit))
}

// label is a tag or a campaign. It is its own cursor.
type label struct {
	Name string `json:"name"`
}

func (l *label) String() string {
	return l.Name
}

func labelPage(names []string, err error) (*body[page[label]], error) {
	labels := make([]label, len(names))
	for i, name := range names {
		labels[i].Name = name
	}
	return answer(pageOf(labels, func(l *label) *label { return l }), err)
}
