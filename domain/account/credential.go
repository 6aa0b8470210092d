package account

import (
	"context"
	"crypto/rand"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

// Purpose keeps a token made for one use from serving another. Its values are stored and signed.
type Purpose string

// The purposes. The first two are credentials, and the next four are tickets, which work once.
// The last two only tell the audit log how someone acted.
const (
	APIToken   Purpose = "api"
	Session    Purpose = "session"
	SetUp      Purpose = "setup"
	SignIn     Purpose = "signin"
	Invitation Purpose = "invitation"
	Recovery   Purpose = "recovery"

	SingleSignOn Purpose = "sso"
	Command      Purpose = "command"
)

// Credential is the row behind a token or a session. Deleting it revokes the JWT that names it.
type Credential struct {
	ID          string
	Purpose     Purpose
	UserID      UserID
	WorkspaceID WorkspaceID
	// ParentID is the token that made this one, or "".
	ParentID     string
	Name         string
	Scopes       []Scope
	AllowedHosts AllowedHosts
	CreatedAt    time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt  time.Time
	LastUsedAt time.Time
}

// CredentialStore keeps tokens and sessions.
type CredentialStore interface {
	// AddCredential returns a NotFound fault if the user is no member of the workspace.
	AddCredential(ctx context.Context, credential Credential) error
	DeleteCredential(ctx context.Context, workspace WorkspaceID, id string) error
	// RevokeTokens deletes tokens. Any that they made and that stay get another parent.
	RevokeTokens(ctx context.Context, workspace WorkspaceID, ids []string, newParent string) error
	// Tokens returns a member's API tokens, or every member's for the zero user, newest first.
	Tokens(ctx context.Context, workspace WorkspaceID, user UserID) ([]Token, error)
}

// Signer turns a row's id into a JWT and back.
type Signer interface {
	Sign(purpose Purpose, id string, expiresAt time.Time) (string, error)
	// Verify returns the id in a token that is genuine, unexpired and made for this purpose.
	Verify(purpose Purpose, token string) (id string, err error)
}

// Authenticate returns who holds a token or a session cookie.
func (s *Service) Authenticate(ctx context.Context, purpose Purpose, token string) (Actor, error) {
	id, err := s.signer.Verify(purpose, token)
	if err != nil {
		return Actor{}, fault.New(fault.Unauthenticated, "the token is not valid, or has expired")
	}
	actor, err := s.actors.Actor(ctx, id)
	if fault.Is(err, fault.NotFound) {
		return Actor{}, fault.New(fault.Unauthenticated, "the token has been revoked")
	}
	return actor, err
}

// issue stores a credential and returns it with its JWT, which is kept nowhere.
func (s *Service) issue(ctx context.Context, credential Credential) (Credential, string, error) {
	credential.ID = rand.Text()
	credential.CreatedAt = clock.Now()
	if err := s.store.AddCredential(ctx, credential); err != nil {
		return Credential{}, "", err
	}
	signed, err := s.signer.Sign(credential.Purpose, credential.ID, credential.ExpiresAt)
	return credential, signed, err
}
