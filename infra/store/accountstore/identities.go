package accountstore

import (
	"context"

	"signpost/domain/account"
	"signpost/domain/account/sso"
	"signpost/domain/domains"
	"signpost/infra/store/db"
)

// IdentityEmail implements sso.Store.
func (s *Store) IdentityEmail(ctx context.Context, id sso.Identity) (email string, err error) {
	err = s.Read(ctx).Raw("SELECT u.email FROM identities i JOIN users u ON u.id = i.user_id WHERE i.issuer = ? AND i.subject = ?",
		id.Issuer, id.Subject).Scan(&email).Error
	return email, err
}

// LinkIdentity implements sso.Store.
func (s *Store) LinkIdentity(ctx context.Context, id sso.Identity, email string) (linked bool, err error) {
	err = s.Write(ctx, func(t *db.Tx) error {
		user, _, err := lockUser(t, email)
		if err != nil {
			return err
		}
		err = t.Exec("INSERT INTO identities (issuer, subject, user_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
			id.Issuer, id.Subject, user.ID).Error
		if err != nil {
			return err
		}
		linked, err = db.Exists(t.Table("identities").Where("issuer = ? AND subject = ? AND user_id = ?", id.Issuer, id.Subject, user.ID))
		return err
	})
	return linked, err
}

// UnlinkIdentities implements account.Store.
func (s *Store) UnlinkIdentities(ctx context.Context, user account.UserID) error {
	return s.Writer(ctx).Exec("DELETE FROM identities WHERE user_id = ?", user).Error
}

// JoinableWorkspace implements sso.Store.
func (s *Store) JoinableWorkspace(ctx context.Context, id account.WorkspaceID) (found account.WorkspaceID, err error) {
	query := s.Read(ctx).Table("workspaces").Select("id").Where("NOT deleted")
	if id == sso.OperatorsWorkspace {
		query = query.Where("id = (SELECT workspace_id FROM domains WHERE id = ?)", domains.BaseID)
	} else {
		query = query.Where("id = ?", id)
	}
	err = query.Scan(&found).Error
	return found, err
}
