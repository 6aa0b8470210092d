// Package sso signs people in through their company's OpenID Connect provider.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net/netip"
	"time"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

// The paths that start and end a sign-in.
const (
	Path         = "/-/sso"
	CallbackPath = Path + "/callback"
)

const (
	// AttemptLifetime is how long someone may take at the provider.
	AttemptLifetime = 15 * time.Minute
	// sessionLifetime is short, since only a new sign-in hears that someone has left a group, or the company.
	sessionLifetime = 24 * time.Hour
)

var (
	errWrongState = fault.New(fault.Unauthenticated,
		"this sign-in was not started in this browser, took too long, or has been used; start again")
	errUnverified = fault.New(fault.Forbidden,
		"your provider does not say that your email address is verified; its administrator can change that")
	errOtherIdentity = fault.New(fault.Forbidden,
		"the account with your address belongs to another user of your provider; this server's operator can unlink it")
)

// Identity is who someone is at a provider. Unlike their address, it never changes or goes to someone else.
type Identity struct {
	Issuer, Subject string
}

// Person is what a provider says of someone who has signed in.
type Person struct {
	Identity
	Email         string
	EmailVerified bool
	Groups        []string
}

// Attempt ties the provider's answer to the browser that asked.
type Attempt struct {
	State, Nonce, CodeVerifier string
}

// attemptOf derives an attempt from the one secret that the browser keeps, so that any replica can finish it.
func attemptOf(secret string) Attempt {
	derive := func(use string) string {
		sum := sha256.Sum256([]byte(use + " " + secret))
		return base64.RawURLEncoding.EncodeToString(sum[:])
	}
	return Attempt{State: derive("state"), Nonce: derive("nonce"), CodeVerifier: derive("verifier")}
}

// Provider speaks OpenID Connect. Its errors are faults that a stranger may read.
type Provider interface {
	// Ping reports why nobody could sign in now.
	Ping(ctx context.Context) error
	AuthorizationURL(ctx context.Context, attempt Attempt) (string, error)
	// Redeem exchanges a code, and verifies the ID token that it gives.
	Redeem(ctx context.Context, code string, attempt Attempt) (Person, error)
}

// Store keeps identities.
type Store interface {
	// IdentityEmail returns the address of the identity's account, or "".
	IdentityEmail(ctx context.Context, id Identity) (string, error)
	// LinkIdentity makes the account if it is missing. It reports false if that has another identity from the same issuer.
	LinkIdentity(ctx context.Context, id Identity, email string) (bool, error)
	IsMember(ctx context.Context, email string) (bool, error)
	InvitationsTo(ctx context.Context, email string) ([]team.Invitation, error)
	// JoinableWorkspace resolves OperatorsWorkspace, and returns 0 for a workspace that does not exist.
	JoinableWorkspace(ctx context.Context, id account.WorkspaceID) (account.WorkspaceID, error)
	// ClaimSubmission reports true to exactly one caller for an id.
	ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error)
}

// Parts are what a Service works with.
type Parts struct {
	Store    Store
	Provider Provider
	Rules    []Rule
	Accounts *account.Service
	Teams    *team.Service
}

// Service holds the use cases of single sign-on.
type Service struct {
	Parts
	redemptions *limit.Limiter[netip.Prefix]
}

// NewService returns the use cases of single sign-on.
func NewService(parts Parts) *Service {
	return &Service{Parts: parts, redemptions: limit.New[netip.Prefix]("sign-ins from this client", 600, time.Minute)}
}

// Start returns where to send the browser, and a secret that it must bring to Finish.
func (s *Service) Start(ctx context.Context) (address, secret string, err error) {
	secret = rand.Text()
	address, err = s.Provider.AuthorizationURL(ctx, attemptOf(secret))
	return address, secret, err
}

// Callback is what the provider sends a browser back with.
type Callback struct {
	State, Code, Error string
}

// Finish signs in the person whom the provider vouches for.
func (s *Service) Finish(ctx context.Context, secret string, callback Callback, client netip.Addr) (account.SignedIn, error) {
	attempt := attemptOf(secret)
	if secret == "" || subtle.ConstantTimeCompare([]byte(attempt.State), []byte(callback.State)) != 1 {
		return account.SignedIn{}, errWrongState
	}
	if callback.Code == "" {
		return account.SignedIn{}, fault.New(fault.Forbidden, "your provider did not sign you in, and said %.60q", callback.Error)
	}
	if err := s.redemptions.Take(limit.Client(client)); err != nil {
		return account.SignedIn{}, err
	}
	person, err := s.Provider.Redeem(ctx, callback.Code, attempt)
	if err != nil {
		return account.SignedIn{}, err
	}
	// A provider must refuse a code the second time. This holds even where one does not.
	if first, err := s.Store.ClaimSubmission(ctx, attempt.State, time.Now().Add(sessionLifetime)); err != nil || !first {
		return account.SignedIn{}, cmp.Or[error](err, errWrongState)
	}
	email, err := s.admit(ctx, person)
	if err != nil {
		return account.SignedIn{}, err
	}
	return s.Accounts.SignInVerified(ctx, email, sessionLifetime)
}
