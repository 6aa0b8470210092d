package team

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

const (
	invitationDays = 7
	maxMembers     = 1000
)

var errInvitationGone = fault.New(fault.Gone, "this invitation has expired, was withdrawn or was already used")

// Invitation lets whoever reads an address's mail join a workspace. Its URL goes to that address
// alone and never to the inviter, because it signs its holder in.
type Invitation struct {
	ID            string              `json:"id"`
	Email         string              `json:"email"`
	Role          account.Role        `json:"role" enum:"owner,editor,viewer"`
	InvitedBy     string              `json:"invitedBy"`
	CreatedAt     time.Time           `json:"createdAt"`
	ExpiresAt     time.Time           `json:"expiresAt"`
	InviterID     account.UserID      `json:"-"`
	WorkspaceID   account.WorkspaceID `json:"-"`
	WorkspaceName string              `json:"-"`
}

// Invite mails an invitation, which replaces any earlier one to the same address.
func (s *Service) Invite(ctx context.Context, actor account.Actor, email string, role account.Role) (Invitation, error) {
	if err := actor.May(account.Manage); err != nil {
		return Invitation{}, err
	}
	email, err := account.CleanEmail(email)
	if err != nil {
		return Invitation{}, err
	}
	if err := checkRole(role); err != nil {
		return Invitation{}, err
	}
	now := clock.Now()
	invitation := Invitation{
		ID: rand.Text(), Email: email, Role: role, CreatedAt: now, ExpiresAt: now.AddDate(0, 0, invitationDays),
		InvitedBy: actor.Email, InviterID: actor.UserID, WorkspaceID: actor.WorkspaceID, WorkspaceName: actor.WorkspaceName,
	}
	if err := s.store.ChangeTeam(ctx, actor.WorkspaceID, invitation.check); err != nil {
		return Invitation{}, err
	}
	if err := s.mailWithinLimits(ctx, actor, invitation); err != nil {
		return Invitation{}, err
	}
	// It is stored only now, so that a mail which fails leaves the earlier invitation as it is.
	err = s.store.ChangeTeam(context.WithoutCancel(ctx), actor.WorkspaceID, func(tx Tx) error {
		if err := invitation.check(tx); err != nil {
			return err
		}
		return tx.Invite(invitation)
	})
	if err == nil {
		s.audit.Record(ctx, actor, account.MemberInvited, "%s as %s", email, role)
	}
	return invitation, err
}

func (i *Invitation) check(tx Tx) error {
	inviter, members, err := findMember(tx, i.InviterID)
	switch {
	case err != nil:
		return err
	case inviter.Role != account.Owner:
		return fault.New(fault.Forbidden, "you are no longer an owner of this workspace")
	case slices.ContainsFunc(members, func(m Member) bool { return m.Email == i.Email }):
		return fault.FieldConflict("email", "is a member already")
	case len(members) >= maxMembers:
		return fault.New(fault.Conflict, "a workspace with %d members cannot invite more", maxMembers)
	}
	return nil
}

// mailWithinLimits counts only the mails that were sent.
func (s *Service) mailWithinLimits(ctx context.Context, actor account.Actor, invitation Invitation) error {
	bySender, byMailbox := s.invitationsBySender.Unless(actor.Unmetered), s.invitationsByMailbox.Unless(actor.Unmetered)
	mailbox := account.Mailbox(invitation.Email)
	if err := bySender.Take(actor.UserID); err != nil {
		return err
	}
	err := byMailbox.Take(mailbox)
	if err == nil {
		if err = s.mail(ctx, invitation); err != nil {
			byMailbox.Refund(mailbox)
		}
	}
	if err != nil {
		bySender.Refund(actor.UserID)
	}
	return err
}

// mail leaves out the workspace's name, which anyone can type, so that an invitation cannot carry spam.
func (s *Service) mail(ctx context.Context, invitation Invitation) error {
	token, err := s.signer.Sign(account.Invitation, invitation.ID, invitation.ExpiresAt)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%s invites you to their workspace on Signpost, as %s. Open this address to see it and join:\n\n%s\n\n"+
		"It works once, for %d days, and signs you in, so do not pass it on. If you do not want to join, ignore this mail.\n",
		invitation.InvitedBy, invitation.Role, s.accounts.Policy.BaseURL+"/-/invitation/"+token, invitationDays)
	if err := s.mailer.Send(ctx, invitation.Email, "An invitation to Signpost", text); err != nil {
		return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the mail could not be sent; try again later"), err)
	}
	return nil
}

// Invitations lists those that can still be accepted, newest first.
func (s *Service) Invitations(ctx context.Context, actor account.Actor) ([]Invitation, error) {
	if err := actor.May(account.Manage); err != nil {
		return nil, err
	}
	return s.store.Invitations(ctx, actor.WorkspaceID)
}

// RevokeInvitation withdraws an invitation.
func (s *Service) RevokeInvitation(ctx context.Context, actor account.Actor, id string) error {
	if err := actor.May(account.Manage); err != nil {
		return err
	}
	invitation, err := s.store.Invitation(ctx, plaintext.Storable(id))
	if err != nil {
		return err
	}
	if err := s.store.ChangeTeam(ctx, actor.WorkspaceID, func(tx Tx) error { return tx.RevokeInvitation(id) }); err != nil {
		return err
	}
	s.audit.Record(ctx, actor, account.InvitationRevoked, "%s", invitation.Email)
	return nil
}

// Invitation returns the one that a mailed token names without spending it, because mail scanners open every URL.
func (s *Service) Invitation(ctx context.Context, token string) (Invitation, error) {
	id, err := s.signer.Verify(account.Invitation, token)
	if err != nil {
		return Invitation{}, errInvitationGone
	}
	invitation, err := s.store.Invitation(ctx, id)
	if fault.Is(err, fault.NotFound) {
		return Invitation{}, errInvitationGone
	}
	return invitation, err
}

// Accept spends an invitation, and signs its holder in to the workspace.
func (s *Service) Accept(ctx context.Context, token string) (account.SignedIn, error) {
	if s.accounts.Policy.RequireSSO {
		return account.SignedIn{}, account.ErrSSORequired
	}
	invitation, err := s.Invitation(ctx, token)
	if err != nil {
		return account.SignedIn{}, err
	}
	user, err := s.accept(ctx, invitation, invitation.Email, account.Invitation)
	if err != nil {
		return account.SignedIn{}, err
	}
	return s.accounts.StartSession(ctx, user, invitation.WorkspaceID)
}

// AcceptVerified spends an invitation for an account whose owner a provider says has the invited address.
func (s *Service) AcceptVerified(ctx context.Context, invitation Invitation, email string) error {
	if _, err := s.accept(ctx, invitation, email, account.SingleSignOn); !errors.Is(err, errInvitationGone) {
		return err
	}
	return nil
}

func (s *Service) accept(ctx context.Context, invitation Invitation, email string, via account.Purpose) (user account.UserID, err error) {
	err = s.store.ChangeTeam(ctx, invitation.WorkspaceID, func(tx Tx) (err error) {
		if err = tx.RevokeInvitation(invitation.ID); err == nil {
			user, err = tx.Admit(email, invitation.Role)
		}
		return err
	})
	if fault.Is(err, fault.NotFound) {
		return 0, errInvitationGone
	} else if err != nil {
		return 0, err
	}
	joiner := account.Actor{UserID: user, Email: email, WorkspaceID: invitation.WorkspaceID, Credential: account.Credential{Purpose: via}}
	s.audit.Record(ctx, joiner, account.MemberJoined, "%s as %s, invited by %s", email, invitation.Role, invitation.InvitedBy)
	return user, nil
}
