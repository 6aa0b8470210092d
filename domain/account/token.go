package account

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

const (
	maxNameChars = 100
	// maxTokens is for one member in one workspace.
	maxTokens = 1000
)

// TokenRequest describes an API token.
type TokenRequest struct {
	Name         string       `json:"name" doc:"What the token is for."`
	Scopes       []Scope      `json:"scopes,omitempty" doc:"Any of read, create, write, manage and track. Left out: all that the caller has."`
	ExpiresAt    time.Time    `json:"expiresAt,omitzero" doc:"Left out: when the calling token expires, if it does."`
	AllowedHosts AllowedHosts `json:"allowedHosts,omitempty" doc:"The only hosts that its links may lead to, such as shop.example or *.shop.example. Such a token sets no webhook."`
}

// Token is an API token without its secret.
type Token struct {
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	Email        string       `json:"email" doc:"The member whom it acts for."`
	Scopes       []Scope      `json:"scopes"`
	AllowedHosts AllowedHosts `json:"allowedHosts,omitempty"`
	ParentID     string       `json:"parentId,omitempty" doc:"The token that made it, and whose revocation ends it too."`
	CreatedAt    time.Time    `json:"createdAt"`
	ExpiresAt    time.Time    `json:"expiresAt,omitzero"`
	LastUsedAt   time.Time    `json:"lastUsedAt,omitzero" doc:"Correct to about two minutes."`
}

// TokenOf describes the credential of the member with this address.
func TokenOf(c Credential, email string) Token {
	return Token{
		ID: c.ID, Name: c.Name, Email: email, Scopes: c.Scopes, AllowedHosts: c.AllowedHosts, ParentID: c.ParentID,
		CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, LastUsedAt: c.LastUsedAt,
	}
}

// Expired reports whether the token has run out. It stays in the list until it is revoked.
func (t Token) Expired() bool {
	return !t.ExpiresAt.IsZero() && t.ExpiresAt.Before(time.Now())
}

// NewToken is a token at the one moment when its secret is known.
type NewToken struct {
	Token
	Secret string `json:"token" doc:"Shown only now."`
}

// IssueToken makes an API token for the actor. It can do no more than the actor can, and
// expires no later than a token that asks for it.
func (s *Service) IssueToken(ctx context.Context, actor Actor, request TokenRequest) (NewToken, error) {
	if err := actor.MayEditSelf(); err != nil {
		return NewToken{}, err
	}
	if err := request.clean(actor); err != nil {
		return NewToken{}, err
	}
	held, err := s.store.Tokens(ctx, actor.WorkspaceID, actor.UserID)
	if err != nil {
		return NewToken{}, err
	}
	if len(held) >= maxTokens {
		return NewToken{}, fault.New(fault.Conflict, "a member can have %d tokens; revoke one first", maxTokens)
	}
	var parent string
	if actor.Credential.Purpose == APIToken {
		parent = actor.Credential.ID
	}
	credential, secret, err := s.issue(ctx, Credential{
		Purpose: APIToken, UserID: actor.UserID, WorkspaceID: actor.WorkspaceID, ParentID: parent,
		Name: request.Name, Scopes: request.Scopes, AllowedHosts: request.AllowedHosts, ExpiresAt: request.ExpiresAt,
	})
	if err != nil {
		return NewToken{}, err
	}
	bounds := ""
	if len(credential.AllowedHosts) > 0 {
		bounds = ", for " + strings.Join(credential.AllowedHosts, ", ")
	}
	var scopes []string
	for _, scope := range credential.Scopes {
		scopes = append(scopes, string(scope))
	}
	s.audit.Record(ctx, actor, TokenCreated, "“%s” with the scopes %s%s", credential.Name, strings.Join(scopes, ", "), bounds)
	return NewToken{Token: TokenOf(credential, actor.Email), Secret: secret}, nil
}

// Tokens lists the actor's own tokens, and for an owner every member's, newest first.
func (s *Service) Tokens(ctx context.Context, actor Actor) ([]Token, error) {
	if err := actor.May(Read); err != nil {
		return nil, err
	}
	return s.visibleTokens(ctx, actor)
}

// RevokeToken ends one of the tokens that Tokens lists, and all that were made with it, since whoever stole it may
// have made more. A program that replaces its own token is spared: it calls with the old token or with the new one.
func (s *Service) RevokeToken(ctx context.Context, actor Actor, id string) error {
	if err := actor.MayEditSelf(); err != nil {
		return err
	}
	tokens, err := s.visibleTokens(ctx, actor)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(tokens, func(t Token) bool { return t.ID == id })
	if at < 0 {
		return fault.Missing("token")
	}
	revoked := withDescendants(tokens, id)
	if slices.Contains(revoked, actor.Credential.ID) {
		revoked = []string{id}
	}
	if err := s.store.RevokeTokens(ctx, actor.WorkspaceID, revoked, tokens[at].ParentID); err != nil {
		return err
	}
	for _, token := range tokens {
		if slices.Contains(revoked, token.ID) {
			s.audit.Record(ctx, actor, TokenRevoked, "“%s” of %s", token.Name, token.Email)
		}
	}
	return nil
}

func withDescendants(tokens []Token, id string) []string {
	children := map[string][]string{}
	for _, token := range tokens {
		children[token.ParentID] = append(children[token.ParentID], token.ID)
	}
	ids := []string{id}
	for i := 0; i < len(ids); i++ {
		ids = append(ids, children[ids[i]]...)
	}
	return ids
}

func (s *Service) visibleTokens(ctx context.Context, actor Actor) ([]Token, error) {
	const everyMember = 0
	if actor.Can(Manage) {
		return s.store.Tokens(ctx, actor.WorkspaceID, everyMember)
	}
	return s.store.Tokens(ctx, actor.WorkspaceID, actor.UserID)
}

// clean checks the request, and fills in what it leaves out.
func (r *TokenRequest) clean(actor Actor) error {
	if err := plaintext.RequiredLine("name", &r.Name, maxNameChars); err != nil {
		return err
	}
	if err := cmp.Or(r.cleanExpiry(actor.Credential), r.cleanHosts(actor.Credential)); err != nil {
		return err
	}
	for _, scope := range r.Scopes {
		if !slices.Contains(knownScopes, scope) {
			return fault.Field("scopes", "holds %.40q; use read, create, write, manage or track", scope)
		}
		if err := actor.May(scope); err != nil {
			return err
		}
	}
	if len(r.Scopes) == 0 {
		r.Scopes = slices.DeleteFunc(actor.Scopes(), func(scope Scope) bool { return scope == Manage && len(r.AllowedHosts) > 0 })
	}
	r.Scopes = slices.DeleteFunc(slices.Clone(knownScopes), func(scope Scope) bool { return !slices.Contains(r.Scopes, scope) })
	return nil
}

func (r *TokenRequest) cleanExpiry(asker Credential) error {
	const lastYear = 9999 // RFC 3339 has no later one
	if r.ExpiresAt.IsZero() {
		if asker.Purpose == APIToken {
			r.ExpiresAt = asker.ExpiresAt
		}
		return nil
	}
	r.ExpiresAt = r.ExpiresAt.UTC().Truncate(time.Second) // as a JWT counts
	switch {
	case r.ExpiresAt.Before(time.Now()):
		return fault.Field("expiresAt", "is in the past")
	case r.ExpiresAt.Year() > lastYear:
		return fault.Field("expiresAt", "is after the year %d", lastYear)
	case asker.Purpose == APIToken && !asker.ExpiresAt.IsZero() && r.ExpiresAt.After(asker.ExpiresAt):
		return fault.Field("expiresAt", "is later than the expiry of the token that asks")
	}
	return nil
}
