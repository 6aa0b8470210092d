package accountstore

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/base/change"
	"signpost/infra/store/db"
)

// lastUsePrecision keeps a busy token from costing a write for every call.
const lastUsePrecision = time.Minute

type credentialRow struct {
	ID          string
	Purpose     account.Purpose
	WorkspaceID account.WorkspaceID
	UserID      account.UserID
	ParentID    string
	Name        string
	Scopes      []account.Scope `gorm:"serializer:json"`
	// AllowedHosts has spaces between the hosts.
	AllowedHosts string
	CreatedAt    db.Millis `gorm:"autoCreateTime:false"`
	ExpiresAt    db.Millis
	LastUsedAt   db.Millis
}

func (credentialRow) TableName() string { return "credentials" }

func (r *credentialRow) credential() account.Credential {
	return account.Credential{
		ID: r.ID, Purpose: r.Purpose, WorkspaceID: r.WorkspaceID, UserID: r.UserID, Name: r.Name, Scopes: r.Scopes,
		ParentID: r.ParentID, CreatedAt: r.CreatedAt.Time(), ExpiresAt: r.ExpiresAt.Time(), LastUsedAt: r.LastUsedAt.Time(),
		AllowedHosts: strings.Fields(r.AllowedHosts),
	}
}

// AddCredential implements account.Store.
func (s *Store) AddCredential(ctx context.Context, c account.Credential) error {
	return s.Write(ctx, func(t *db.Tx) error {
		// The lock makes a removal at the same moment come wholly before or after.
		member := t.Clauses(clause.Locking{Strength: clause.LockingStrengthShare}).
			Where("workspace_id = ? AND user_id = ?", c.WorkspaceID, c.UserID)
		if err := db.Found(member.Take(&memberRow{}), "workspace"); err != nil {
			return err
		}
		return t.Create(&credentialRow{
			ID: c.ID, Purpose: c.Purpose, WorkspaceID: c.WorkspaceID, UserID: c.UserID, Name: c.Name, Scopes: c.Scopes,
			ParentID: c.ParentID, CreatedAt: db.MillisOf(c.CreatedAt), ExpiresAt: db.MillisOf(c.ExpiresAt),
			AllowedHosts: strings.Join(c.AllowedHosts, " "),
		}).Error
	})
}

// Tokens implements account.Store.
func (s *Store) Tokens(ctx context.Context, workspace account.WorkspaceID, user account.UserID) ([]account.Token, error) {
	var rows []struct {
		Credential credentialRow `gorm:"embedded"`
		Email      string
	}
	query := s.Read(ctx).Table("credentials c").Select("c.*, u.email").Joins("JOIN users u ON u.id = c.user_id").
		Where("c.workspace_id = ? AND c.purpose = ?", workspace, account.APIToken)
	if user != 0 {
		query = query.Where("c.user_id = ?", user)
	}
	err := query.Order("c.created_at DESC, c.id").Scan(&rows).Error
	tokens := make([]account.Token, len(rows))
	for i, row := range rows {
		tokens[i] = account.TokenOf(row.Credential.credential(), row.Email)
	}
	return tokens, err
}

// DeleteCredential implements account.Store.
func (s *Store) DeleteCredential(ctx context.Context, workspace account.WorkspaceID, id string) error {
	return s.Write(ctx, func(t *db.Tx) error {
		t.Announce(change.Access, id)
		return db.Found(t.Where("workspace_id = ? AND id = ?", workspace, id).Delete(&credentialRow{}), "token")
	})
}

// RevokeTokens implements account.Store.
func (s *Store) RevokeTokens(ctx context.Context, workspace account.WorkspaceID, ids []string, newParent string) error {
	return s.Write(ctx, func(t *db.Tx) error {
		for _, id := range ids {
			t.Announce(change.Access, id)
		}
		deleted := t.Exec("DELETE FROM credentials WHERE workspace_id = ? AND ?", workspace, s.InTexts("id", ids))
		if err := db.Found(deleted, "token"); err != nil {
			return err
		}
		return t.Exec("UPDATE credentials SET parent_id = ? WHERE workspace_id = ? AND ?",
			newParent, workspace, s.InTexts("parent_id", ids)).Error
	})
}

// Actor implements account.Actors, and notes that the credential was used.
func (s *Store) Actor(ctx context.Context, credentialID string) (account.Actor, error) {
	var row struct {
		Credential    credentialRow `gorm:"embedded"`
		Email         string
		TimeZone      string
		WorkspaceName string
		Role          account.Role
		Operator      bool
	}
	err := db.Found(s.Read(ctx).Raw(`
		SELECT c.*, u.email, u.time_zone, w.name AS workspace_name, m.role,
			EXISTS (SELECT 1 FROM instance WHERE operator_id = u.id) AS operator
		FROM credentials c
		JOIN members m ON m.workspace_id = c.workspace_id AND m.user_id = c.user_id
		JOIN users u ON u.id = c.user_id
		JOIN workspaces w ON w.id = c.workspace_id
		WHERE c.id = ? AND NOT u.disabled`, credentialID).Scan(&row), "token")
	if err != nil {
		return account.Actor{}, err
	}
	credential := row.Credential.credential()
	if time.Since(credential.LastUsedAt) > lastUsePrecision {
		// A full disk must not lock everyone out, so a failure here is let go.
		s.Writer(ctx).Exec("UPDATE credentials SET last_used_at = ? WHERE id = ?", db.NowMillis(), credentialID)
	}
	return account.Actor{
		UserID: credential.UserID, Email: row.Email, WorkspaceID: credential.WorkspaceID, WorkspaceName: row.WorkspaceName,
		Role: row.Role, Operator: row.Operator, TimeZone: row.TimeZone, Credential: credential,
	}, nil
}
