package account

import (
	"context"
	"net/netip"
	"time"

	"signpost/domain/limit"
)

// Store keeps accounts, credentials and tickets.
type Store interface {
	// Enrol finds or makes the account, and a workspace that it owns if it belongs to none.
	Enrol(ctx context.Context, email string, claim OperatorClaim) (Actor, error)
	HasAccount(ctx context.Context, email string) (bool, error)
	HasOperator(ctx context.Context) (bool, error)
	AddCredential(ctx context.Context, credential Credential) error
	DeleteCredential(ctx context.Context, workspace WorkspaceID, id string) error
	AddTicket(ctx context.Context, ticket Ticket) error
	Ticket(ctx context.Context, id string) (Ticket, error)
	// SpendTicket succeeds for exactly one caller.
	SpendTicket(ctx context.Context, id string) error
}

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
}

// Service holds the use cases of signing in and of tokens.
type Service struct {
	store  Store
	actors Actors
	signer Signer
	mailer Mailer
	policy Policy

	mailsByMailbox  *limit.Limiter[string]
	mailsByClient   *limit.Limiter[netip.Prefix]
	errandsByClient *limit.Limiter[netip.Prefix]
}

// NewService returns the account use cases.
func NewService(store Store, actors Actors, signer Signer, mailer Mailer, policy Policy) *Service {
	return &Service{
		store: store, actors: actors, signer: signer, mailer: mailer, policy: policy,
		mailsByMailbox:  limit.New[string]("mails to this address", 5, time.Hour),
		mailsByClient:   limit.New[netip.Prefix]("mails from this client", 30, time.Hour),
		errandsByClient: limit.New[netip.Prefix]("requests without a token", 120, time.Minute),
	}
}

// OpenSignup reports whether strangers may make links by confirming an address.
func (s *Service) OpenSignup() bool {
	return s.policy.OpenSignup
}

// Assume returns the member with this address, for a command. Whoever can run commands holds the
// database, so there is nothing to prove.
func (s *Service) Assume(ctx context.Context, email string) (Actor, error) {
	email, err := CleanEmail(email)
	if err != nil {
		return Actor{}, err
	}
	member, err := s.store.Enrol(ctx, email, ClaimIfNew)
	member.Credential = Credential{Scopes: Scopes}
	return member, err
}
