package web

import (
	"net/url"
	"slices"

	"signpost/domain/link"
)

// Labels are the workspace's tags and campaigns, as choices for a filter.
type Labels struct {
	Tags, Campaigns []Option
}

// Labels always includes those that are picked, which a long list may have cut off, or no link may have any more.
func (d *Dashboard) Labels(r *Request, picked url.Values) (Labels, error) {
	tags, err := d.Links.Tags(r, r.Actor, "", link.MaxPageSize)
	if err != nil {
		return Labels{}, err
	}
	campaigns, err := d.Links.Campaigns(r, r.Actor, "", link.MaxPageSize)
	return Labels{Tags: optionsOf(tags, picked.Get("tag")), Campaigns: optionsOf(campaigns, picked.Get("campaign"))}, err
}

func optionsOf(names []string, picked string) []Option {
	if picked != "" && !slices.Contains(names, picked) {
		names = append(names, picked)
	}
	return Map(names, func(name string) Option { return Option{Value: name, Label: name} })
}

// DomainOptions lists the hosts on which the workspace can make links, its default first.
func (d *Dashboard) DomainOptions(r *Request) ([]Option, error) {
	usual, err := d.Directory.For(r.Actor.WorkspaceID, "")
	if err != nil {
		return nil, err
	}
	listed, err := d.Domains.List(r, r.Actor)
	hosts := []string{usual.Host}
	for _, domain := range listed {
		if domain.Verified && domain.ID != usual.ID {
			hosts = append(hosts, domain.Host)
		}
	}
	return optionsOf(hosts, ""), err
}
