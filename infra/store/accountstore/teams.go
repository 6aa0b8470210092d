package accountstore

import (
	"cmp"
	"context"
	"encoding/json"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/change"
	"signpost/domain/domains"
	"signpost/infra/store/db"
)

// Workspaces implements team.Store.
func (s *Store) Workspaces(ctx context.Context, user account.UserID) (joined []team.Workspace, err error) {
	var next team.Workspace
	var settings string
	var damage error
	query := s.Read(ctx).Raw(`
		SELECT w.id, w.name, w.settings, m.role, EXISTS (SELECT 1 FROM domains d WHERE d.id = ? AND d.workspace_id = w.id) AS permanent
		FROM members m JOIN workspaces w ON w.id = m.workspace_id
		WHERE m.user_id = ? ORDER BY m.created_at, w.id`, domains.BaseID, user)
	err = s.ScanEach(query, func() {
		workspace := next
		damage = cmp.Or(damage, json.Unmarshal([]byte(settings), &workspace.Settings))
		joined = append(joined, workspace)
	}, &next.ID, &next.Name, &settings, &next.Role, &next.Permanent)
	return joined, cmp.Or(err, damage)
}

// ChangedSettings implements team.SettingsStore.
func (s *Store) ChangedSettings(ctx context.Context) (map[account.WorkspaceID]team.Settings, error) {
	var rows []workspaceRow
	err := s.Read(ctx).Where("settings <> '{}' AND NOT deleted").Find(&rows).Error
	settings := map[account.WorkspaceID]team.Settings{}
	for _, row := range rows {
		settings[row.ID] = row.Settings
	}
	return settings, err
}

// AddWorkspace implements team.Store.
func (s *Store) AddWorkspace(ctx context.Context, owner account.UserID, name string) (account.WorkspaceID, error) {
	var member memberRow
	err := s.Write(ctx, func(t *db.Tx) (err error) {
		member, err = addWorkspace(t, owner, name)
		return err
	})
	return member.WorkspaceID, err
}

// Members implements team.Store.
func (s *Store) Members(ctx context.Context, workspace account.WorkspaceID) ([]team.Member, error) {
	return membersOf(s.Read(ctx), workspace)
}

func membersOf(q *gorm.DB, workspace account.WorkspaceID) ([]team.Member, error) {
	var rows []struct {
		team.Member
		CreatedAt db.Millis
	}
	err := q.Raw(`
		SELECT u.id, u.email, m.role, m.follows_groups, m.created_at, EXISTS (
			SELECT 1 FROM instance i, domains d WHERE i.operator_id = u.id AND d.id = ? AND d.workspace_id = m.workspace_id
		) AS operator
		FROM members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace_id = ? ORDER BY m.created_at, u.id`, domains.BaseID, workspace).Scan(&rows).Error
	members := make([]team.Member, len(rows))
	for i, row := range rows {
		members[i] = row.Member
		members[i].JoinedAt = row.CreatedAt.Time()
	}
	return members, err
}

// teamTx implements team.Tx.
type teamTx struct {
	tx        *db.Tx
	workspace account.WorkspaceID
}

// ChangeTeam implements team.Store.
func (s *Store) ChangeTeam(ctx context.Context, workspace account.WorkspaceID, change func(team.Tx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.LockWorkspace(workspace); err != nil {
			return err
		}
		return change(teamTx{tx: t, workspace: workspace})
	})
}

func (t teamTx) Members() ([]team.Member, error) {
	return membersOf(t.tx.DB, t.workspace)
}

func (t teamTx) Editable() (team.Editable, error) {
	var row workspaceRow
	err := t.tx.Where("id = ?", t.workspace).Take(&row).Error
	return team.Editable{Name: row.Name, Settings: row.Settings}, err
}

func (t teamTx) Save(edited team.Editable) error {
	t.tx.Announce(change.Access, "")
	t.tx.Announce(change.Settings, "")
	return t.tx.Select("name", "settings").Updates(&workspaceRow{ID: t.workspace, Name: edited.Name, Settings: edited.Settings}).Error
}

// SetRole also withdraws the member's invitations, since only an owner's are valid.
func (t teamTx) SetRole(user account.UserID, role account.Role) error {
	t.tx.Announce(change.Access, "")
	if err := t.tx.Exec("UPDATE members SET role = ? WHERE workspace_id = ? AND user_id = ?", role, t.workspace, user).Error; err != nil {
		return err
	}
	return t.tx.Exec("DELETE FROM invitations WHERE workspace_id = ? AND inviter_id = ?", t.workspace, user).Error
}

func (t teamTx) SetFollowsGroups(user account.UserID, follows bool) error {
	return t.tx.Exec("UPDATE members SET follows_groups = ? WHERE workspace_id = ? AND user_id = ?", follows, t.workspace, user).Error
}

func (t teamTx) EndShares(user account.UserID) error {
	return t.tx.Exec("DELETE FROM shares WHERE workspace_id = ? AND creator_id = ?", t.workspace, user).Error
}

func (t teamTx) Remove(user account.UserID) error {
	t.tx.Announce(change.Access, "")
	return t.tx.Exec("DELETE FROM members WHERE workspace_id = ? AND user_id = ?", t.workspace, user).Error
}

func (t teamTx) Admit(email string, role account.Role) (account.UserID, error) {
	user, _, err := lockUser(t.tx, email)
	if err != nil {
		return 0, err
	}
	member := memberRow{WorkspaceID: t.workspace, UserID: user.ID, Role: role}
	return user.ID, t.tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&member).Error
}
