package api

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/link"
)

func (a *API) mountList() {
	const tag = "Links"
	register(a, operation{
		id: "list-links", route: "GET /links", tag: tag, summary: "List links",
	}, func(call caller, input *linkListInput) (*body[page[link.Link]], error) {
		filter := input.filter()
		filter.After, filter.Limit = input.After, input.Limit
		found, err := a.Links.List(call, call.Actor, filter)
		return answer(page[link.Link]{Items: found.Links, Next: found.Next}, err)
	})
	setStarred := func(starred bool) func(caller, *ByID[link.ID]) (*nothing, error) {
		return func(call caller, input *ByID[link.ID]) (*nothing, error) {
			return nil, a.Links.Star(call, call.Actor, input.id(), starred)
		}
	}
	register(a, operation{
		id: "star-link", route: "PUT /links/{id}/star", tag: tag, summary: "Star link",
		description: "A star is the member's own, so any role may set one.",
	}, setStarred(true))
	register(a, operation{id: "unstar-link", route: "DELETE /links/{id}/star", tag: tag, summary: "Unstar link"}, setStarred(false))
	register(a, operation{id: "list-tags", route: "GET /tags", tag: tag, summary: "List tags"}, pagedLabels(a.Links.Tags))
	register(a, operation{
		id: "list-campaigns", route: "GET /campaigns", tag: tag, summary: "List campaigns",
		description: "The values that the workspace's links have in utm.campaign.",
	}, pagedLabels(a.Links.Campaigns))
}

// LinkFilter is the part of an input that picks links.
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

// label is a tag or a campaign. It is its own cursor.
type label struct {
	Name string `json:"name"`
}

func pagedLabels(
	list func(ctx context.Context, actor account.Actor, after string, limit int) ([]string, error),
) func(caller, *Paging) (*body[page[label]], error) {
	return func(call caller, input *Paging) (*body[page[label]], error) {
		names, err := list(call, call.Actor, input.After, input.Limit)
		labels := make([]label, len(names))
		for i, name := range names {
			labels[i].Name = name
		}
		return answer(pageOf(labels, func(l label) string { return l.Name }), err)
	}
}
