package store

import (
	"cmp"
	"encoding/json"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/webhook"
)

func (t linkTx) Insert(entries []*link.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	links := make([]*link.Link, len(entries))
	var fetches []*link.Link
	for i, entry := range entries {
		links[i] = &entry.Link
		if !entry.Imported {
			fetches = append(fetches, links[i])
		}
	}
	return inOrder(
		func() error {
			return t.attachEndpoints(links, func(i int) account.UserID { return entries[i].Creator.UserID })
		},
		func() error { return t.insertLinks(entries) },
		func() error { return t.insertKeys(entries) },
		func() error { return t.insertTags(links) },
		func() error { return t.insertCounts(links) },
		func() error { return t.insertImportBatch(entries) },
		func() error { return t.queueFetches(fetches) },
		func() error { return t.queueLinkEvents(webhook.LinkCreated, links) },
	)
}

func (t linkTx) insertLinks(entries []*link.Entry) error {
	specs := make([]string, len(entries))
	for i, entry := range entries {
		spec, err := json.Marshal(entry.Spec)
		if err != nil {
			return err
		}
		specs[i] = string(spec)
	}
	last, err := t.advance("links", len(entries))
	if err != nil {
		return err
	}
	*t.lastID = link.ID(last)
	return t.insert(into("links", len(entries)).
		number("id", func(i int) int64 { return int64(entries[i].ID) }).
		number("workspace_id", func(i int) int64 { return int64(entries[i].WorkspaceID) }).
		number("domain_id", func(i int) int64 { return int64(entries[i].DomainID) }).
		number("creator_id", func(i int) int64 { return int64(entries[i].Creator.UserID) }).
		number("endpoint_id", func(i int) int64 { return int64(entries[i].EndpointID) }).
		number("created_at", func(i int) int64 { return int64(millisOf(entries[i].CreatedAt)) }).
		number("updated_at", func(i int) int64 { return int64(millisOf(entries[i].UpdatedAt)) }).
		flag("archived", func(i int) bool { return entries[i].Archived }).
		text("key", func(i int) string { return entries[i].Key }).
		text("campaign", func(i int) string { return entries[i].UTM.Campaign }).
		text("password_hash", func(i int) string { return entries[i].PasswordHash }).
		bytes("request_hash", func(i int) []byte {
			if !entries[i].KnownByHash() {
				return nil
			}
			return entries[i].Hash[:]
		}).
		text("spec", func(i int) string { return specs[i] }))
}

func (t linkTx) insertCounts(links []*link.Link) error {
	links = slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return l.Clicks == 0 && l.ClicksSpent == 0 })
	return t.insert(into("link_counts", len(links)).
		number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		number("workspace_id", func(i int) int64 { return int64(links[i].WorkspaceID) }).
		number("spent", func(i int) int64 { return links[i].ClicksSpent }).
		number("repeats", func(i int) int64 { return max(links[i].Clicks-cmp.Or(links[i].ClicksSpent, links[i].Clicks), 0) }).
		number("clicks", func(i int) int64 { return links[i].Clicks }))
}

func (t linkTx) insertTags(links []*link.Link) error {
	var tagged []*link.Link
	var tags []string
	for _, l := range links {
		for _, tag := range l.Tags {
			tagged, tags = append(tagged, l), append(tags, tag)
		}
	}
	return t.insert(into("link_tags", len(tags)).
		number("workspace_id", func(i int) int64 { return int64(tagged[i].WorkspaceID) }).
		text("tag", func(i int) string { return tags[i] }).
		number("link_id", func(i int) int64 { return int64(tagged[i].ID) }))
}
