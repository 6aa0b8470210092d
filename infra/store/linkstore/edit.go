package linkstore

import (
	"encoding/json"
	"maps"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
	"signpost/infra/store/webhookstore"
)

func (t linkTx) Update(revisions []*link.Revision) error {
	if len(revisions) == 0 {
		return nil
	}
	var links, retagged, redirected, reworded, unchecked []*link.Link
	for _, revision := range revisions {
		before, after := &revision.Before, &revision.After
		links = append(links, after)
		if !slices.Equal(before.Tags, after.Tags) {
			retagged = append(retagged, after)
		}
		if before.SearchText() != after.SearchText() {
			reworded = append(reworded, after)
		}
		if revision.OutdatesHealth() {
			unchecked = append(unchecked, after)
		}
		if revision.OutdatesPreview() {
			redirected = append(redirected, after)
		}
	}
	return db.InOrder(
		func() error {
			return webhookstore.AttachEndpoints(t.Tx, links, func(i int) *account.Actor { return &revisions[i].Editor })
		},
		func() error { return t.updateLinks(revisions) },
		func() error { return AnnounceLinks(t.Tx, links...) },
		func() error { return t.deleteRowsOf(retagged, "link_tags") },
		func() error { return t.insertTags(retagged) },
		func() error { return t.deleteRowsOf(redirected, "preview_fetches") },
		func() error { return t.queueFetches(redirected) },
		func() error { return t.resetHealth(unchecked) },
		func() error { return t.insertRevisions(revisions) },
		func() error { return t.reindex(reworded) },
		func() error { return webhookstore.QueueLinkEvents(t.Tx, webhook.LinkUpdated, links) },
		func() error { return t.outdateTagReports(retagged) },
	)
}

// outdateTagReports takes links of any workspaces, since upserts that arrive together share a transaction.
func (t linkTx) outdateTagReports(retagged []*link.Link) error {
	workspaces := map[account.WorkspaceID]bool{}
	for _, l := range retagged {
		workspaces[l.WorkspaceID] = true
	}
	for _, workspace := range slices.Sorted(maps.Keys(workspaces)) {
		// After the webhook queue, which is the order in which storing visits takes the two locks.
		t.BeforeCommit(func() error { return visitstore.Retagged(t.Tx, workspace) })
	}
	return nil
}

func (t linkTx) updateLinks(revisions []*link.Revision) error {
	for _, revision := range revisions {
		after := &revision.After
		spec, err := json.Marshal(after.Spec)
		if err != nil {
			return err
		}
		history := ""
		if len(after.SplitHistory) > 0 {
			history = db.JSONList(after.SplitHistory)
		}
		err = t.Exec(`
			UPDATE links SET split_history = ?, endpoint_id = ?, updated_at = ?, archived = ?, key = ?, campaign = ?, external_id = ?,
				password_hash = ?, request_hash = CASE WHEN ? THEN request_hash END, spec = ?, fetched_head = ?
			WHERE id = ?`,
			history, after.EndpointID, db.MillisOf(after.UpdatedAt), after.Archived, after.Key, after.Campaign(), after.ExternalID,
			after.PasswordHash, revision.OnlyRelabels(), string(spec), after.FetchedHead, after.ID).Error
		if err == nil && after.Key != revision.Before.Key {
			err = renameKey(t.Tx, revision)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Delete first moves live links to the trash, which queues their webhook events and invalidates caches.
func (t linkTx) Delete(links []*link.Link) error {
	if err := t.Trash(slices.DeleteFunc(slices.Clone(links), (*link.Link).InTrash)); err != nil {
		return err
	}
	return t.erase(links)
}

// erase empties links that are in the trash. Their rows stay, so that their visits still have a key.
func (t linkTx) erase(links []*link.Link) error {
	if len(links) == 0 {
		return nil
	}
	return db.InOrder(
		func() error {
			// Its tags stay, so that its clicks stay in their reports. Its keys and patterns stay, since they may be in
			// print.
			return t.deleteRowsOf(links, "link_texts", "preview_fetches", "link_stars", "link_revisions", "link_health", "admissions")
		},
		func() error {
			return t.Exec(`
				UPDATE links SET trashed_at = 0, external_id = '', updated_at = ?, password_hash = '', request_hash = NULL, spec = '{}',
					fetched_head = '', split_history = ''
				WHERE ?`, db.NowMillis(), db.Among(t.Conn, "id", idsOfLinks(links))).Error
		},
	)
}

func (t linkTx) deleteRowsOf(links []*link.Link, tables ...string) error {
	if len(links) == 0 {
		return nil
	}
	for _, table := range tables {
		if err := t.Exec("DELETE FROM "+table+" WHERE ?", db.Among(t.Conn, "link_id", idsOfLinks(links))).Error; err != nil {
			return err
		}
	}
	return nil
}
