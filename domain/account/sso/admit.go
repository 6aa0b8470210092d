package sso

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"signpost/domain/account"
	"signpost/domain/account/team"
)

// admit finds or makes the person's account, brings their memberships up to date, and returns the account's address.
func (s *Service) admit(ctx context.Context, person Person) (string, error) {
	cleaned, invalid := account.CleanEmail(person.Email)
	person.Email, person.EmailVerified = cleaned, person.EmailVerified && invalid == nil
	rules, _, err := s.resolveRules(ctx)
	if err != nil {
		return "", err
	}
	grants := grantsOf(rules, person)
	var invitations []team.Invitation
	if person.EmailVerified {
		if invitations, err = s.Store.InvitationsTo(ctx, person.Email); err != nil {
			return "", err
		}
	}
	granted := slices.ContainsFunc(slices.Collect(maps.Values(grants)), func(g team.Grant) bool { return g.Role != "" })
	email, err := s.accountOf(ctx, person, granted || len(invitations) > 0)
	if err != nil {
		return "", err
	}
	for _, invitation := range invitations {
		if err := s.Teams.AcceptVerified(ctx, invitation, email); err != nil {
			return "", err
		}
	}
	for _, workspace := range slices.Sorted(maps.Keys(grants)) {
		if err := s.Teams.ApplyGrant(ctx, workspace, email, grants[workspace]); err != nil {
			return "", err
		}
	}
	return email, nil
}

// accountOf finds the account by the identity. It uses the address only at the first sign-in, and only if it is verified.
func (s *Service) accountOf(ctx context.Context, person Person, expected bool) (string, error) {
	if email, err := s.Store.IdentityEmail(ctx, person.Identity); err != nil || email != "" {
		return email, err
	}
	if !person.EmailVerified {
		return "", errUnverified
	}
	isMember, err := s.Store.IsMember(ctx, person.Email)
	if err != nil {
		return "", err
	}
	if !isMember && !expected && !s.Accounts.Policy.OpenSignup {
		return "", account.ErrNoWorkspace
	}
	if linked, err := s.Store.LinkIdentity(ctx, person.Identity, person.Email); err != nil || !linked {
		return "", cmp.Or[error](err, errOtherIdentity)
	}
	return person.Email, nil
}

// resolveRules gives each rule its workspace's id, and sets apart those whose workspace does not exist.
func (s *Service) resolveRules(ctx context.Context) (resolved, orphaned []Rule, err error) {
	for _, rule := range s.Rules {
		workspace, err := s.Store.JoinableWorkspace(ctx, rule.WorkspaceID)
		if err != nil {
			return nil, nil, err
		}
		if workspace == 0 {
			orphaned = append(orphaned, rule)
			continue
		}
		rule.WorkspaceID = workspace
		resolved = append(resolved, rule)
	}
	return resolved, orphaned, nil
}

// HasRuleFor reports whether a rule lets people join the workspace, and so lets a removed member back in.
func (s *Service) HasRuleFor(ctx context.Context, workspace account.WorkspaceID) (bool, error) {
	rules, _, err := s.resolveRules(ctx)
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.WorkspaceID == workspace }), err
}

// CheckRules is for the doctor.
func (s *Service) CheckRules(ctx context.Context) error {
	_, orphaned, err := s.resolveRules(ctx)
	if len(orphaned) > 0 {
		return fmt.Errorf("the rule for %s names a workspace that does not exist", cmp.Or(orphaned[0].Domain, orphaned[0].Group))
	}
	return err
}
