package accountstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/plaintext"
	"signpost/infra/store/db"
)

type invitationRow struct {
	ID            string
	WorkspaceID   account.WorkspaceID
	InviterID     account.UserID
	Email         string
	Role          account.Role
	CreatedAt     db.Millis `gorm:"autoCreateTime:false"`
	ExpiresAt     db.Millis
	InvitedBy     string `gorm:"->"`
	WorkspaceName string `gorm:"->"`
}

func (invitationRow) TableName() string { return "invitations" }

func (r *invitationRow) invitation() team.Invitation {
	return team.Invitation{
		ID: r.ID, Email: r.Email, Role: r.Role, CreatedAt: r.CreatedAt.Time(), ExpiresAt: r.ExpiresAt.Time(),
		InviterID: r.InviterID, InvitedBy: r.InvitedBy, WorkspaceID: r.WorkspaceID, WorkspaceName: r.WorkspaceName,
	}
}

func openInvitations(q *gorm.DB) *gorm.DB {
	return q.Table("invitations i").Select("i.*, u.email AS invited_by, w.name AS workspace_name").
		Joins("JOIN users u ON u.id = i.inviter_id JOIN workspaces w ON w.id = i.workspace_id").
		Where("i.expires_at > ?", db.NowMillis())
}

// Invitations implements team.Store.
func (s *Store) Invitations(ctx context.Context, workspace account.WorkspaceID) ([]team.Invitation, error) {
	return findInvitations(openInvitations(s.Read(ctx)).Where("i.workspace_id = ?", workspace))
}

// InvitationsTo implements sso.Store.
func (s *Store) InvitationsTo(ctx context.Context, email string) ([]team.Invitation, error) {
	return findInvitations(openInvitations(s.Read(ctx)).Where("i.email = ?", email))
}

func findInvitations(query *gorm.DB) ([]team.Invitation, error) {
	var rows []invitationRow
	err := query.Order("i.created_at DESC, i.id").Scan(&rows).Error
	invitations := make([]team.Invitation, len(rows))
	for i := range rows {
		invitations[i] = rows[i].invitation()
	}
	return invitations, err
}

// Invitation implements team.Store.
func (s *Store) Invitation(ctx context.Context, id string) (team.Invitation, error) {
	var row invitationRow
	err := db.Found(openInvitations(s.Read(ctx)).Where("i.id = ?", id).Scan(&row), "invitation")
	return row.invitation(), err
}

// SweepInvitations deletes those that have expired, which hold the address of someone who never joined.
func (s *Store) SweepInvitations(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "invitations", "id", gorm.Expr("expires_at < ?", db.NowMillis()))
}

func (t teamTx) Invite(i team.Invitation) error {
	if err := t.tx.Exec("DELETE FROM invitations WHERE workspace_id = ? AND email = ?", t.workspace, i.Email).Error; err != nil {
		return err
	}
	return t.tx.Create(&invitationRow{
		ID: i.ID, WorkspaceID: t.workspace, InviterID: i.InviterID, Email: i.Email, Role: i.Role,
		CreatedAt: db.MillisOf(i.CreatedAt), ExpiresAt: db.MillisOf(i.ExpiresAt),
	}).Error
}

func (t teamTx) RevokeInvitation(id string) error {
	return db.Found(t.tx.Exec("DELETE FROM invitations WHERE workspace_id = ? AND id = ?", t.workspace, plaintext.Storable(id)), "invitation")
}
