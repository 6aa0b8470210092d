package store

import (
	"encoding/json"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/webhook"
)

func (t linkTx) Update(revisions []*link.Revision) error {
	if len(revisions) == 0 {
		return nil
	}
	var links, retagged, redirected []*link.Link
	for _, revision := range revisions {
		before, after := &revision.Before, &revision.After
		links = append(links, after)
		if !slices.Equal(before.Tags, after.Tags) {
			retagged = append(retagged, after)
		}
		if before.URL != after.URL {
			after.FetchedHead = ""
		}
		// Any other edit leaves the queue alone, so that tagging imported links starts no flood of fetches.
		if before.URL != after.URL || before.WantsFetch() != after.WantsFetch() {
			redirected = append(redirected, after)
		}
	}
	return inOrder(
		func() error {
			return t.attachEndpoints(links, func(i int) account.UserID { return revisions[i].Editor.UserID })
		},
		func() error { return t.updateLinks(revisions) },
		func() error { return t.announceLinks(links...) },
		func() error { return t.deleteRowsOf(retagged, "link_tags") },
		func() error { return t.insertTags(retagged) },
		func() error { return t.deleteRowsOf(redirected, "preview_fetches") },
		func() error { return t.queueFetches(redirected) },
		func() error { return t.insertRevisions(revisions) },
		func() error { return t.queueForSearch(links) },
		func() error { return t.queueLinkEvents(webhook.LinkUpdated, links) },
	)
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
			history = jsonList(after.SplitHistory)
		}
		err = t.Exec(`
			UPDATE links SET split_history = ?, endpoint_id = ?, updated_at = ?, archived = ?, key = ?, campaign = ?,
				password_hash = ?, request_hash = CASE WHEN ? THEN request_hash END, spec = ?, fetched_head = ?
			WHERE id = ?`,
			history, after.EndpointID, millisOf(after.UpdatedAt), after.Archived, after.Key, after.UTM.Campaign,
			after.PasswordHash, revision.OnlyRelabels(), string(spec), after.FetchedHead, after.ID).Error
		if err == nil && after.Key != revision.Before.Key {
			err = t.renameKey(revision)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t linkTx) Delete(doomed []*link.Link) error {
	if len(doomed) == 0 {
		return nil
	}
	return inOrder(
		func() error { return t.queueLinkEvents(webhook.LinkDeleted, doomed) },
		func() error { return t.announceLinks(doomed...) },
		func() error {
			return t.deleteRowsOf(doomed, "link_tags", "preview_fetches", "link_stars", "link_revisions", "admissions")
		},
		func() error {
			return t.Exec(`
				UPDATE links SET deleted = TRUE, updated_at = ?, password_hash = '', request_hash = NULL, spec = '{}',
					fetched_head = '', split_history = ''
				WHERE ?`, nowMillis(), among(t.store, "id", idsOfLinks(doomed))).Error
		},
	)
}

func (t linkTx) deleteRowsOf(links []*link.Link, tables ...string) error {
	if len(links) == 0 {
		return nil
	}
	for _, table := range tables {
		if err := t.Exec("DELETE FROM "+table+" WHERE ?", among(t.store, "link_id", idsOfLinks(links))).Error; err != nil {
			return err
		}
	}
	return nil
}
