package api

import (
	"net/http"

	"signpost/domain/account"
)

func (a *API) mountAccount() {
	const tag = "Account"
	register(a, operation{
		id: "get-caller", route: "GET /me", tag: tag, summary: "Get caller",
		description: "Whom the token acts for, and what it can do. Without the read scope it gets no names.",
	}, func(call caller, _ *nothing) (*body[me], error) { return answer(describe(call.Actor), nil) })
	register(a, operation{
		id: "edit-profile", route: "PATCH /me", tag: tag, summary: "Edit profile",
	}, func(call caller, input *body[profile]) (*body[me], error) {
		edited, err := a.Accounts.SetTimeZone(call, call.Actor, input.Body.TimeZone)
		return answer(describe(edited), err)
	})

	register(a, operation{
		id: "list-tokens", route: "GET /tokens", tag: tag, summary: "List tokens",
		description: "The member's own, or with the manage scope every member's.",
	}, pagedByCursor(a.Accounts.Tokens, func(t account.Token) string { return timeCursor(t.CreatedAt, t.ID) }))
	register(a, operation{
		id: "create-token", route: "POST /tokens", tag: tag, summary: "Create token", status: http.StatusCreated,
		description: "Needs the write or the manage scope. The new token can do no more, and expires no later, than the calling one.",
	}, withBody(a.Accounts.IssueToken))
	register(a, operation{
		id: "revoke-token", route: "DELETE /tokens/{id}", tag: tag, summary: "Revoke token",
	}, func(call caller, input *byTextID) (*nothing, error) {
		return nil, a.Accounts.RevokeToken(call, call.Actor, input.ID)
	})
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

// describe leaves out personal details without the read scope, since such a token may ship inside an app.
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
