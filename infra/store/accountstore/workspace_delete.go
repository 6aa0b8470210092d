package accountstore

import (
	"signpost/domain/base/change"
	"signpost/infra/store/db"
)

// Delete does only what cannot wait, and leaves the rest to PurgeWorkspaces.
func (t teamTx) Delete() error {
	// A batch of visits is stored wholly before this, or finds the workspace deleted.
	if _, err := t.tx.Advance("visits", 0); err != nil {
		return err
	}
	for _, topic := range []change.Topic{change.Keys, change.Access, change.Domains} {
		t.tx.Announce(topic, "")
	}
	for _, table := range []string{"members", "domains"} {
		if err := t.tx.Exec("DELETE FROM "+table+" WHERE workspace_id = ?", t.workspace).Error; err != nil {
			return err
		}
	}
	return t.tx.Exec("UPDATE workspaces SET name = '', deleted = TRUE, purge_at = ? WHERE id = ?", db.NowMillis(), t.workspace).Error
}
