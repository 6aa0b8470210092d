package account

import (
	"context"
	"time"

	"signpost/domain/base/fault"
)

// ErrSSORequired refuses every way of signing in by mail.
var ErrSSORequired = fault.New(fault.Forbidden, "this server requires single sign-on, so nobody can sign in by mail")

// SignInVerified signs in the account of someone whom a provider vouches for. It never makes anyone the operator.
func (s *Service) SignInVerified(ctx context.Context, email string, lifetime time.Duration) (SignedIn, error) {
	choice := Joined
	if s.Policy.OpenSignup {
		choice = JoinedOrNew
	}
	member, err := s.store.Enrol(ctx, email, choice, NoClaim)
	if err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, member.UserID, member.WorkspaceID, time.Now().Add(lifetime))
}

// RecoveryURL returns a URL that signs a member in without mail or a provider. It is for a command only.
func (s *Service) RecoveryURL(ctx context.Context, member Actor) (string, error) {
	return s.ticketURL(ctx, Ticket{Purpose: Recovery, Email: member.Email}, signInLifetime)
}

// Recover spends the ticket of a RecoveryURL.
func (s *Service) Recover(ctx context.Context, token string) (SignedIn, error) {
	ticket, err := s.spendTicket(ctx, Recovery, token)
	if err != nil {
		return SignedIn{}, err
	}
	return s.admit(ctx, ticket, Joined, NoClaim)
}

// UnlinkSSO forgets who a member is at any provider. It is for a command only.
func (s *Service) UnlinkSSO(ctx context.Context, member Actor) error {
	return s.store.UnlinkIdentities(ctx, member.UserID)
}
