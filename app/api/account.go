package api

import (
	"net/http"

	"signpost/domain/account"
)

// MountAccount adds the operations on the caller's own account and on API tokens.
func (a *API) MountAccount() {
	register(a, operation{
		id: "get-caller", method: http.MethodGet, path: "/me", tag: "Account", summary: "Get caller",
		description: "Whom the token acts for, and what it can do. Without the read scope it gets no names.",
	}, func(call caller, _ *nothing) (*body[me], error) { return answer(describe(call.Actor), nil) })
	register(a, operation{id: "edit-profile", method: http.MethodPatch, path: "/me", tag: "Account", summary: "Edit profile"}, a.editProfile)

	register(a, operation{
		id: "list-tokens", method: http.MethodGet, path: "/tokens", tag: "Account", summary: "List tokens",
		description: "The member's own, or with the manage scope every member's.",
	}, a.listTokens)
	register(a, operation{
		id: "create-token", method: http.MethodPost, path: "/tokens", tag: "Account", summary: "Create token", status: http.StatusCreated,
		description: "Needs the write or the manage scope. The new token can do no more, and expires no later, than the calling one.",
	}, a.createToken)
	register(a, operation{
		id: "revoke-token", method: http.MethodDelete, path: "/tokens/{id}", tag: "Account", summary: "Revoke token",
	}, a.revokeToken)
}

type me struct {
	ID            account.UserID      `json:"id"`
	Email         string              `json:"email,omitempty"`
	TimeZone      string              `json:"timeZone,omitempty"`
	Operator      bool                `json:"operator"`
	WorkspaceID   account.WorkspaceID `json:"workspaceId"`
	WorkspaceName string              `json:"workspaceName,omitempty"`
	Role          account.Role        `json:"role" enum:"owner,editor,viewer"`
	TokenID       string              `json:"tokenId"`
	Scopes        []account.Scope     `json:"scopes" doc:"What both the token and the role allow."`
}

type profile struct {
	TimeZone string `json:"timeZone" doc:"An IANA name such as Europe/Berlin, in which the dashboard shows dates."`
}

// describe tells a token that ships inside an app nothing about the person who made it.
func describe(actor account.Actor) me {
	described := me{
		ID: actor.UserID, Operator: actor.Operator, WorkspaceID: actor.WorkspaceID, Role: actor.Role,
		TokenID: actor.Credential.ID, Scopes: actor.Scopes(),
	}
	if actor.Can(account.Read) {
		described.Email, described.TimeZone, described.WorkspaceName = actor.Email, actor.TimeZone, actor.WorkspaceName
	}
	return described
}

func (a *API) editProfile(call caller, input *body[profile]) (*body[me], error) {
	edited, err := a.accounts.SetTimeZone(call, call.Actor, input.Body.TimeZone)
	return answer(describe(edited), err)
}

func (a *API) listTokens(call caller, input *struct{ Paging }) (*body[page[account.Token]], error) {
	tokens, err := a.accounts.Tokens(call, call.Actor)
	return answer(pageByPlace(tokens, input.Paging, func(t *account.Token) place { return placeAt(t.CreatedAt, t.ID) }), err)
}

func (a *API) createToken(call caller, input *body[account.TokenRequest]) (*body[account.NewToken], error) {
	return answer(a.accounts.IssueToken(call, call.Actor, input.Body))
}

func (a *API) revokeToken(call caller, input *byID) (*nothing, error) {
	return nil, a.accounts.RevokeToken(call, call.Actor, input.ID)
}
