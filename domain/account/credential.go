package account

import (
	"context"
	"crypto/rand"
	"time"

	"signpost/domain/fault"
)

// SessionLifetime is how long a browser stays signed in.
const SessionLifetime = 30 * 24 * time.Hour

// Purpose keeps a token made for one use from serving another. Its values are stored and signed.
type Purpose string

// The purposes. The first two are credentials; the others are tickets, which work once.
const (
	APIToken Purpose = "api"
	Session  Purpose = "session"
	SetUp    Purpose = "setup"
	SignIn   Purpose = "signin"
)

// Credential is the row behind a token or a session. Deleting it revokes the JWT that names it.
type Credential struct {
	ID          string
	Purpose     Purpose
	UserID      UserID
	WorkspaceID WorkspaceID
	Name        string
	Scopes      []Scope
	CreatedAt   time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt  time.Time
	LastUsedAt time.Time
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

// SignOut revokes the credential that the actor presented.
func (s *Service) SignOut(ctx context.Context, actor Actor) error {
	return s.store.DeleteCredential(ctx, actor.WorkspaceID, actor.Credential.ID)
}

// issue stores a credential and returns its JWT, which is kept nowhere.
func (s *Service) issue(ctx context.Context, credential Credential) (string, error) {
	credential.ID = rand.Text()
	credential.CreatedAt = time.Now()
	if err := s.store.AddCredential(ctx, credential); err != nil {
		return "", err
	}
	return s.signer.Sign(credential.Purpose, credential.ID, credential.ExpiresAt)
}

func (s *Service) startSession(ctx context.Context, member Actor) (string, error) {
	return s.issue(ctx, Credential{
		Purpose:     Session,
		UserID:      member.UserID,
		WorkspaceID: member.WorkspaceID,
		Scopes:      Scopes,
		ExpiresAt:   time.Now().Add(SessionLifetime),
	})
}
