package dashboard

import (
	"net/url"
	"slices"

	"signpost/domain/link"
)

// labels are the workspace's tags and campaigns, as choices for a filter.
type labels struct {
	Tags, Campaigns []option
}

// labels always includes those that are picked, which a long list may have cut off, or no link may have any more.
func (d *Dashboard) labels(r *request, picked url.Values) (labels, error) {
	tags, err := d.Links.Tags(r, r.actor, "", link.MaxPageSize)
	if err != nil {
		return labels{}, err
	}
	campaigns, err := d.Links.Campaigns(r, r.actor, "", link.MaxPageSize)
	return labels{Tags: optionsOf(tags, picked.Get("tag")), Campaigns: optionsOf(campaigns, picked.Get("campaign"))}, err
}

func optionsOf(names []string, picked string) []option {
	if picked != "" && !slices.Contains(names, picked) {
		names = append(names, picked)
	}
	choices := make([]option, len(names))
	for i, name := range names {
		choices[i] = option{Value: name, Label: name}
	}
	return choices
}

// domainOptions lists the hosts on which the workspace can make links, its default first.
func (d *Dashboard) domainOptions(r *request) ([]option, error) {
	usual, err := d.Directory.For(r.actor.WorkspaceID, "")
	if err != nil {
		return nil, err
	}
	listed, err := d.Domains.List(r, r.actor)
	hosts := []string{usual.Host}
	for _, domain := range listed {
		if domain.Verified && domain.ID != usual.ID {
			hosts = append(hosts, domain.Host)
		}
	}
	return optionsOf(hosts, ""), err
}
