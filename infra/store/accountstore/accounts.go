package accountstore

import (
	"context"

	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/change"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/infra/store/db"
)

type userRow struct {
	ID        account.UserID
	Email     string
	Disabled  bool
	TimeZone  string
	CreatedAt db.Millis `gorm:"autoCreateTime:milli"`
}

func (userRow) TableName() string { return "users" }

type workspaceRow struct {
	ID        account.WorkspaceID
	Name      string
	Settings  team.Settings `gorm:"serializer:json"`
	CreatedAt db.Millis     `gorm:"autoCreateTime:milli"`
}

func (workspaceRow) TableName() string { return "workspaces" }

type memberRow struct {
	WorkspaceID account.WorkspaceID
	UserID      account.UserID
	Role        account.Role
	CreatedAt   db.Millis `gorm:"autoCreateTime:milli"`
}

func (memberRow) TableName() string { return "members" }

// Enrol implements account.Store.
func (s *Store) Enrol(ctx context.Context, email string, choice account.WorkspaceChoice, claim account.OperatorClaim) (actor account.Actor, err error) {
	err = s.Write(ctx, func(t *db.Tx) error {
		user, isNew, err := lockUser(t, email)
		if err != nil {
			return err
		}
		member, err := chooseWorkspace(t, user, choice)
		if err != nil {
			return err
		}
		if claim == account.Claim || claim == account.ClaimIfNew && isNew {
			if err := claimOperator(t, member, claim); err != nil {
				return err
			}
		}
		actor = account.Actor{UserID: user.ID, Email: email, WorkspaceID: member.WorkspaceID, Role: member.Role, TimeZone: user.TimeZone}
		actor.Operator, err = db.Exists(t.Table("instance").Where("operator_id = ?", user.ID))
		return err
	})
	return actor, err
}

// lockUser makes the account if it is missing. The lock keeps two first sign-ins from making two workspaces.
func lockUser(t *db.Tx, email string) (user userRow, isNew bool, err error) {
	created := t.Clauses(clause.OnConflict{DoNothing: true}).Create(&userRow{Email: email})
	if created.Error != nil {
		return user, false, created.Error
	}
	err = t.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Where("email = ?", email).Take(&user).Error
	if err == nil && user.Disabled {
		err = fault.New(fault.Forbidden, "the operator has disabled this account")
	}
	return user, created.RowsAffected > 0, err
}

// chooseWorkspace returns the user's oldest membership that fits the choice, in a new workspace if there is none.
func chooseWorkspace(t *db.Tx, user userRow, choice account.WorkspaceChoice) (member memberRow, err error) {
	memberships := t.Where("user_id = ?", user.ID)
	if choice == account.OwnedOrNew {
		memberships = memberships.Where("role = ?", account.Owner)
	}
	oldest := memberships.Order("created_at, workspace_id").Limit(1).Find(&member)
	if oldest.Error != nil || oldest.RowsAffected > 0 {
		return member, oldest.Error
	}
	if choice == account.Joined {
		return member, account.ErrNoWorkspace
	}
	return addWorkspace(t, user.ID, user.Email)
}

// addWorkspace makes a workspace, and returns the membership of its first owner.
func addWorkspace(t *db.Tx, owner account.UserID, name string) (memberRow, error) {
	workspace := workspaceRow{Name: name}
	if err := t.Create(&workspace).Error; err != nil {
		return memberRow{}, err
	}
	member := memberRow{WorkspaceID: workspace.ID, UserID: owner, Role: account.Owner}
	return member, t.Create(&member).Error
}

func claimOperator(t *db.Tx, member memberRow, claim account.OperatorClaim) error {
	claimed := t.Exec("UPDATE instance SET operator_id = ? WHERE operator_id IS NULL", member.UserID)
	if claimed.Error != nil {
		return claimed.Error
	}
	if claimed.RowsAffected == 0 {
		if claim == account.Claim {
			return fault.New(fault.Gone, "this server is already set up")
		}
		return nil
	}
	t.Announce(change.Access, "")
	t.Announce(change.Domains, "")
	if err := t.Exec("DELETE FROM tickets WHERE purpose = ?", account.SetUp).Error; err != nil {
		return err
	}
	return t.Exec("UPDATE domains SET workspace_id = ? WHERE id = ?", member.WorkspaceID, domains.BaseID).Error
}

// IsMember implements account.Store.
func (s *Store) IsMember(ctx context.Context, email string) (bool, error) {
	return db.Exists(s.Read(ctx).Table("users").Joins("JOIN members ON members.user_id = users.id").Where("email = ?", email))
}

// OldestOwnedWorkspace implements account.Store.
func (s *Store) OldestOwnedWorkspace(ctx context.Context, email string) (name string, err error) {
	err = s.Read(ctx).Raw(`
		SELECT w.name FROM users u JOIN members m ON m.user_id = u.id JOIN workspaces w ON w.id = m.workspace_id
		WHERE u.email = ? AND m.role = ? ORDER BY m.created_at, m.workspace_id LIMIT 1`, email, account.Owner).Scan(&name).Error
	return name, err
}

// Membership implements account.Store.
func (s *Store) Membership(ctx context.Context, user account.UserID, workspace account.WorkspaceID) (string, account.Role, error) {
	var row struct {
		Name string
		Role account.Role
	}
	err := db.Found(s.Read(ctx).Raw(`
		SELECT w.name, m.role FROM members m JOIN workspaces w ON w.id = m.workspace_id
		WHERE m.user_id = ? AND m.workspace_id = ?`, user, workspace).Scan(&row), "workspace")
	return row.Name, row.Role, err
}

// SetTimeZone implements account.Store.
func (s *Store) SetTimeZone(ctx context.Context, user account.UserID, zone string) error {
	return s.Write(ctx, func(t *db.Tx) error {
		t.Announce(change.Access, "")
		return t.Exec("UPDATE users SET time_zone = ? WHERE id = ?", zone, user).Error
	})
}

// HasOperator implements account.Store.
func (s *Store) HasOperator(ctx context.Context) (bool, error) {
	return db.Exists(s.Read(ctx).Table("instance").Where("operator_id IS NOT NULL"))
}
