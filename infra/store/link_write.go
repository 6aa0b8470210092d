package store

import (
	"encoding/json"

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
		func() error { return t.attachEndpoints(links) },
		func() error { return t.insertLinks(entries) },
		func() error { return t.insertKeys(entries) },
		func() error { return t.insertTags(links) },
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
	if _, err := t.advance("links", len(entries)); err != nil {
		return err
	}
	return t.insert(into("links", len(entries)).
		number("id", func(i int) int64 { return int64(entries[i].ID) }).
		number("workspace_id", func(i int) int64 { return int64(entries[i].WorkspaceID) }).
		number("domain_id", func(i int) int64 { return int64(entries[i].DomainID) }).
		number("endpoint_id", func(i int) int64 { return int64(entries[i].EndpointID) }).
		number("created_at", func(i int) int64 { return int64(millisOf(entries[i].CreatedAt)) }).
		number("updated_at", func(i int) int64 { return int64(millisOf(entries[i].UpdatedAt)) }).
		flag("deleted", func(int) bool { return false }).
		flag("disabled", func(i int) bool { return entries[i].Disabled }).
		flag("archived", func(i int) bool { return entries[i].Archived }).
		text("key", func(i int) string { return entries[i].Key }).
		text("campaign", func(i int) string { return entries[i].UTM.Campaign }).
		text("password_hash", func(i int) string { return entries[i].PasswordHash }).
		bytes("request_hash", func(i int) []byte {
			if entries[i].Hash == (link.RequestHash{}) {
				return nil
			}
			return entries[i].Hash[:]
		}).
		text("spec", func(i int) string { return specs[i] }).
		text("fetched_head", func(int) string { return "" }))
}

func (t linkTx) Update(revision *link.Revision) error {
	before, after := &revision.Before, &revision.After
	links := []*link.Link{after}
	if after.URL != before.URL {
		after.FetchedHead = ""
	}
	spec, err := json.Marshal(after.Spec)
	if err != nil {
		return err
	}
	return inOrder(
		func() error { return t.attachEndpoints(links) },
		func() error {
			return t.Exec(`
				UPDATE links SET endpoint_id = ?, updated_at = ?, archived = ?, key = ?, campaign = ?,
					password_hash = ?, request_hash = NULL, spec = ?, fetched_head = ?
				WHERE id = ?`,
				after.EndpointID, millisOf(after.UpdatedAt), after.Archived, after.Key, after.UTM.Campaign,
				after.PasswordHash, string(spec), after.FetchedHead, after.ID).Error
		},
		func() error {
			if after.Key == before.Key {
				return nil
			}
			return t.renameKey(revision)
		},
		func() error { return t.detach(after) },
		func() error { return t.insertTags(links) },
		func() error { return t.queueFetches(links) },
		func() error { return t.queueLinkEvents(webhook.LinkUpdated, links) },
	)
}

func (t linkTx) Delete(doomed link.Link) error {
	return inOrder(
		func() error { return t.queueLinkEvents(webhook.LinkDeleted, []*link.Link{&doomed}) },
		func() error { return t.detach(&doomed) },
		func() error {
			return t.Exec(`
				UPDATE links SET deleted = TRUE, updated_at = ?, password_hash = '', request_hash = NULL, spec = '{}', fetched_head = ''
				WHERE id = ?`, nowMillis(), doomed.ID).Error
		},
	)
}

// detach takes a link out of the caches, and out of the tables that follow from its spec.
func (t linkTx) detach(l *link.Link) error {
	return inOrder(
		func() error { return t.announceLink(l.ID, l.DomainID, l.Key) },
		func() error { return t.Exec("DELETE FROM link_tags WHERE link_id = ?", l.ID).Error },
		func() error { return t.Exec("DELETE FROM preview_fetches WHERE link_id = ?", l.ID).Error },
	)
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
