package linkstore

import (
	"cmp"
	"encoding/json"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
	"signpost/infra/store/webhookstore"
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
	return db.InOrder(
		func() error {
			return webhookstore.AttachEndpoints(t.Tx, links, func(i int) *account.Actor { return entries[i].Creator })
		},
		func() error { return t.insertLinks(entries) },
		func() error { return insertKeys(t.Tx, entries) },
		func() error { return t.insertTags(links) },
		func() error { return t.insertCounts(links) },
		func() error { return t.insertImportBatch(entries) },
		func() error { return t.queueFetches(fetches) },
		func() error { return webhookstore.QueueLinkEvents(t.Tx, webhook.LinkCreated, links) },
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
	last, err := t.Advance("links", len(entries))
	if err != nil {
		return err
	}
	*t.lastID = link.ID(last)
	return t.InsertRows(db.Into("links", len(entries)).
		Number("id", func(i int) int64 { return int64(entries[i].ID) }).
		Number("workspace_id", func(i int) int64 { return int64(entries[i].WorkspaceID) }).
		Number("domain_id", func(i int) int64 { return int64(entries[i].DomainID) }).
		Number("creator_id", func(i int) int64 { return int64(entries[i].Creator.UserID) }).
		Number("endpoint_id", func(i int) int64 { return int64(entries[i].EndpointID) }).
		Number("created_at", func(i int) int64 { return int64(db.MillisOf(entries[i].CreatedAt)) }).
		Number("updated_at", func(i int) int64 { return int64(db.MillisOf(entries[i].UpdatedAt)) }).
		Flag("archived", func(i int) bool { return entries[i].Archived }).
		Flag("sole_key", func(i int) bool { return entries[i].Scheme == key.SchemeSequence && !entries[i].SharesSlot }).
		Text("key", func(i int) string { return entries[i].Key }).
		Text("campaign", func(i int) string { return entries[i].Campaign() }).
		OptionalText("external_id", func(i int) string { return entries[i].ExternalID }).
		Text("password_hash", func(i int) string { return entries[i].PasswordHash }).
		Bytes("request_hash", func(i int) []byte {
			if !entries[i].KnownByHash() {
				return nil
			}
			return entries[i].Hash[:]
		}).
		Text("spec", func(i int) string { return specs[i] }))
}

func (t linkTx) insertCounts(links []*link.Link) error {
	links = slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return l.Clicks == 0 && l.ClicksSpent == 0 })
	return t.InsertRows(db.Into("link_counts", len(links)).
		Number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		Number("workspace_id", func(i int) int64 { return int64(links[i].WorkspaceID) }).
		Number("spent", func(i int) int64 { return links[i].ClicksSpent }).
		Number("repeats", func(i int) int64 { return max(links[i].Clicks-cmp.Or(links[i].ClicksSpent, links[i].Clicks), 0) }).
		Number("clicks", func(i int) int64 { return links[i].Clicks }))
}

func (t linkTx) insertTags(links []*link.Link) error {
	var tagged []*link.Link
	var tags []string
	for _, l := range links {
		for _, tag := range l.Tags {
			tagged, tags = append(tagged, l), append(tags, tag)
		}
	}
	return t.InsertRows(db.Into("link_tags", len(tags)).
		Number("workspace_id", func(i int) int64 { return int64(tagged[i].WorkspaceID) }).
		Text("tag", func(i int) string { return tags[i] }).
		Number("link_id", func(i int) int64 { return int64(tagged[i].ID) }))
}
