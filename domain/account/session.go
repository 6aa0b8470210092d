package account

import (
	"context"
	"time"

	"signpost/domain/base/fault"
)

// SessionLifetime is how long a browser stays signed in.
const SessionLifetime = 30 * 24 * time.Hour

// WorkspaceParameter names a workspace in the address of a dashboard page, and in its forms.
const WorkspaceParameter = "ws"

var errTokenStays = fault.New(fault.Forbidden, "a token stays in the workspace that it was made in")

// StartSession signs a member in. The caller has made sure who they are.
func (s *Service) StartSession(ctx context.Context, user UserID, workspace WorkspaceID) (SignedIn, error) {
	return s.startSession(ctx, user, workspace, time.Now().Add(SessionLifetime))
}

// Switch replaces the actor's session with one in another of their workspaces, which ends at the same time.
func (s *Service) Switch(ctx context.Context, actor Actor, workspace WorkspaceID) (SignedIn, error) {
	if actor.Credential.Purpose != Session {
		return SignedIn{}, errTokenStays
	}
	signedIn, err := s.startSession(ctx, actor.UserID, workspace, actor.Credential.ExpiresAt)
	if err != nil {
		return SignedIn{}, err
	}
	// The old session is gone already if the actor has just left or deleted its workspace.
	if err := s.SignOut(ctx, actor); err != nil && !fault.Is(err, fault.NotFound) {
		return SignedIn{}, err
	}
	return signedIn, nil
}

// InWorkspace returns the holder of a session as a member of another of their workspaces. The session stays as it is.
func (s *Service) InWorkspace(ctx context.Context, actor Actor, workspace WorkspaceID) (_ Actor, err error) {
	if workspace == actor.WorkspaceID {
		return actor, nil
	}
	if actor.Credential.Purpose != Session {
		return Actor{}, errTokenStays
	}
	actor.WorkspaceID = workspace
	actor.WorkspaceName, actor.Role, err = s.store.Membership(ctx, actor.UserID, workspace)
	if fault.Is(err, fault.NotFound) {
		err = fault.New(fault.NotFound, "this page is from a workspace that you are not a member of, so nothing was done")
	}
	return actor, err
}

// SignOut revokes the credential that the actor presented.
func (s *Service) SignOut(ctx context.Context, actor Actor) error {
	return s.store.DeleteCredential(ctx, actor.Credential.WorkspaceID, actor.Credential.ID)
}

func (s *Service) startSession(ctx context.Context, user UserID, workspace WorkspaceID, expiresAt time.Time) (SignedIn, error) {
	_, session, err := s.issue(ctx, Credential{Purpose: Session, UserID: user, WorkspaceID: workspace, Scopes: Scopes, ExpiresAt: expiresAt})
	if err != nil {
		return SignedIn{}, err
	}
	actor, err := s.Authenticate(ctx, Session, session)
	return SignedIn{Actor: actor, Session: session}, err
}
