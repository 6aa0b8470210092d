package api

import (
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/mergepatch"
)

type workspaceName struct {
	Name string `json:"name"`
}

// workspacePatch has all of a workspace's fields, so that a client may send back what it read.
type workspacePatch struct {
	team.Workspace
}

// TransformSchema implements huma.SchemaTransformer.
func (workspacePatch) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	return asMergePatch(registry, schema, "id", "role", "permanent")
}

type workspaceEdit struct {
	Body    workspacePatch
	RawBody []byte
}

type workspaceDeletion struct {
	Confirm string `query:"confirm" required:"true" doc:"The workspace's name."`
}

type roleChange struct {
	ByID[account.UserID]
	Body struct {
		Role account.Role `json:"role" enum:"owner,editor,viewer"`
	}
}

type newInvitation struct {
	Email string       `json:"email"`
	Role  account.Role `json:"role" enum:"owner,editor,viewer"`
}

// mountTeams adds the operations on workspaces, members and invitations, and the audit log.
func (a *API) mountTeams() {
	const tag = "Teams"
	register(a, operation{
		id: "list-audit-log", route: "GET /audit-log", tag: tag, summary: "List audit log",
		description: "Who changed members, tokens, domains, apps, webhooks and shares, and who exported. Newest first, for owners.",
	}, paged(a.Audit.List, func(e account.AuditEntry) string { return e.ID.String() }))

	register(a, operation{
		id: "list-workspaces", route: "GET /workspaces", tag: tag, summary: "List workspaces",
		description: "All that the token's member belongs to. A token works only in the one that it was made in.",
	}, pagedByCursor(a.Teams.Workspaces, func(w team.Workspace) string { return fmt.Sprintf("%019d", w.ID) }))
	register(a, operation{
		id: "create-workspace", route: "POST /workspaces", tag: tag, summary: "Create workspace", status: http.StatusCreated,
	}, func(call caller, input *body[workspaceName]) (*body[team.Workspace], error) {
		return answer(a.Teams.CreateWorkspace(call, call.Actor, input.Body.Name))
	})
	register(a, operation{
		id: "rename-workspace", route: "PATCH /workspace", tag: tag, summary: "Edit workspace",
		description: "A JSON merge patch: a field that is left out stays, and null gives it its default.",
	}, func(call caller, input *workspaceEdit) (*body[team.Workspace], error) {
		return answer(a.Teams.EditWorkspace(call, call.Actor, func(w *team.Editable) error { return mergepatch.Apply(w, input.RawBody) }))
	})
	register(a, operation{
		id: "delete-workspace", route: "DELETE /workspace", tag: tag, summary: "Delete workspace",
		description: "Deletes the token's workspace with all its links and visits. It cannot be undone.",
	}, func(call caller, input *workspaceDeletion) (*nothing, error) {
		return nil, a.Teams.DeleteWorkspace(call, call.Actor, input.Confirm)
	})

	register(a, operation{id: "list-members", route: "GET /members", tag: tag, summary: "List members"},
		pagedByCursor(a.Teams.Members, func(m team.Member) string { return timeCursor(m.JoinedAt, m.ID.String()) }))
	register(a, operation{
		id: "change-role", route: "PATCH /members/{id}", tag: tag, summary: "Change role",
	}, func(call caller, input *roleChange) (*body[team.Member], error) {
		return answer(a.Teams.SetRole(call, call.Actor, input.id(), input.Body.Role))
	})
	register(a, operation{
		id: "remove-member", route: "DELETE /members/{id}", tag: tag, summary: "Remove member",
		description: "Ends their sessions and tokens in the workspace. Pass your own id to leave. The last owner cannot go.",
	}, deleteByID(a.Teams.Remove))

	register(a, operation{id: "list-invitations", route: "GET /invitations", tag: tag, summary: "List invitations"},
		pagedByCursor(a.Teams.Invitations, func(i team.Invitation) string { return timeCursor(i.CreatedAt, i.ID) }))
	register(a, operation{
		id: "invite-member", route: "POST /invitations", tag: tag, summary: "Invite member", status: http.StatusCreated,
		description: "Mails a URL that works once. It replaces any earlier invitation to the same address.",
	}, func(call caller, input *body[newInvitation]) (*body[team.Invitation], error) {
		return answer(a.Teams.Invite(call, call.Actor, input.Body.Email, input.Body.Role))
	})
	register(a, operation{
		id: "revoke-invitation", route: "DELETE /invitations/{id}", tag: tag, summary: "Revoke invitation",
	}, func(call caller, input *byTextID) (*nothing, error) {
		return nil, a.Teams.RevokeInvitation(call, call.Actor, input.ID)
	})
}
