package team

import (
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// Member is a person in a workspace.
type Member struct {
	ID            account.UserID `json:"id"`
	Email         string         `json:"email"`
	Role          account.Role   `json:"role" enum:"owner,editor,viewer"`
	Operator      bool           `json:"operator" doc:"Set for the operator in the workspace that holds the base domain."`
	JoinedAt      time.Time      `json:"joinedAt"`
	FollowsGroups bool           `json:"followsGroups,omitempty" doc:"Each single sign-on sets the role anew from the member's groups."`
}

// MayStepDown says why a member has to stay an owner, given all the members, or returns nil.
func (m Member) MayStepDown(members []Member) error {
	anotherOwner := func(other Member) bool { return other.Role == account.Owner && other.ID != m.ID }
	switch {
	case m.Role == account.Owner && !slices.ContainsFunc(members, anotherOwner):
		return fault.New(fault.Conflict, "a workspace needs an owner; make someone else an owner first")
	case m.Operator:
		return fault.New(fault.Conflict, "the operator stays an owner of the workspace that holds the base domain")
	}
	return nil
}

// Members lists the workspace's members, in the order of joining.
func (s *Service) Members(ctx context.Context, actor account.Actor) ([]Member, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	return s.store.Members(ctx, actor.WorkspaceID)
}

// SetRole changes a member's role. Their tokens can at once do no more than the new role.
func (s *Service) SetRole(ctx context.Context, actor account.Actor, user account.UserID, role account.Role) (member Member, err error) {
	if err := actor.May(account.Manage); err != nil {
		return Member{}, err
	}
	if err := checkRole(role); err != nil {
		return Member{}, err
	}
	err = s.store.ChangeTeam(ctx, actor.WorkspaceID, func(tx Tx) error {
		var members []Member
		if member, members, err = findMember(tx, user); err != nil || member.Role == role {
			return err
		}
		if err := member.MayStepDown(members); err != nil {
			return err
		}
		return setRole(tx, user, role)
	})
	if err != nil || member.Role == role {
		return member, err
	}
	s.audit.Record(ctx, actor, account.RoleChanged, "%s, from %s to %s", member.Email, member.Role, role)
	member.Role = role
	return member, nil
}

func setRole(tx Tx, user account.UserID, role account.Role) error {
	if !role.Grants(account.Write) {
		if err := tx.EndShares(user); err != nil {
			return err
		}
	}
	return tx.SetRole(user, role)
}

// Remove takes a member out of the workspace, and ends their sessions, tokens and shared reports in it.
// Their links stay, and their webhooks are marked as orphaned.
// An owner can remove anyone, and everyone can leave.
func (s *Service) Remove(ctx context.Context, actor account.Actor, user account.UserID) error {
	err := actor.May(account.Manage)
	if user == actor.UserID {
		err = actor.MayEditSelf()
	}
	if err != nil {
		return err
	}
	var member Member
	err = s.store.ChangeTeam(ctx, actor.WorkspaceID, func(tx Tx) (err error) {
		var members []Member
		if member, members, err = findMember(tx, user); err != nil {
			return err
		}
		if err := member.MayStepDown(members); err != nil {
			return err
		}
		return remove(tx, user)
	})
	if err == nil {
		s.audit.Record(ctx, actor, account.MemberRemoved, "%s", member.Email)
	}
	return err
}

func remove(tx Tx, user account.UserID) error {
	if err := tx.EndShares(user); err != nil {
		return err
	}
	return tx.Remove(user)
}

func findMember(tx Tx, user account.UserID) (Member, []Member, error) {
	members, err := tx.Members()
	if err != nil {
		return Member{}, nil, err
	}
	if i := slices.IndexFunc(members, func(m Member) bool { return m.ID == user }); i >= 0 {
		return members[i], members, nil
	}
	return Member{}, nil, fault.Missing("member")
}

func checkRole(role account.Role) error {
	if !slices.Contains(account.Roles, role) {
		return fault.Field("role", "is not owner, editor or viewer")
	}
	return nil
}
