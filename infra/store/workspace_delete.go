package store

import (
	"slices"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
)

// Delete does only what cannot wait, and leaves the rest to PurgeWorkspaces.
func (t teamTx) Delete() error {
	// A batch of visits is stored wholly before this, or finds the workspace deleted.
	if _, err := t.tx.advance("visits", 0); err != nil {
		return err
	}
	for _, topic := range []change.Topic{change.Keys, change.Access, change.Domains} {
		t.tx.announce(topic, "")
	}
	for _, table := range []string{"members", "domains"} {
		if err := t.tx.Exec("DELETE FROM "+table+" WHERE workspace_id = ?", t.workspace).Error; err != nil {
			return err
		}
	}
	return t.tx.Exec("UPDATE workspaces SET name = '', deleted = TRUE, purge_at = ? WHERE id = ?", nowMillis(), t.workspace).Error
}

// withoutDeletedWorkspaces drops the visits that outlasted their workspace in a journal.
// The caller holds the visits counter.
func (t *tx) withoutDeletedWorkspaces(records []visit.Record) ([]visit.Record, error) {
	visited := map[account.WorkspaceID]struct{}{}
	for i := range records {
		visited[records[i].WorkspaceID] = struct{}{}
	}
	var deleted []account.WorkspaceID
	err := t.Table("workspaces").Where("deleted").Where(t.store.dialect.in("id", numbersOf(visited))).Pluck("id", &deleted).Error
	if len(deleted) == 0 {
		return records, err
	}
	return slices.DeleteFunc(slices.Clone(records), func(r visit.Record) bool { return slices.Contains(deleted, r.WorkspaceID) }), err
}
