package accountstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/infra/store/db"
)

// AddAuditEntry implements account.AuditStore.
func (s *Store) AddAuditEntry(ctx context.Context, workspace account.WorkspaceID, e account.AuditEntry) error {
	return AddAuditEntry(s.Writer(ctx), workspace, e)
}

// AddAuditEntry is for an entry that belongs in another store's transaction.
func AddAuditEntry(q *gorm.DB, workspace account.WorkspaceID, e account.AuditEntry) error {
	return q.Exec(
		"INSERT INTO audit_log (workspace_id, at, actor, via, token, action, subject) VALUES (?, ?, ?, ?, ?, ?, ?)",
		workspace, db.MillisOf(e.At), e.Actor, e.Via, e.Token, e.Action, e.Subject).Error
}

// AuditEntries implements account.AuditStore.
func (s *Store) AuditEntries(
	ctx context.Context, workspace account.WorkspaceID, before account.AuditEntryID, limit int,
) (entries []account.AuditEntry, err error) {
	query := s.Read(ctx).Table("audit_log").Select("id, at, actor, via, token, action, subject").Where("workspace_id = ?", workspace)
	var e account.AuditEntry
	var at db.Millis
	err = s.ScanEach(db.NewestFirst(query, "id", before, limit), func() {
		e.At = at.Time()
		entries = append(entries, e)
	}, &e.ID, &at, &e.Actor, &e.Via, &e.Token, &e.Action, &e.Subject)
	return entries, err
}
