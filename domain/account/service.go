package account

import (
	"context"
	"errors"
	"net/netip"
	"sync/atomic"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

// Store keeps accounts, credentials and tickets.
type Store interface {
	UserStore
	CredentialStore
	TicketStore
}

// UserStore keeps accounts.
type UserStore interface {
	// Enrol finds or makes the account, and returns it in its oldest workspace that fits the choice.
	Enrol(ctx context.Context, email string, choice WorkspaceChoice, claim OperatorClaim) (Actor, error)
	// IsMember reports whether the address belongs to any workspace.
	IsMember(ctx context.Context, email string) (bool, error)
	// Membership returns a NotFound fault if the user is no member of the workspace.
	Membership(ctx context.Context, user UserID, workspace WorkspaceID) (workspaceName string, role Role, err error)
	// OldestOwnedWorkspace returns the name of the one that OwnedOrNew would pick, or "".
	OldestOwnedWorkspace(ctx context.Context, email string) (string, error)
	UnlinkIdentities(ctx context.Context, user UserID) error
	HasOperator(ctx context.Context) (bool, error)
	SetTimeZone(ctx context.Context, user UserID, zone string) error
}

// WorkspaceChoice says which workspace an enrolled account starts in.
type WorkspaceChoice int

// The choices.
const (
	// Joined fails for an account that belongs to no workspace.
	Joined WorkspaceChoice = iota
	// JoinedOrNew makes a workspace for an account that belongs to none.
	JoinedOrNew
	// OwnedOrNew makes a workspace for an account that owns none.
	OwnedOrNew
)

// ErrNoWorkspace is the error for Joined when the account belongs to no workspace.
var ErrNoWorkspace = fault.New(fault.Forbidden, "this address belongs to no workspace; ask an owner for an invitation")

// OperatorClaim says whether enrolling makes an account the operator of a server that has none.
type OperatorClaim int

// The claims.
const (
	NoClaim OperatorClaim = iota
	// ClaimIfNew passes over an account that exists, since that may be a stranger's.
	ClaimIfNew
	// Claim fails if the server has an operator.
	Claim
)

// Actors finds who holds a credential, or returns a NotFound fault.
type Actors interface {
	Actor(ctx context.Context, credentialID string) (Actor, error)
}

// Mailer sends a plain-text mail.
type Mailer interface {
	Send(ctx context.Context, to, subject, text string) error
}

// Policy is what the operator has decided about accounts.
type Policy struct {
	BaseURL string
	// OpenSignup lets anyone who proves an address have a workspace.
	OpenSignup bool
	// RequireSSO ends every sign-in by mail.
	RequireSSO bool
}

// Service holds the use cases of signing in and of tokens.
type Service struct {
	Policy Policy
	store  Store
	actors Actors
	signer Signer
	mailer Mailer
	audit  *AuditLog

	mailIsFailing   atomic.Bool
	mailsByMailbox  *limit.Limiter[string]
	mailsByClient   *limit.Limiter[netip.Prefix]
	pendingByClient *limit.Limiter[netip.Prefix]
}

// NewService returns the account use cases.
func NewService(store Store, actors Actors, signer Signer, mailer Mailer, audit *AuditLog, policy Policy) *Service {
	// By invitation only members get mail, and a whole office may sign in from one address.
	mailsPerClient := 600
	if policy.OpenSignup {
		mailsPerClient = 30
	}
	return &Service{
		store: store, actors: actors, signer: signer, mailer: mailer, audit: audit, Policy: policy,
		mailsByMailbox:  limit.New[string]("mails to this address", 5, time.Hour),
		mailsByClient:   limit.New[netip.Prefix]("mails from this client", mailsPerClient, time.Hour),
		pendingByClient: limit.New[netip.Prefix]("requests without a token", 120, time.Minute),
	}
}

// Assume returns the member with this address, for a command. Whoever can run commands holds the
// database, so there is nothing to prove.
func (s *Service) Assume(ctx context.Context, email string) (Actor, error) {
	member, err := s.assume(ctx, email, Joined, NoClaim)
	if errors.Is(err, ErrNoWorkspace) {
		err = fault.Field("email", "belongs to no workspace; signpost token makes an account with one")
	}
	return member, err
}

// AssumeOrEnrol is Assume that makes a missing account, which becomes the operator if the server has none.
func (s *Service) AssumeOrEnrol(ctx context.Context, email string) (Actor, error) {
	return s.assume(ctx, email, JoinedOrNew, ClaimIfNew)
}

func (s *Service) assume(ctx context.Context, email string, choice WorkspaceChoice, claim OperatorClaim) (Actor, error) {
	email, err := CleanEmail(email)
	if err != nil {
		return Actor{}, err
	}
	member, err := s.store.Enrol(ctx, email, choice, claim)
	member.Credential = Credential{Scopes: Scopes}
	return member, err
}
