// Package team holds the use cases of workspaces, their members, and invitations to them.
package team

import (
	"context"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/limit"
)

// Store keeps workspaces, members and invitations.
type Store interface {
	// Workspaces returns those that the user belongs to, in the order of joining.
	Workspaces(ctx context.Context, user account.UserID) ([]Workspace, error)
	AddWorkspace(ctx context.Context, owner account.UserID, name string) (account.WorkspaceID, error)
	Members(ctx context.Context, workspace account.WorkspaceID) ([]Member, error)
	// Invitations returns those that have not expired, newest first.
	Invitations(ctx context.Context, workspace account.WorkspaceID) ([]Invitation, error)
	Invitation(ctx context.Context, id string) (Invitation, error)
	// ChangeTeam runs change in a transaction. Changes to one workspace run one at a time, across all replicas.
	ChangeTeam(ctx context.Context, workspace account.WorkspaceID, change func(Tx) error) error
}

// Tx changes one workspace.
type Tx interface {
	Members() ([]Member, error)
	Editable() (Editable, error)
	Save(edited Editable) error
	// Delete ends all access and every link, and leaves the rows to be purged.
	Delete() error
	SetRole(user account.UserID, role account.Role) error
	SetFollowsGroups(user account.UserID, follows bool) error
	// EndShares revokes the reports that the member has shared.
	EndShares(user account.UserID) error
	// Remove also ends the member's sessions, tokens and invitations.
	Remove(user account.UserID) error
	// Invite replaces any earlier invitation to the same address.
	Invite(invitation Invitation) error
	// RevokeInvitation succeeds for exactly one caller.
	RevokeInvitation(id string) error
	// Admit makes the account if it is missing. Someone who is a member already keeps their role.
	Admit(email string, role account.Role) (account.UserID, error)
}

// Service holds the use cases of teams.
type Service struct {
	store    Store
	accounts *account.Service
	signer   account.Signer
	mailer   account.Mailer
	audit    *account.AuditLog

	newWorkspaces        *limit.Limiter[account.UserID]
	invitationsBySender  *limit.Limiter[account.UserID]
	invitationsByMailbox *limit.Limiter[string]
}

// NewService returns the team use cases.
func NewService(store Store, accounts *account.Service, signer account.Signer, mailer account.Mailer, audit *account.AuditLog) *Service {
	// Where anyone can own a workspace, an invitation is a mail that a stranger can send.
	invitationsPerDay := maxMembers
	if accounts.Policy.OpenSignup {
		invitationsPerDay = 100
	}
	return &Service{
		store: store, accounts: accounts, signer: signer, mailer: mailer, audit: audit,
		newWorkspaces:        limit.New[account.UserID]("new workspaces", maxOwned, 24*time.Hour),
		invitationsBySender:  limit.New[account.UserID]("invitations from this account", invitationsPerDay, 24*time.Hour),
		invitationsByMailbox: limit.New[string]("invitations to this address", 5, time.Hour),
	}
}
