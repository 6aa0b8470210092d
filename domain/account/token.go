package account

import (
	"context"
	"slices"
	"time"

	"signpost/domain/fault"
	"signpost/domain/plaintext"
)

const maxNameChars = 100

// TokenRequest describes an API token.
type TokenRequest struct {
	Name string
	// Scopes is empty for all that the actor has.
	Scopes    []Scope
	ExpiresAt time.Time
}

// CreateToken returns a new API token for the actor. It can never do more than the actor can.
func (s *Service) CreateToken(ctx context.Context, actor Actor, request TokenRequest) (string, error) {
	if err := plaintext.RequiredLine("name", &request.Name, maxNameChars); err != nil {
		return "", err
	}
	if !request.ExpiresAt.IsZero() && request.ExpiresAt.Before(time.Now()) {
		return "", fault.Field("expiresAt", "is in the past")
	}
	if len(request.Scopes) == 0 {
		request.Scopes = slices.DeleteFunc(slices.Clone(Scopes), func(scope Scope) bool { return !actor.Can(scope) })
	}
	for _, scope := range request.Scopes {
		if !slices.Contains(Scopes, scope) {
			return "", fault.Field("scopes", "holds %q; use read, create, write or manage", scope)
		}
		if err := actor.May(scope); err != nil {
			return "", err
		}
	}
	return s.issue(ctx, Credential{
		Purpose:     APIToken,
		UserID:      actor.UserID,
		WorkspaceID: actor.WorkspaceID,
		Name:        request.Name,
		Scopes:      request.Scopes,
		ExpiresAt:   request.ExpiresAt,
	})
}
