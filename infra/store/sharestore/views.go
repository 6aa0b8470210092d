package sharestore

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/view"
	"signpost/domain/base/fault"
	"signpost/infra/store/db"
)

type viewRow struct {
	ID          view.ID
	Spec        view.Spec `gorm:"serializer:json"`
	Mailed      bool
	WorkspaceID account.WorkspaceID
	UserID      account.UserID
	Email       string
	DueAt       db.Millis
}

// SaveView implements view.Store.
func (s *Store) SaveView(ctx context.Context, workspace account.WorkspaceID, spec view.Spec, limit int) (id view.ID, err error) {
	stored, err := json.Marshal(spec)
	if err != nil {
		return 0, err
	}
	err = s.Write(ctx, func(t *db.Tx) error {
		var others int64
		if err := t.LockWorkspace(workspace); err != nil {
			return err
		}
		if err := t.Table("views").Where("workspace_id = ? AND name <> ?", workspace, spec.Name).Count(&others).Error; err != nil {
			return err
		}
		if others >= int64(limit) {
			return fault.New(fault.Conflict, "a workspace may have %d saved views; delete one first", limit)
		}
		return t.Raw(`
			INSERT INTO views (workspace_id, name, spec) VALUES (?, ?, ?)
			ON CONFLICT (workspace_id, name) DO UPDATE SET spec = excluded.spec RETURNING id`, workspace, spec.Name, string(stored)).Scan(&id).Error
	})
	return id, err
}

// Views implements view.Store.
func (s *Store) Views(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]view.View, error) {
	var rows []viewRow
	err := s.Read(ctx).Raw(`
		SELECT id, spec, EXISTS (SELECT 1 FROM view_mails WHERE view_id = views.id AND user_id = ?) AS mailed
		FROM views WHERE workspace_id = ? ORDER BY LOWER(name), id`, user, workspace).Scan(&rows).Error
	views := make([]view.View, len(rows))
	for i, row := range rows {
		views[i] = view.View{ID: row.ID, Spec: row.Spec, Mailed: row.Mailed}
	}
	return views, err
}

// DeleteView implements view.Store.
func (s *Store) DeleteView(ctx context.Context, workspace account.WorkspaceID, id view.ID) error {
	return db.Found(s.Writer(ctx).Exec("DELETE FROM views WHERE workspace_id = ? AND id = ?", workspace, id), "view")
}

// Subscribe implements view.Store.
func (s *Store) Subscribe(ctx context.Context, workspace account.WorkspaceID, id view.ID, user account.UserID) error {
	return s.Writer(ctx).Exec("INSERT INTO view_mails (view_id, user_id, workspace_id, due_at) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING",
		id, user, workspace).Error
}

// Unsubscribe implements view.Store.
func (s *Store) Unsubscribe(ctx context.Context, id view.ID, user account.UserID) error {
	return s.Writer(ctx).Exec("DELETE FROM view_mails WHERE view_id = ? AND user_id = ?", id, user).Error
}

// ClaimMail implements view.Store. Where another replica claims the same mail first, this one finds none.
func (s *Store) ClaimMail(ctx context.Context, retryAt time.Time) (view.Mail, error) {
	var row viewRow
	err := db.Found(s.Read(ctx).Raw(`
		SELECT v.id, v.spec, m.workspace_id, m.user_id, m.due_at, u.email
		FROM view_mails m JOIN views v ON v.id = m.view_id JOIN users u ON u.id = m.user_id
		WHERE m.due_at <= ? AND NOT u.disabled ORDER BY m.due_at LIMIT 1`, db.NowMillis()).Scan(&row), "mail")
	if err == nil {
		err = db.Found(s.Writer(ctx).Exec("UPDATE view_mails SET due_at = ? WHERE view_id = ? AND user_id = ? AND due_at = ?",
			db.MillisOf(retryAt), row.ID, row.UserID, row.DueAt), "mail")
	}
	if err != nil {
		return view.Mail{}, fmt.Errorf("claiming a weekly mail: %w", err)
	}
	return view.Mail{View: view.View{ID: row.ID, Spec: row.Spec}, WorkspaceID: row.WorkspaceID, UserID: row.UserID, Email: row.Email}, nil
}

// SetMailDue implements view.Store.
func (s *Store) SetMailDue(ctx context.Context, mail view.Mail, at time.Time) error {
	return s.Writer(ctx).Exec("UPDATE view_mails SET due_at = ? WHERE view_id = ? AND user_id = ?", db.MillisOf(at), mail.ID, mail.UserID).Error
}
