package team

import (
	"context"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// Grant is what the rules of single sign-on give someone in a workspace. Its zero value is nothing.
type Grant struct {
	Role account.Role
	// ByGroup is set if one of the person's groups is among the rules that match.
	ByGroup bool
}

// ApplyGrant lets someone join a workspace, and makes a role that comes from groups follow them. A mail domain only
// lets people in, so a role that an owner chose stays. The last owner and the operator keep theirs.
func (s *Service) ApplyGrant(ctx context.Context, workspace account.WorkspaceID, email string, grant Grant) error {
	var before, after account.Role
	err := s.store.ChangeTeam(ctx, workspace, func(tx Tx) error {
		members, err := tx.Members()
		if err != nil {
			return err
		}
		at := slices.IndexFunc(members, func(m Member) bool { return m.Email == email })
		if at < 0 {
			after = grant.Role
			return join(tx, email, grant, members)
		}
		member := members[at]
		if !grant.ByGroup && !member.FollowsGroups || member.Role != grant.Role && member.MayStepDown(members) != nil {
			return nil
		}
		before, after = member.Role, grant.Role
		return follow(tx, member, grant)
	})
	actor := account.Actor{Email: email, WorkspaceID: workspace, Credential: account.Credential{Purpose: account.SingleSignOn}}
	switch {
	case err != nil || before == after:
	case before == "":
		s.audit.Record(ctx, actor, account.MemberJoined, "%s as %s", email, after)
	case after == "":
		s.audit.Record(ctx, actor, account.MemberRemoved, "%s", email)
	default:
		s.audit.Record(ctx, actor, account.RoleChanged, "%s, from %s to %s", email, before, after)
	}
	return err
}

func join(tx Tx, email string, grant Grant, members []Member) error {
	if grant.Role == "" {
		return nil
	}
	if len(members) >= maxMembers {
		return fault.New(fault.Conflict, "the workspace has %d members, which is the most that it can", maxMembers)
	}
	user, err := tx.Admit(email, grant.Role)
	if err != nil {
		return err
	}
	return tx.SetFollowsGroups(user, grant.ByGroup)
}

func follow(tx Tx, member Member, grant Grant) error {
	if grant.Role == "" {
		return remove(tx, member.ID)
	}
	if member.Role != grant.Role {
		if err := setRole(tx, member.ID, grant.Role); err != nil {
			return err
		}
	}
	return tx.SetFollowsGroups(member.ID, grant.ByGroup)
}
